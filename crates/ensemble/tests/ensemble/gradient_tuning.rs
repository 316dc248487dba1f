//! The settings that gradient boosting chooses for itself.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use learnable_core::Splitter;
use learnable_core::metrics::mean_squared_error;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::setting::Value;
use learnable_data::bundled::{diabetes, wine};
use learnable_data::generate::friedman1;
use learnable_ensemble::{GradientBoostedRegressor, GradientBoosting};

use crate::{column, on_threads};

fn plain() -> GradientBoosting {
    GradientBoosting::new().n_estimators(100)
}

fn loss(model: &GradientBoostedRegressor, rows: &Sample<f64>) -> f64 {
    mean_squared_error(rows.targets(), &model.predict(rows.features()).unwrap()).unwrap()
}

#[test]
fn it_comes_nearer_the_truth_than_a_plain_fit_with_much_noise_or_none() {
    let truth = friedman1(2000, 0.0, &Context::new().seed(1)).unwrap();
    for noise in [0.0, 6.0] {
        let sample = friedman1(600, noise, &Context::new()).unwrap();
        let [tuned, plain] =
            [GradientBoosting::new(), plain()].map(|it| loss(&it.fit(&sample).unwrap(), &truth));
        assert!(tuned < 0.75 * plain, "{tuned} against {plain}");
    }
}

#[test]
fn it_learns_next_to_nothing_from_noise() {
    let mut random = Context::new().random();
    let cells = Array2::from_shape_fn((1000, 5), |_| random.random::<f64>());
    let sample =
        Sample::new(cells, (0..1000).map(|_| random.random::<f64>() - 0.5).collect()).unwrap();
    let model = GradientBoosting::new().fit(&sample).unwrap();
    assert!(loss(&model, &sample) > 0.93 / 12.0 && model.converged());
}

#[test]
fn the_choice_depends_on_no_threads_and_gives_the_model_again() {
    let sample = diabetes().sample();
    let model = on_threads(1, || GradientBoosting::new().fit(&sample).unwrap());
    assert!(on_threads(7, || GradientBoosting::new().fit(&sample).unwrap()) == model);
    let again = model.chosen_settings().unwrap().fit(&sample).unwrap();
    assert_eq!(
        again.predict(sample.features()).unwrap(),
        model.predict(sample.features()).unwrap()
    );
    assert!(again.chosen_settings().is_none());
}

#[test]
fn given_settings_are_used_as_given() {
    let given = GradientBoosting::new()
        .learning_rate(0.3)
        .max_leaf_nodes(3)
        .subsample(1.0)
        .l2_regularization(0.0);
    let chosen = given.fit(&diabetes().sample()).unwrap().chosen_settings().unwrap();
    for setting in
        given.settings().iter().filter(|it| matches!(it.value, Value::Number(_) | Value::Whole(_)))
    {
        assert_eq!(chosen.setting(setting.name).unwrap().value, setting.value);
    }
    assert_eq!(
        GradientBoosting::new().early_stopping(false).fit(&diabetes().sample()).unwrap().n_rounds(),
        100
    );
}

#[test]
fn a_tuned_fit_that_was_stopped_is_finished_with_what_it_chose() {
    let stop = |task: &'static str| {
        Context::new().observer(move |progress| {
            match progress.task.starts_with(task) && progress.done >= 5 {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })
    };
    let (sample, boosting) = (wine().sample(), GradientBoosting::new());
    let stopped = boosting.fit_with(&sample, &stop("boosting")).unwrap();
    assert!(stopped.n_rounds() == 5 && !stopped.converged());
    assert!(boosting.resume(&stopped, &sample).unwrap() == boosting.fit(&sample).unwrap());
    assert!(matches!(boosting.fit_with(&sample, &stop("choosing")), Err(Error::Stopped)));
}

/// Each group has its own place in the column, and its own target, which tells nothing of the others.
#[test]
fn groups_are_held_out_whole() {
    let mut random = Context::new().random();
    let of_groups = Vec::from_iter((0..100).map(|_| random.random::<f64>() - 0.5));
    let groups = Vec::from_iter((0..1000).map(|row| row % 100));
    let targets = groups.iter().map(|&group| of_groups[group]).collect();
    let sample = Sample::new(column(groups.iter().map(|&group| group as f64)), targets).unwrap();
    let grouped = sample.clone().with_groups(groups).unwrap();
    let [by_rows, by_groups] =
        [&sample, &grouped].map(|it| loss(&GradientBoosting::new().fit(it).unwrap(), it));
    assert!(by_rows < 0.001 && by_groups > 0.04, "{by_rows} and {by_groups}");
}

#[test]
fn a_trial_gives_what_fits_to_its_folds_predict() {
    let (sample, context) = (wine().sample(), Context::new());
    let splits = Splitter::stratified(&sample).folds(3, &context).unwrap();
    let folds = Vec::from_iter(splits.iter().map(|split| sample.split(split).unwrap()));
    let boosting = GradientBoosting::new().n_estimators(7).min_samples_leaf(5);
    let trial = boosting.cross_validate(&folds, &context).unwrap();
    for ((train, held_out), found) in folds.iter().zip(&trial.held_out) {
        let expected =
            trial.settings.fit(train).unwrap().probabilities(held_out.features()).unwrap();
        found.iter().zip(&expected).for_each(|(a, b)| assert_relative_eq!(a, b, epsilon = 1e-12));
    }
}

#[test]
fn the_choice_depends_on_no_unit_of_the_weights() {
    let sample = diabetes().sample();
    let [light, heavy] = [2f64.powi(-30), 1024.0].map(|weight| {
        let model =
            GradientBoosting::new().fit(&sample.clone().with_weights(vec![weight; 442]).unwrap());
        loss(&model.unwrap(), &sample)
    });
    assert_relative_eq!(light, heavy, max_relative = 1e-9);
}

#[test]
fn a_few_large_groups_can_be_watched_but_other_rows_need_a_number_of_rounds() {
    let sample = diabetes().sample().with_groups((0..442).map(|row| row % 3).collect()).unwrap();
    let model = GradientBoosting::new().early_stopping(true).fit(&sample).unwrap();
    assert!(model.validation_losses().len() > model.n_rounds() + 1);
    let error = GradientBoosting::new().resume(&model, &diabetes().sample()).unwrap_err();
    assert!(error.to_string().contains("set `n_estimators`"), "{error}");
}
