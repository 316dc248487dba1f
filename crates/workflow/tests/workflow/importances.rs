//! Permutation importances and partial dependence, on models whose answers are known.

use learnable_workflow::prelude::*;
use learnable_workflow::{Dependence, Importances, Measure, Task, TestSet, Tried};
use rstest::rstest;

use crate::{assert_refused, workflow};

const ROWS: usize = 600;

/// rent = 3 × size + 10 if the door is red. The columns are independent, and `floor` is idle.
fn flats(target: impl Fn(Vec<f64>) -> Series) -> Frame {
    let (size, is_red) =
        (|row: usize| (row % 50) as f64, |row: usize| (row / 50).is_multiple_of(4));
    let rents = (0..ROWS).map(|row| 3.0 * size(row) + 10.0 * f64::from(is_red(row)));
    Frame::new([
        Series::numbers("floor", (0..ROWS).map(|row| (row / 200) as f64)),
        Series::categories("door", (0..ROWS).map(|row| if is_red(row) { "red" } else { "blue" })),
        Series::numbers("size", (0..ROWS).map(size)),
        target(rents.collect()),
    ])
    .unwrap()
}

fn rents() -> (Model, TestSet) {
    let frame = flats(|rents| Series::numbers("rent", rents));
    let model = workflow("least-squares").task(Task::Regress).fit(&frame).unwrap().model;
    let test = TestSet::for_model(&model, &frame, &mut drop).unwrap();
    (model, test)
}

#[test]
fn a_shuffled_column_adds_twice_the_variance_of_its_term() {
    let (model, test) = rents();
    let found = Importances::of(&model, &test, &Context::new().threads(3)).unwrap();
    assert_eq!((found.measure, found.rows), (Measure::Rmse, ROWS));
    let variances =
        [("size", 9.0 * 2499.0 / 12.0), ("door", 100.0 * 3.0 / 16.0), ("floor", 0.0f64)];
    for ((name, rise), (column, variance)) in found.columns.iter().zip(variances) {
        let wanted = (2.0 * variance).sqrt();
        assert!(name == column && (rise - wanted).abs() <= 0.03 * wanted + 1e-6, "{found:?}");
    }
    assert_eq!(Importances::of(&model, &test, &Context::new().threads(1)).unwrap(), found);
    assert_ne!(Importances::of(&model, &test, &Context::new().seed(1)).unwrap(), found);
}

/// The class is the door's colour. A shuffle gives 2 × ¼ × ¾ of the rows the other one.
#[rstest]
#[case("tree", Measure::LogLoss, 1e4f64.ln())]
#[case("linear-svm", Measure::Error, 1.0)]
#[case("svm", Measure::Error, 1.0)]
fn a_classifier_loses_by_the_rows_that_it_then_gets_wrong(
    #[case] name: &str,
    #[case] measure: Measure,
    #[case] loss: f64,
) {
    let class = |rent: &f64| if rent % 3.0 == 0.0 { "plain" } else { "fancy" };
    let frame = flats(|rents| Series::categories("style", rents.iter().map(class)));
    let model = workflow(name).fit(&frame).unwrap().model;
    let test = TestSet::for_model(&model, &frame, &mut drop).unwrap();
    let found = Importances::of(&model, &test, &Context::new()).unwrap();
    assert_eq!((found.measure, &*found.columns[0].0, found.columns[1].1), (measure, "door", 0.0));
    assert!((found.columns[0].1 / loss - 0.375).abs() < 0.02, "{found:?}");
    assert_refused(Importances::of(&rents().0, &test, &Context::new()), "another task");
}

#[test]
fn the_dependence_of_a_linear_model_is_its_term() {
    let (model, test) = rents();
    let on = |column| Dependence::of(&model, test.features(), column, &Context::new());

    let size = on("size").unwrap().unwrap();
    let Tried::Numbers(sizes) = &size.values else { panic!("{size:?}") };
    assert_eq!((sizes.len(), sizes[0], sizes[19], size.counts.iter().sum()), (20, 1.0, 48.0, ROWS));
    let rest = size.means[(0, 0)] - 3.0;
    assert!(
        sizes.iter().zip(&size.means).all(|(size, mean)| (mean - 3.0 * size - rest).abs() < 1e-9)
    );
    assert!((rest - 2.5).abs() < 0.3);

    let door = on("door").unwrap().unwrap();
    assert_eq!(door.values, Tried::Levels(vec!["blue".into(), "red".into()]));
    assert_eq!(door.counts, [450, 150]);
    assert!((door.means[(1, 0)] - door.means[(0, 0)] - 10.0).abs() < 1e-9);
    assert_refused(on("rent"), "uses no column `rent`");
}
