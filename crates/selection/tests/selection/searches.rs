//! Cross-validation, learning curves and searches.

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_linear::{Lda, Logistic, Ridge, RidgeModel};
use learnable_selection::{
    Candidates, CrossValidation, Pipeline, Search, StandardScaler, Tuned, loss,
};
use serde_json::{from_value, json, to_value};

/// Predicts the mean target, plus an offset.
#[derive(Clone)]
struct Mean(f64);

impl Learner<f64> for Mean {
    type Model = Self;

    fn fit_with(&self, sample: &Sample<f64>, _: &Context) -> Result<Self> {
        learnable_core::setting::finite("offset", self.0)?;
        Ok(Self(self.0 + sample.targets().iter().sum::<f64>() / sample.n_rows() as f64))
    }
}

impl Regressor for Mean {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(vec![self.0; features.n_rows()])
    }
}

fn counting(rows: usize) -> Sample<f64> {
    Sample::new(Array2::<f64>::zeros((rows, 1)), (0..rows).map(|row| row as f64).collect()).unwrap()
}

#[test]
fn leaving_one_out_inflates_the_variance_by_the_known_factor() {
    let each = CrossValidation::new().folds(10);
    let losses = each.run(&Mean(0.0), &counting(10), loss::squared_error, &Context::new()).unwrap();
    assert!((losses.mean() - 8.25 * (10.0f64 / 9.0).powi(2)).abs() < 1e-12);
}

#[test]
fn folds_are_stratified_unless_told_otherwise_and_keep_groups_whole() {
    let sample = counting(40).with_targets((0..40).map(|row| row / 20).collect()).unwrap();
    let positives = |validation: CrossValidation| -> Vec<usize> {
        let splits = validation.splits(&sample, &Context::new()).unwrap();
        splits.iter().map(|split| split.test().iter().map(|row| row / 20).sum()).collect()
    };
    assert_eq!(positives(CrossValidation::new()), [4; 5]);
    assert_ne!(positives(CrossValidation::new().stratify(false)), [4; 5]);

    let grouped = sample.clone().with_groups((0..40).map(|row| row % 8).collect()).unwrap();
    for split in CrossValidation::new().splits(&grouped, &Context::new()).unwrap() {
        assert!(split.test().iter().all(|a| split.train().iter().all(|b| a % 8 != b % 8)));
    }
}

#[test]
fn a_learning_curve_fits_on_as_many_rows_as_asked() {
    let (folds, sample, context) = (CrossValidation::new(), counting(50), Context::new());
    let curve =
        |sizes| folds.learning_curve(&Mean(0.0), &sample, sizes, loss::squared_error, &context);
    let points = curve(&[1, 40]).unwrap();
    assert_eq!((points[0].rows, points[0].train.mean()), (1, 0.0));
    let whole = folds.run(&Mean(0.0), &sample, loss::squared_error, &context).unwrap();
    assert!((points[1].test.mean() - whole.mean()).abs() < 1e-9);
    assert!(curve(&[41]).unwrap_err().to_string().contains("from 1 to 40"));
}

#[test]
fn a_search_refits_the_first_of_the_best_on_all_rows() {
    let grid = [3.0, 0.0, 0.0, -2.0].into_iter().map(Mean).collect();
    let tuned = Search::new(grid, loss::squared_error).fit(&counting(10)).unwrap();
    assert_eq!((tuned.best_index(), tuned.model().0), (1, 4.5));
    assert_eq!(tuned.best_settings().0, 0.0);
    assert!((tuned.losses()[0].mean() - tuned.losses()[1].mean() - 9.0).abs() < 1e-9);
}

#[test]
fn a_search_fails_with_its_first_bad_candidate() {
    let search = |offsets: &[f64]| {
        let grid = offsets.iter().copied().map(Mean).collect();
        Search::new(grid, loss::squared_error).fit(&counting(10)).err().unwrap().to_string()
    };
    assert!(search(&[0.0, f64::INFINITY, f64::NAN]).contains("`offset` is inf"));
    assert!(search(&[]).contains("needs a candidate"));
}

#[test]
fn grids_multiply_and_thin() {
    let grid =
        Candidates::grid(0).vary([10, 20], |_, tens| tens).vary(1..4, |sum, ones| sum + ones);
    assert_eq!(*grid, [11, 12, 13, 21, 22, 23]);
    let few = grid.clone().thinned(4, &Context::new());
    assert!(few.len() == 4 && few.is_sorted_by(|a, b| a < b));
    assert_eq!(grid.clone().thinned(9, &Context::new()), grid);
}

#[test]
fn searches_pass_the_battery() {
    let grid = Candidates::grid(Logistic::new().tol(1e-10)).vary([1e-3, 1.0], Logistic::c);
    let search = Search::new(grid, loss::log_loss);
    Battery::classifier(search).with_probabilities().with_names().randomized().run().unwrap();
    let grid = Candidates::grid(Ridge::new()).vary([1e3, 0.1], Ridge::alpha);
    Battery::regressor(Search::new(grid, loss::squared_error))
        .with_names()
        .randomized()
        .run()
        .unwrap();
}

#[test]
fn rows_of_weight_zero_change_no_loss() {
    let weights = (0..50).map(|row| f64::from(row % 10 == 0)).collect();
    let sample = counting(50).with_weights(weights).unwrap();
    let losses = |sample: &Sample<f64>| {
        let (folds, ridge, context) = (CrossValidation::new(), Ridge::new(), Context::new());
        let curve = folds.learning_curve(&ridge, sample, &[1, 4], loss::squared_error, &context);
        (folds.run(&ridge, sample, loss::squared_error, &context).unwrap(), curve.unwrap())
    };
    let found = losses(&sample);
    assert!((found.0.mean() - 200.0 * 1.25 * 1.25).abs() < 1e-9);
    assert_eq!(found, losses(&sample.without_weightless().unwrap()));
}

#[test]
fn a_tuned_transform_transforms() {
    let rows = Array2::from_shape_fn((20, 1), |(row, _)| row as f64);
    let sample = Sample::new(rows, (0..20).map(|row| row / 10).collect()).unwrap();
    let tuned = Search::new(Candidates::grid(Lda::new()), loss::error_rate).fit(&sample).unwrap();
    let axes =
        |model: &dyn Transform| model.transform(sample.features()).unwrap().to_dense().unwrap();
    assert_eq!(axes(&tuned), axes(&Lda::new().fit(&sample).unwrap()));
}

#[test]
fn a_stored_search_must_have_chosen_one_of_its_candidates() {
    let load = |best: usize, losses| {
        from_value::<Tuned<u8>>(json!({"model": 0, "best_index": best, "losses": losses})).is_ok()
    };
    assert!(load(0, json!([[0.1, 0.2]])));
    assert!(!load(1, json!([[0.1, 0.2]])) && !load(0, json!([[0.1, 0.2], [0.1, 0.2, 0.3]])));
}

/// y = 3x, for x from 100 on.
fn far_line() -> Sample<f64> {
    let x = Array2::from_shape_fn((20, 1), |(row, _)| 100.0 + row as f64);
    Sample::new(&x, x.iter().map(|x| 3.0 * x).collect()).unwrap()
}

#[test]
fn a_grid_reaches_the_step_and_the_learner_of_a_pipeline() {
    // Without an intercept, only rows that were not centred can give the targets' level.
    let base = Pipeline::new(StandardScaler::new(), Ridge::new().fit_intercept(false));
    let grid = Candidates::grid(base.clone())
        .vary_step([true, false], StandardScaler::with_mean)
        .vary_learner([1e4, 1e-6, 1e2], Ridge::alpha);
    let tuned = Search::new(grid, loss::squared_error).fit(&far_line()).unwrap();
    let expected = base.map_step(|it| it.with_mean(false)).map_learner(|it| it.alpha(1e-6));
    assert_eq!(to_value(tuned.best_settings()).unwrap(), to_value(expected).unwrap());
}

#[test]
fn a_search_is_read_back_without_its_settings() {
    let grid = Candidates::grid(Ridge::new()).vary([1e4, 1e-6], Ridge::alpha);
    let tuned = Search::new(grid, loss::squared_error).fit(&far_line()).unwrap();
    let read: Tuned<RidgeModel> = from_value(to_value(&tuned).unwrap()).unwrap();
    assert_eq!((read.best_index(), read.model().weights()), (1, tuned.model().weights()));
}

#[test]
fn a_search_chooses_among_learners_of_different_types() {
    let rivals: [BoxedLearner<f64, dyn Regressor>; 2] = [Mean(0.0).boxed(), Ridge::new().boxed()];
    let search = Search::new(rivals.into_iter().collect(), loss::squared_error);
    assert_eq!(search.fit(&far_line()).unwrap().best_index(), 1);
}
