use approx::assert_relative_eq;
use learnable_core::metrics::mean_squared_error;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema};
use learnable_data::bundled::{diabetes, wine};
use learnable_data::generate::friedman1;
use learnable_ensemble::{GradientBoostedClassifier, GradientBoosting};
use rstest::rstest;

use crate::{column, error, on_threads};

pub(crate) fn squared_error(boosting: GradientBoosting, sample: &Sample<f64>) -> f64 {
    let predicted = boosting.fit(sample).unwrap().predict(sample.features()).unwrap();
    mean_squared_error(sample.targets(), &predicted).unwrap()
}

/// scikit-learn keeps its derivatives in single precision, hence the tolerance.
#[test]
fn every_loss_falls_as_in_scikit_learn() {
    let boosting = GradientBoosting::new().l2_regularization(1.0);
    let first_rows = diabetes().sample().select(&Vec::from_iter(0..250)).unwrap();
    let error = squared_error(boosting.clone().n_estimators(20).max_leaf_nodes(8), &first_rows);
    assert_relative_eq!(error, 2_107.152_524, max_relative = 1e-6);

    let three = wine().sample();
    let two =
        three.with_targets(three.targets().iter().map(|&y| usize::from(y == 1)).collect()).unwrap();
    for (sample, expected) in [(three, 0.447_216_73), (two, 0.423_944_78)] {
        let model = boosting.clone().n_estimators(5).fit(&sample).unwrap();
        let p = model.probabilities(sample.features()).unwrap();
        let loss: f64 =
            sample.targets().iter().enumerate().map(|(row, &y)| -p[(row, y)].ln()).sum();
        assert_relative_eq!(loss / 178.0, expected, max_relative = 1e-6);
    }
}

#[test]
fn one_full_step_fits_levels_and_missing_cells() {
    // More levels than bins: the 45 rarest share one, and here they also share their target.
    let levels = (0..300)
        .flat_map(|level| std::iter::repeat_n(f64::from(level), if level < 254 { 2 } else { 1 }));
    let cells = column(levels.chain([f64::NAN]));
    let targets =
        cells.iter().map(|&c| if c.is_nan() { 7.0 } else { c.min(254.0) % 3.0 }).collect();
    let code = Column::categorical("code", (0..300).map(|level| level.to_string()));
    let table = Features::table(cells, Schema::new(vec![code]).unwrap()).unwrap();
    let step = GradientBoosting::new()
        .n_estimators(1)
        .learning_rate(1.0)
        .min_samples_leaf(1)
        .max_leaf_nodes(4);
    assert!(squared_error(step.clone(), &Sample::new(table, targets).unwrap()) < 1e-20);

    let ages = Features::table(
        column([1.0, 2.0, f64::NAN, 3.0]),
        Schema::new(vec![Column::numeric("age")]).unwrap(),
    );
    assert!(
        squared_error(step, &Sample::new(ages.unwrap(), vec![0.0, 1.0, 5.0, 2.0]).unwrap()) < 1e-20
    );
}

#[test]
fn bins_hold_equal_shares_and_a_common_value_wastes_none() {
    let values = (0..2000).map(|row| f64::from(row.max(999) - 999).powi(3));
    let sample = Sample::new(column(values.clone()), values.map(f64::cbrt).collect()).unwrap();
    let step = GradientBoosting::new().n_estimators(1).learning_rate(1.0).max_bins(11);
    // Ten bins of 100 consecutive targets each, on half of the rows.
    assert_relative_eq!(squared_error(step, &sample), 9999.0 / 24.0, max_relative = 1e-9);
}

#[test]
fn early_stopping_keeps_the_best_round() {
    let boosting =
        GradientBoosting::new().n_estimators(500).early_stopping(true).validation_fraction(0.3);
    let model = boosting.fit(&diabetes().sample()).unwrap();
    let (losses, kept) = (model.validation_losses(), model.n_rounds());
    assert!(kept > 0 && losses.len() == kept + 11 && losses.len() < 200);
    assert!(losses.iter().all(|&loss| loss >= losses[kept]));
}

#[test]
fn the_unit_of_the_weights_does_not_matter() {
    let sample = diabetes().sample();
    let light = sample.clone().with_weights(vec![1e-9; 442]).unwrap();
    let boosting = GradientBoosting::new().n_estimators(5);
    assert_relative_eq!(
        squared_error(boosting.clone(), &light),
        squared_error(boosting, &sample),
        max_relative = 1e-9
    );
}

#[test]
fn histograms_summed_in_parallel_give_the_same_model() {
    let sample = friedman1(60_000, 1.0, &Context::new()).unwrap();
    let fit = |threads| {
        on_threads(threads, || GradientBoosting::new().n_estimators(5).fit(&sample).unwrap())
    };
    assert_eq!(fit(1), fit(4));
    assert!(fit(2).feature_importances()[..5].iter().sum::<f64>() > 0.999);
}

#[rstest]
#[case(GradientBoosting::new().max_bins(256), "`max_bins`")]
#[case(GradientBoosting::new().learning_rate(0.0), "`learning_rate`")]
#[case(GradientBoosting::new().learning_rate(1e100), "`learning_rate`")]
#[case(GradientBoosting::new().l2_regularization(-1.0), "`l2_regularization`")]
#[case(GradientBoosting::new().subsample(0.0), "`subsample`")]
#[case(GradientBoosting::new().tweedie_power(2.5), "`tweedie_power`")]
#[case(GradientBoosting::new().n_estimators(0), "`n_estimators`")]
fn a_bad_setting_is_named(#[case] boosting: GradientBoosting, #[case] name: &str) {
    assert!(boosting.fit(&diabetes().sample()).unwrap_err().to_string().contains(name));
}

#[rstest]
#[case("/classes", serde_json::json!([]))]
#[case("/classes", serde_json::json!([0, 1]))]
#[case("/n_classes", serde_json::json!(2))]
#[case("/sum/columns", serde_json::json!({"unnamed": 2}))]
fn a_damaged_model_is_refused(#[case] place: &str, #[case] value: serde_json::Value) {
    let model = GradientBoosting::new().n_estimators(1).fit(&wine().sample()).unwrap();
    let mut stored = serde_json::to_value(&model).unwrap();
    *stored.pointer_mut(place).unwrap() = value;
    assert!(serde_json::from_value::<GradientBoostedClassifier>(stored).is_err());
}

#[test]
fn early_stopping_does_not_depend_on_the_unit_of_the_targets() {
    let sample = diabetes().sample();
    let rounds = [1.0, 2f64.powi(-40), 2f64.powi(40)].map(|unit| {
        let targets = Vec::from_iter(sample.targets().iter().map(|target| target * unit));
        let boosting = GradientBoosting::new().n_estimators(100).early_stopping(true).tol(1e-2);
        boosting.fit(&sample.with_targets(targets).unwrap()).unwrap().n_rounds()
    });
    assert!((1..100).contains(&rounds[0]));
    assert_eq!(rounds, [rounds[0]; 3]);
}

/// Clouds of the given sizes in four dimensions, whose centres lie three times as far apart as rows.
fn clouds(sizes: &[usize]) -> Sample<usize> {
    let mut random = Context::new().random();
    let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
    let centres = Array2::from_shape_fn((sizes.len(), 4), |_| 3.0 * normal());
    let labels = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]);
    let labels = Vec::from_iter(labels);
    let rows =
        Array2::from_shape_fn((labels.len(), 4), |(row, at)| centres[(labels[row], at)] + normal());
    Sample::new(rows, labels).unwrap()
}

#[rstest]
#[case(&[40; 100], 0.1)]
#[case(&[40; 10], 1.0)]
#[case(&[40; 10], 30.0)]
#[case(&[3000, 4], 0.1)]
#[case(&[3000, 3, 3, 30], 0.1)]
fn no_round_raises_the_training_loss(#[case] sizes: &[usize], #[case] rate: f64) {
    let sample = clouds(sizes);
    let model = GradientBoosting::new().n_estimators(30).learning_rate(rate).fit(&sample).unwrap();
    let losses = model.training_losses();
    assert!(losses.windows(2).all(|pair| pair[1] <= pair[0] + 1e-11), "{losses:?}");
    let chances = model.probabilities(sample.features()).unwrap();
    let loss: f64 =
        sample.targets().iter().enumerate().map(|(row, &y)| -chances[(row, y)].ln()).sum();
    assert_relative_eq!(loss / sample.n_rows() as f64, losses[30], epsilon = 1e-9);
    assert!(error(&model, &sample) < 0.01 && losses[30] < losses[0] / 10.0, "{losses:?}");
}

#[test]
fn a_step_that_overshoots_in_regression_is_shortened() {
    let boosting = GradientBoosting::new().n_estimators(5).learning_rate(5.0);
    // Positive targets would have their predictions raised to 0.
    let sample = diabetes().sample();
    let sample = sample.with_targets(sample.targets().iter().map(|y| -y).collect()).unwrap();
    let model = boosting.fit(&sample).unwrap();
    let losses = model.training_losses();
    assert!(losses.is_sorted_by(|a, b| a > b));
    assert_relative_eq!(squared_error(boosting, &sample), 2.0 * losses[5], max_relative = 1e-9);
}

/// Rows of a code and a number. `label` gets those, and a uniform draw.
fn coded(
    n_levels: usize,
    n_rows: usize,
    label: impl Fn(usize, f64, f64) -> usize,
) -> Sample<usize> {
    let mut random = Context::new().random();
    let cells = Vec::from_iter((0..n_rows).map(|row| [(row % n_levels) as f64, random.random()]));
    let labels =
        cells.iter().map(|&[level, x]| label(level as usize, x, random.random())).collect();
    let code = Column::categorical("code", (0..n_levels).map(|level| format!("c{level}")));
    let schema = Schema::new(vec![code, Column::numeric("x")]).unwrap();
    Sample::new(Features::table(cells.into(), schema).unwrap(), labels).unwrap()
}

#[rstest]
fn levels_beyond_the_bins_stay_apart(
    #[values((600, 10), (2000, 3))] shape: (usize, usize),
    #[values(2, 7)] n_classes: usize,
) {
    let (n_levels, n_rows) = (shape.0, shape.0 * shape.1);
    let all = coded(n_levels, 2 * n_rows, |level, _, _| level % n_classes);
    let train = all.select(&Vec::from_iter(0..n_rows)).unwrap();
    assert_eq!(error(&GradientBoosting::new().n_estimators(10).fit(&train).unwrap(), &all), 0.0);
}

#[rstest]
fn many_levels_of_noise_are_never_split(#[values(600, 3000)] n_levels: usize) {
    let sample = coded(n_levels, 3000, |_, x, chance| usize::from(chance < x));
    let model = GradientBoosting::new().n_estimators(20).fit(&sample).unwrap();
    assert!(model.feature_importances()[0] < 0.01, "{:?}", model.feature_importances());
}

#[test]
fn a_small_table_is_split_unless_the_leaves_are_set_too_large() {
    let labels = Vec::from_iter((0..30).map(|row| row / 15));
    let sample: Sample<usize> = Sample::new(column((0..30).map(f64::from)), labels).unwrap();
    assert_eq!(error(&GradientBoosting::new().fit(&sample).unwrap(), &sample), 0.0);
    let given = GradientBoosting::new().min_samples_leaf(20);
    assert_eq!(error(&given.fit(&sample).unwrap(), &sample), 0.5);
}

#[test]
fn a_fit_has_converged_only_once_its_loss_levels_off() {
    let converges =
        |boosting: GradientBoosting| boosting.fit(&diabetes().sample()).unwrap().converged();
    assert!(converges(GradientBoosting::new()));
    assert!(converges(GradientBoosting::new().early_stopping(true)));
    assert!(!converges(GradientBoosting::new().n_estimators(5)));
    assert!(!converges(GradientBoosting::new().n_estimators(300).learning_rate(1e-4)));
}
