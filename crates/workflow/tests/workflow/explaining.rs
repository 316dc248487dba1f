//! Each row's shares, for every kind of model.

use learnable_core::best_classes;
use learnable_core::ndarray::Axis;
use learnable_workflow::prelude::*;
use learnable_workflow::{
    Against, AnyLearner, Explainer, Explanation, Inputs, Measure, ScoreKind, ShareMethod, Task,
};
use rstest::rstest;

use crate::{assert_refused, workflow};

const ROWS: usize = 90;

fn wave(column: usize, row: usize) -> f64 {
    ((row * row + 1) as f64 * (column as f64 + 1.3)).sin()
}

/// A plan with gaps, `width` numbers of which the first two matter, and a target of `n_classes`, or
/// a number if that is 0. Of two classes, `a` is the rarer.
fn customers(rows: std::ops::Range<usize>, width: usize, n_classes: usize) -> Frame {
    let score = |row: usize| 2.0 * wave(0, row) + wave(0, row) * wave(1, row) + (row % 3) as f64;
    let plan = |row: usize| (row % 11 != 5).then(|| ["basic", "plus", "gold"][row % 3]);
    let mut columns = vec![Series::categories("plan", rows.clone().map(plan))];
    let numbers =
        |at| Series::numbers(&format!("n{at}"), rows.clone().map(|row| 5.0 + wave(at, row)));
    columns.extend((0..width).map(numbers));
    let class = |score: f64| {
        ["a", "b", "c"][usize::from(score > 0.0) + usize::from(score > 2.0 && n_classes > 2)]
    };
    columns.push(match n_classes {
        0 => Series::numbers("y", rows.map(score)),
        _ => Series::categories("y", rows.map(score).map(class)),
    });
    Frame::new(columns).unwrap()
}

fn features(model: &Model, frame: &Frame) -> Features {
    model.inputs().rows(frame, &mut drop).unwrap().features
}

fn explain(model: &Model, frame: &Frame) -> Explanation {
    Explanation::of(model, frame).unwrap().0
}

#[track_caller]
fn assert_near(
    found: impl IntoIterator<Item = f64>,
    wanted: impl IntoIterator<Item = f64>,
    within: f64,
) {
    let (found, wanted) = (Vec::from_iter(found), Vec::from_iter(wanted));
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= within;
    assert!(
        found.len() == wanted.len() && found.iter().zip(&wanted).all(is_near),
        "{found:?} {wanted:?}"
    );
}

fn totals(explained: &Explanation) -> Array1<f64> {
    explained.shares.sum_axis(Axis(1)) + Array1::from(explained.base.clone())
}

/// Holds the totals against the model's own answers, by what the explanation says that they are.
fn assert_adds_up(model: &Model, frame: &Frame) {
    let (rows, explained, context) =
        (features(model, frame), explain(model, frame), Context::new());
    let Some((classifier, classes)) = model.as_classifier() else {
        assert_eq!(explained.score, ScoreKind::Number);
        let predicted = model.as_regressor().unwrap().predict(&rows).unwrap();
        return assert_near(totals(&explained), predicted, 1e-5);
    };
    let labels = if classes.len() == 2 {
        vec![0; rows.n_rows()]
    } else {
        classifier.predict(&rows).unwrap()
    };
    assert_eq!(explained.labels, labels, "{}", model.name());
    let own = |all: Array2<f64>| {
        Vec::from_iter(labels.iter().enumerate().map(|(row, &it)| all[(row, it)]))
    };
    let of_classes = || {
        let explainer = |name: &String| Explainer::new(model, &rows, Some(name), &context).unwrap();
        let of = |name: &String| totals(&explainer(name).explain(&rows, &context).unwrap());
        let each = Vec::from_iter(classes.names().iter().map(of));
        Array2::from_shape_fn((rows.n_rows(), each.len()), |(row, class)| each[class][row])
    };
    let found = match explained.score {
        ScoreKind::LogOdds => totals(&explained).mapv(|odds| 1.0 / (1.0 + (-odds).exp())),
        ScoreKind::Logit => totals(&explained).exp() / of_classes().exp().sum_axis(Axis(1)),
        // Its decision values are not shown, but they choose the class.
        ScoreKind::Margin if model.fitted().unwrap().as_scores().is_none() => {
            return assert_eq!(
                best_classes(of_classes().view()),
                classifier.predict(&rows).unwrap()
            );
        }
        _ => totals(&explained),
    };
    let wanted = match explained.score {
        ScoreKind::Margin | ScoreKind::Decision => classifier.scores(&rows),
        _ => classifier.probabilities(&rows),
    };
    assert_near(found, own(wanted.unwrap()), 1e-5);
}

#[rstest]
fn base_and_shares_add_up_to_the_score_of_every_learner(#[values(0, 2, 3)] n_classes: usize) {
    let (train, new) = (customers(0..ROWS, 2, n_classes), customers(200..206, 2, n_classes));
    let (task, mut explained) = (if n_classes == 0 { Task::Regress } else { Task::Classify }, 0);
    for learner in AnyLearner::all() {
        let quick = |it: AnyLearner, name| it.clone().set(name, 5).unwrap_or(it);
        let learner = ["n_estimators", "epochs"].into_iter().fold(learner, quick);
        // Some take only images, one feature, or two separable classes.
        let Ok(outcome) = Workflow::new(learner).task(task).fit(&train) else { continue };
        assert_adds_up(&Model::from_bytes(&outcome.model.to_bytes().unwrap()).unwrap(), &new);
        explained += 1;
    }
    assert!(explained >= if n_classes == 0 { 9 } else { 14 }, "{explained}");
}

#[rstest]
#[case("forest", ShareMethod::TreeShap)]
#[case("logistic", ShareMethod::Linear)]
#[case("svm", ShareMethod::Sampled)]
fn a_row_gets_the_same_shares_alone_as_among_others(
    #[case] name: &str,
    #[case] method: ShareMethod,
) {
    let model = workflow(name).fit(&customers(0..ROWS, 8, 2)).unwrap().model;
    let (all, one) = (customers(200..230, 8, 2), customers(213..214, 8, 2));
    let explainer = Explainer::new(&model, &features(&model, &one), None, &Context::new()).unwrap();
    assert_eq!((explainer.method(), explainer.against()), (method, Against::TrainingRows));
    let (among, alone) = (explain(&model, &all), explain(&model, &one));
    assert_near(alone.shares.iter().copied(), among.shares.row(13).iter().copied(), 1e-9);
    assert_adds_up(&model, &all);

    let measured = |frame| explainer.importances(frame, &Context::new(), &mut drop).unwrap();
    assert_eq!(measured(&one).measure, Measure::MeanShare);
    assert!(measured(&one).columns[0].1 > 0.0);
    assert!(measured(&all).measure != Measure::MeanShare && measured(&all).columns[0].0 == "n0");
}

#[test]
fn a_linear_share_is_the_weight_times_the_distance_from_the_training_mean() {
    let ages = [20.0, 30.0, 40.0, 50.0, 60.0, 100.0];
    let plans = ["a", "b", "b", "a", "b", "b"];
    let bills = ages.iter().zip(plans).map(|(age, plan)| 2.0 * age + 30.0 * f64::from(plan == "a"));
    let columns = [Series::numbers("age", ages), Series::categories("plan", plans)];
    let frame = Frame::new(columns.into_iter().chain([Series::numbers("bill", bills)])).unwrap();
    let model = workflow("least-squares").fit(&frame).unwrap().model;
    let new = [Series::categories("plan", ["a", "b"]), Series::numbers("age", [Some(45.0), None])];
    let explained = explain(&model, &Frame::new(new).unwrap());
    assert_eq!(explained.columns, ["age", "plan"]);
    assert_near(
        explained.base.iter().copied().chain(explained.shares),
        [110.0, 110.0, -10.0, 20.0, 0.0, -10.0],
        1e-9,
    );
}

/// The mean gain of each column over all orders of joining, against the model's typical rows.
fn by_formula(model: &Model, row: &Features) -> Vec<f64> {
    let typical = model.background().typical.as_ref().unwrap();
    let (others, own, count) = (typical.cells().to_dense(), row.cells().row(0), row.n_features());
    let worth = |set: usize| {
        let cell = |(other, at): (usize, usize)| {
            if set >> at & 1 == 1 { own.get(at) } else { others[(other, at)] }
        };
        let mixed = Features::table(
            Array2::from_shape_fn(others.dim(), cell),
            row.schema().unwrap().clone(),
        );
        Array1::from(model.as_regressor().unwrap().predict(&mixed.unwrap()).unwrap())
            .mean()
            .unwrap()
    };
    let worths = Vec::from_iter((0..1 << count).map(worth));
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let gain = |player: usize, set: usize| {
        let size = set.count_ones() as usize;
        factorial(size) * factorial(count - size - 1) * (worths[set | 1 << player] - worths[set])
    };
    let without = |player: usize| (0..1usize << count).filter(move |set| set >> player & 1 == 0);
    (0..count)
        .map(|it| without(it).map(|set| gain(it, set)).sum::<f64>() / factorial(count))
        .collect()
}

#[rstest]
#[case(5, 1e-9)]
#[case(8, 0.03)]
fn sampled_shares_are_exact_for_six_columns_and_close_for_more(
    #[case] width: usize,
    #[case] within: f64,
) {
    let train = customers(0..ROWS, width, 0);
    let model = workflow("svr").fit(&train).unwrap().model;
    // Both tables list all three plans, and so number them alike.
    let row = features(&model, &train).select(&[7]).unwrap();
    assert_eq!(row.schema(), model.background().typical.as_ref().unwrap().schema());
    let explainer = Explainer::new(&model, &row, None, &Context::new()).unwrap();
    let shares = explainer.explain(&row, &Context::new()).unwrap().shares;
    assert_near(shares, by_formula(&model, &row), within);
}

#[test]
fn typical_rows_have_the_training_means_and_none_of_the_training_values() {
    let train = customers(0..80, 2, 0);
    let model = workflow("svr").fit(&train).unwrap().model;
    let (rows, typical) = (features(&model, &train), model.background().typical.clone().unwrap());
    let [rows, typical] = [rows, typical].map(|it| it.cells().to_dense().column(1).to_owned());
    assert_near(typical.mean(), rows.mean(), 1e-12);
    assert!(
        typical.len() == 16 && typical.iter().all(|value| !rows.iter().any(|own| own == value))
    );
}

#[rstest]
fn a_model_that_remembers_no_rows_is_set_against_the_given_ones(
    #[values("logistic", "knn")] name: &str,
) {
    let wdbc = learnable_data::bundled::wdbc();
    let (sample, context) = (wdbc.sample(), Context::new());
    let fitted = AnyLearner::named(name).unwrap().fit(&sample).unwrap();
    let model =
        Model::classifier(Inputs::of(sample.features()), fitted, wdbc.classes().clone()).unwrap();
    let one = sample.features().select(&[0]).unwrap();
    for (rows, against) in [(sample.features(), Against::GivenRows), (&one, Against::EmptyRow)] {
        let explainer = Explainer::new(&model, rows, None, &context).unwrap();
        assert_eq!(explainer.against(), against);
        assert!(explainer.explain(&one, &context).unwrap().shares.abs().sum() > 0.1);
    }
    assert_refused(Explainer::new(&model, &one, Some("other"), &context).map(drop), "`other`");
}

#[rstest]
fn a_text_and_a_date_get_one_share_each(#[values("ridge", "gradient-boosting", "knn")] name: &str) {
    let frame = crate::reviews();
    let model = workflow(name).task(Task::Regress).fit(&frame).unwrap().model;
    assert_adds_up(&model, &frame);
    let Explanation { columns, shares, .. } = explain(&model, &frame);
    assert_eq!(columns, ["review", "day"]);
    let gap = |at: usize, is_high: fn(usize) -> bool| {
        let mean = |side| {
            shares
                .select(Axis(0), &Vec::from_iter((0..210).filter(|&row| is_high(row) == side)))
                .column(at)
                .mean()
        };
        mean(true).unwrap() - mean(false).unwrap()
    };
    let gaps = [gap(0, |row| row % 2 == 0), gap(1, |row| row * 3 % 7 != 2)];
    assert_near(gaps, [2.0, 1.0], if name == "knn" { 0.9 } else { 0.1 });
    let bytes = model.to_bytes().unwrap();
    assert!(!bytes.windows(8).any(|window| window == b"On visit"));
}
