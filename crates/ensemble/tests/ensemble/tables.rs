//! What every tree model owes a table: it depends on its training rows alone, and on no unit.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Schema};
use learnable_ensemble::{AdaBoost, Bagging, Forest, GradientBoosting, Tree, Vote};
use rstest::rstest;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A shop, an amount, and a class.
pub(crate) type Visit = (Option<String>, f64, usize);

/// A blank shop means class 2. A third of the shops occur once, and some have several spellings.
pub(crate) fn visits(count: usize, seed: u64) -> Vec<Visit> {
    let mut random = Context::new().seed(seed).random();
    let visit = |_| {
        let (shop, amount) = (random.random_range(0..40), random.random_range(0..60));
        let spelling = ["shop", "Shop", "SHOP", "sHop"][random.random_range(0..4)];
        let name = match random.random_range(0..10) {
            0 => None,
            1..4 => Some(format!("shop {}", random.random_range(100..1_000_000))),
            4 => Some(format!("{spelling} {}", shop + 40)),
            _ => Some(format!("shop {}", shop % 8)),
        };
        let class = match name {
            _ if random.random_bool(0.1) => random.random_range(0..3),
            None => 2,
            Some(_) => (shop + amount / 45) % 2,
        };
        (name, amount as f64, class)
    };
    (0..count).map(visit).collect()
}

/// The table of `visits`, whose schema lists their shops in an order that depends on `seed`.
pub(crate) fn sample(visits: &[Visit], seed: u64) -> Sample<usize> {
    let mut shops = Vec::from_iter(visits.iter().filter_map(|visit| visit.0.clone()));
    shops.sort();
    shops.dedup();
    shops.shuffle(&mut Context::new().seed(seed).random());
    let cells = visits.iter().map(|(shop, amount, _)| {
        let place = shops.iter().position(|it| Some(it) == shop.as_ref());
        [place.map_or(f64::NAN, |place| place as f64), *amount]
    });
    let cells = Array2::from(Vec::from_iter(cells));
    let schema = Schema::new(vec![Column::categorical("shop", shops), Column::numeric("amount")]);
    let features = Features::table(cells, schema.unwrap()).unwrap();
    Sample::new(features, Vec::from_iter(visits.iter().map(|visit| visit.2))).unwrap()
}

fn first<T: learnable_core::Target>(count: usize, sample: &Sample<T>) -> Sample<T> {
    sample.select(&Vec::from_iter(0..count)).unwrap()
}

pub(crate) fn as_numbers(sample: &Sample<usize>) -> Sample<f64> {
    let number = |(row, &class): (usize, &usize)| class as f64 + (row % 3) as f64 / 10.0;
    sample.with_targets(sample.targets().iter().enumerate().map(number).collect()).unwrap()
}

fn boosting() -> GradientBoosting {
    GradientBoosting::new().n_estimators(10).min_samples_leaf(2).early_stopping(true)
}

#[rstest]
#[case(Tree::new())]
#[case(Forest::new().n_estimators(5))]
#[case(Bagging::new(Tree::new()))]
#[case(AdaBoost::new(Tree::stump()))]
#[case(boosting())]
#[case(boosting().max_bins(8))]
fn held_out_rows_and_numbering_change_no_model<L>(#[case] learner: L)
where
    L: Learner<usize, Model: Scores + PartialEq + Serialize + DeserializeOwned>,
{
    let (train, held_out) = (visits(300, 0), visits(200, 1));
    let whole = sample(&[train.clone(), held_out.clone()].concat(), 0);
    let model = learner.fit(&first(300, &whole)).unwrap();
    assert!(model == learner.fit(&sample(&train, 1)).unwrap());

    let scores =
        model.scores(&whole.features().select(&Vec::from_iter(300..500)).unwrap()).unwrap();
    let loaded: L::Model = serde_json::from_value(serde_json::to_value(&model).unwrap()).unwrap();
    let new = sample(&held_out, 2).features().select_columns(&[1, 0]).unwrap();
    assert_eq!(loaded.scores(&new).unwrap(), scores);

    let unknown = sample(&[(Some("kiosk".into()), 9.0, 0), (None, 9.0, 2)], 0);
    let labels = model.predict(unknown.features()).unwrap();
    assert!(labels[0] != 2 && labels[1] == 2, "a new shop is no gap");
}

#[rstest]
fn a_member_depends_on_its_bag_alone(#[values(0, 1, 2, 3)] seed: u64) {
    let (forest, train) = (Forest::new().n_estimators(3), visits(200, seed));
    let (all, others) = (sample(&train, 0), visits(200, 9));
    let (classifier, regressor) =
        (forest.fit(&all).unwrap(), forest.fit(&as_numbers(&all)).unwrap());
    let new = sample(&[visits(2000, 10), train.clone()].concat(), 0);
    for (member, bag) in classifier.bags().iter().enumerate() {
        let mut changed = train.clone();
        // These rows also bring a class that the bag lacks.
        bag.left_out().for_each(|row| changed[row] = (others[row].0.clone(), row as f64, row % 5));
        let changed = sample(&changed, 1);
        let again = forest.fit(&changed).unwrap();
        let [before, after] =
            [&classifier, &again].map(|it| it.trees()[member].predict(new.features()));
        assert_eq!(before.unwrap(), after.unwrap());

        let again = forest.fit(&as_numbers(&changed)).unwrap();
        let [before, after] =
            [&regressor, &again].map(|it| it.trees()[member].predict(new.features()));
        assert_eq!(before.unwrap(), after.unwrap());
    }
}

#[rstest]
#[case(Tree::new())]
#[case(Forest::new().n_estimators(5))]
#[case(Bagging::new(Tree::new()))]
#[case(GradientBoosting::new().n_estimators(20))]
fn units_change_no_prediction<L>(
    #[case] learner: L,
    #[values((1e-8, 0.0), (1e8, 0.0), (0.1, 1e6), (1.8, -32.0))] unit: (f64, f64),
) where
    L: Learner<usize, Model: Classifier> + Learner<f64, Model: Regressor>,
{
    let (converted, rows) = (|value: f64| value * unit.0 + unit.1, visits(1000, 0));
    let other = Vec::from_iter(rows.iter().map(|it| (it.0.clone(), converted(it.1), it.2)));
    let (plain, other) = (sample(&rows, 0), sample(&other, 0));
    let labels =
        |all: &Sample<usize>| learner.fit(&first(300, all)).unwrap().predict(all.features());
    assert_eq!(labels(&plain).unwrap(), labels(&other).unwrap());

    let values = |all: Sample<f64>| learner.fit(&first(300, &all)).unwrap().predict(all.features());
    let plain = as_numbers(&plain);
    let other = other.with_targets(plain.targets().iter().map(|&it| converted(it)).collect());
    for (plain, other) in values(plain).unwrap().into_iter().zip(values(other.unwrap()).unwrap()) {
        assert!((converted(plain) - other).abs() < 1e-6 * unit.0, "{plain} and {other}");
    }
}

#[test]
fn members_share_one_schema_in_memory_and_in_a_file() {
    let train = sample(&visits(300, 0), 0);
    let model = AdaBoost::new(Tree::stump()).fit(&train).unwrap();
    let written = serde_json::to_string(&model).unwrap();
    assert_eq!(written.matches("amount").count(), 1);
    for model in [serde_json::from_str(&written).unwrap(), model] {
        let [a, b] = [0, 49].map(|at| model.vote().members()[at].structure().schema().unwrap());
        assert!(std::ptr::eq(a, b));
    }

    let bagged = Bagging::new(AdaBoost::new(Tree::stump()).n_estimators(3)).fit(&train).unwrap();
    assert_eq!(bagged, serde_json::from_str(&serde_json::to_string(&bagged).unwrap()).unwrap());
}

#[test]
fn merged_forests_and_their_vote_give_the_mean_of_their_probabilities() {
    let fit = |seed| Forest::new().n_estimators(5).fit(&sample(&visits(200, seed), seed)).unwrap();
    let (a, b, new) = (fit(0), fit(1), sample(&visits(2000, 2), 0));
    let of = |model: &dyn Probabilities| model.probabilities(new.features()).unwrap();
    let mean = (of(&a) + of(&b)) / 2.0;
    let vote = Vote::new(vec![a.clone(), b.clone()]).unwrap();
    for found in [of(&a.clone().merge(b).unwrap()), of(&vote)] {
        assert!((found - &mean).iter().all(|gap| gap.abs() < 1e-12));
    }
    assert!(of(&vote.undivided()).iter().all(|share| [0.0, 0.5, 1.0].contains(share)));

    let swapped = new.with_features(new.features().select_columns(&[1, 0]).unwrap()).unwrap();
    let other = Forest::new().n_estimators(1).fit(&swapped).unwrap();
    assert!(a.merge(other).unwrap_err().to_string().contains("same columns"));
}

#[test]
fn a_few_sparse_rows_of_millions_of_columns_are_refused_before_any_work() {
    let (width, rows) = (1 << 26, 0..20);
    let columns = rows.clone().map(|row| row << 20).collect();
    let cells = CsMat::new((20, width), (0..=20).collect(), columns, vec![1.0; 20]);
    let sample: Sample<usize> = Sample::new(cells, rows.map(|row| row % 2).collect()).unwrap();
    let errors = [
        Tree::new().fit(&sample).err(),
        Forest::new().fit(&sample).err(),
        Bagging::new(Tree::new()).fit(&sample).err(),
        AdaBoost::default().fit(&sample).err(),
        GradientBoosting::new().fit(&sample).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Memory { .. }))), "{errors:?}");
}

#[rstest]
#[case(Tree::stump())]
#[case(Tree::new())]
#[case(Forest::new().n_estimators(5))]
#[case(AdaBoost::new(Tree::stump()))]
#[case(GradientBoosting::new())]
fn a_column_of_names_is_neither_split_nor_stored_but_its_gaps_count<L>(#[case] learner: L)
where
    L: Learner<usize, Model: Classifier + Serialize>,
{
    let visit = |row: usize| match row % 5 {
        0 => (None, (row % 47) as f64, 2),
        _ => (Some(format!("person {row}")), (row % 47) as f64, usize::from(row % 47 > 40)),
    };
    let all = sample(&Vec::from_iter((0..400).map(visit)), 0);
    let model = learner.fit(&first(200, &all)).unwrap();
    assert!(!serde_json::to_string(&model).unwrap().contains("person"));
    let labels = model.predict(all.features()).unwrap();
    assert!(
        labels.iter().zip(all.targets()).all(|(&found, &true_one)| (found == 2) == (true_one == 2))
    );
}
