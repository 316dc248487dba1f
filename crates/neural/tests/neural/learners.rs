//! The networks as learners.

use std::ops::ControlFlow;

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_core::{Progress, Splitter, metrics};
use learnable_data::{bundled, generate};
use learnable_neural::*;
use rstest::rstest;
use serde_json::json;

use crate::{assert_near, forged, uniform};

macro_rules! conforms {
    ($($name:ident: $learner:expr;)*) => {$(
        #[test]
        fn $name() {
            Battery::classifier($learner).with_probabilities().with_serde().randomized().run().unwrap();
            Battery::regressor($learner).with_serde().randomized().run().unwrap();
        }
    )*};
}

conforms! {
    the_mlp_conforms: Mlp::new();
    descent_with_early_stopping_conforms: Mlp::new()
        .hidden([8, 8]).activation(Activation::Tanh).solver(Solver::Sgd).learning_rate(0.02).batch_size(16).epochs(60).early_stopping(true);
    the_convnet_conforms: ConvNet::new().filters([4]).hidden([16]).activation(Activation::Tanh).epochs(60).learning_rate(0.01);
    the_rnn_conforms: Rnn::new().hidden([8]).epochs(60).learning_rate(0.02);
}

#[test]
fn the_autoencoder_conforms() {
    let autoencoder = Autoencoder::new().hidden([8]).epochs(30);
    Battery::transform(autoencoder).with_serde().randomized().run().unwrap();
}

fn digits() -> (Sample<usize>, Sample<usize>) {
    let digits = bundled::digits().sample();
    digits.split(&Splitter::stratified(&digits).hold_out(0.3, &Context::new()).unwrap()).unwrap()
}

fn error(model: &impl Classifier, test: &Sample<usize>) -> f64 {
    metrics::error_rate(test.targets(), &model.predict(test.features()).unwrap()).unwrap()
}

#[test]
fn each_kind_reads_digits() {
    let (train, test) = digits();
    assert!(error(&Mlp::new().epochs(60).fit(&train).unwrap(), &test) < 0.05);
    assert!(error(&ConvNet::new().fit(&train).unwrap(), &test) < 0.05);
    assert!(error(&Rnn::new().step_width(8).hidden([24, 24]).fit(&train).unwrap(), &test) < 0.06);
}

#[test]
fn the_network_of_1989_reads_digits_in_the_form_that_it_was_made_for() {
    let enlarged = |sample: Sample<usize>| {
        let small = sample.features().to_dense().unwrap();
        let pixel = |(row, at): (usize, usize)| small[(row, at / 32 * 8 + at % 16 / 2)] / 8.0 - 1.0;
        sample.with_features(Array2::from_shape_fn((small.nrows(), 256), pixel)).unwrap()
    };
    let (train, test) = digits();
    let model = ConvNet::new().design(Design::Lecun1989).epochs(20).fit(&enlarged(train)).unwrap();
    assert_eq!(model.trained().network().parameters().len(), 9760);
    assert!(error(&model, &enlarged(test)) < 0.05);
}

#[test]
fn batches_that_are_cut_into_shards_give_one_result_on_any_threads() {
    let train = digits().0;
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ConvNet::new().epochs(1).fit(&train).unwrap().trained().network().clone())
    };
    assert_eq!(on(1), on(3));
}

/// With no hidden layer and whole batches, the objective is that of ridge regression.
#[test]
fn weights_and_decay_mean_what_they_do_in_ridge_regression() {
    let random = &mut Context::new().random();
    let (x, y) = (uniform((400, 1), random).into_flat(), uniform((400, 1), random).into_flat());
    let (y, weights) =
        (y + 3.0 * &x, Array1::from_shape_fn(400, |row| if row < 200 { 0.5 } else { 1.5 }));
    let sample = Sample::new(x.to_shape((400, 1)).unwrap().view(), y.to_vec()).unwrap();
    let linear =
        Mlp::new().hidden([]).alpha(50.0).batch_size(400).solver(Solver::Sgd).rescale(false);
    let model = linear
        .learning_rate(0.3)
        .epochs(600)
        .tol(0.0)
        .fit(&sample.with_weights(weights.to_vec()).unwrap());

    let (x_mean, y_mean) = (x.dot(&weights) / 400.0, y.dot(&weights) / 400.0);
    let centred = (&x - x_mean) * &weights;
    let slope = centred.dot(&y) / (centred.dot(&x) + 50.0);
    let found = model.unwrap().predict(&Features::new(array![[0.0], [1.0]]).unwrap()).unwrap();
    assert_near(&found, &[y_mean - slope * x_mean, y_mean + slope * (1.0 - x_mean)], 1e-9);
}

#[test]
fn raw_pixels_and_large_targets_give_the_same_network() {
    let sample = generate::friedman1(100, 0.1, &Context::new()).unwrap();
    let raw = Sample::new(
        sample.features().to_dense().unwrap() * 256.0,
        sample.targets().iter().map(|y| y * 1e9).collect(),
    );
    let [plain, raw] =
        [sample, raw.unwrap()].map(|sample| Mlp::new().epochs(5).fit(&sample).unwrap());
    assert_near(raw.trained().network().parameters(), plain.trained().network().parameters(), 1e-9);
    assert_eq!(plain.trained().input_scale(), 256.0 * raw.trained().input_scale());
}

#[test]
fn early_stopping_keeps_the_best_epoch() {
    let noise = Sample::new(
        uniform((200, 20), &mut Context::new().random()),
        (0..200).map(|row| row % 2).collect(),
    );
    let (noise, mlp): (Sample<usize>, _) =
        (noise.unwrap(), Mlp::new().early_stopping(true).learning_rate(0.01));
    let model = mlp.fit(&noise).unwrap();
    let losses = model.trained().validation_losses();
    let best = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap();
    assert!(model.trained().converged() && best + 1 < losses.len() && losses.len() < 200);
    let shorter = mlp.epochs(best + 1).fit(&noise).unwrap();
    assert_eq!(shorter.trained().network(), model.trained().network());
    assert!(!shorter.trained().converged());
}

#[rstest]
#[case(Solver::Sgd, 20.0, 50)]
#[case(Solver::Sgd, 1e300, 1)]
#[case(Solver::Adam, 1e3, 50)]
#[case(Solver::Adam, 1e3, 1)]
fn divergence_is_an_error_that_names_the_rate(
    #[case] solver: Solver,
    #[case] rate: f64,
    #[case] epochs: usize,
) {
    let numbers = generate::friedman1(100, 0.1, &Context::new()).unwrap();
    let narrow =
        numbers.with_features(numbers.features().to_dense().unwrap().mapv(|x| x as f32)).unwrap();
    for sample in [numbers, narrow] {
        let error =
            Mlp::new().solver(solver).learning_rate(rate).epochs(epochs).fit(&sample).unwrap_err();
        assert!(
            matches!(&error, Error::Numerical(text) if text.contains("lower `learning_rate`")),
            "{error}"
        );
    }
}

#[test]
fn a_large_loss_from_the_start_is_no_divergence() {
    let sample = generate::friedman1(100, 0.1, &Context::new()).unwrap();
    let large = sample.with_features(sample.features().to_dense().unwrap() * 1e4).unwrap();
    let model = Mlp::new().rescale(false).epochs(3).fit(&large).unwrap();
    assert!(model.trained().losses()[0] > 1e4);
}

#[test]
fn a_linear_autoencoder_leaves_the_variance_that_pca_leaves() {
    let rows = uniform((200, 3), &mut Context::new().random()) * array![2.0, 1.0, 0.5];
    let linear = Autoencoder::new()
        .hidden([])
        .alpha(0.0)
        .learning_rate(0.05)
        .schedule(Schedule::Linear)
        .epochs(1500);
    let features = Features::new(&rows).unwrap();
    let left =
        (linear.fit(&features).unwrap().reconstruct(&features).unwrap() - &rows).pow2().sum();
    let centred = &rows - rows.mean_axis(learnable_core::ndarray::Axis(0)).unwrap();
    let least = learnable_linalg::svd(centred.view()).unwrap().values[2];
    assert_near(&[left], &[least * least], 1e-4);
}

#[test]
fn bad_settings_are_named() {
    let sample = digits().1;
    let names = |outcome: Result<NetworkClassifier>, name: &str| {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(&format!("`{name}`")), "{error}");
    };
    names(Mlp::new().hidden([4, 0]).fit(&sample), "hidden");
    names(Mlp::new().hidden([1 << 23]).fit(&sample), "batch_size");
    names(Mlp::new().activation(Activation::Threshold).fit(&sample), "activation");
    names(Mlp::new().momentum(1.0).fit(&sample), "momentum");
    names(
        Mlp::new().early_stopping(true).validation_fraction(1e-9).fit(&sample),
        "validation_fraction",
    );
    let long = Sample::new(Array2::<f64>::ones((2, 100_000)), vec![0, 1]).unwrap();
    names(ConvNet::new().filters([1]).hidden([]).kernel_size(9999).fit(&long), "batch_size");
    names(Mlp::new().epochs(0).fit(&sample), "epochs");
    names(ConvNet::new().shape([7, 9]).fit(&sample), "shape");
    names(ConvNet::new().kernel_size(4).fit(&sample), "kernel_size");
    names(Rnn::new().step_width(5).fit(&sample), "step_width");
    names(Rnn::new().step_width(0).fit(&sample), "step_width");
    let stop = Context::new().observer(|_: Progress<'_>| ControlFlow::Break(()));
    assert!(matches!(Mlp::new().fit_with(&sample, &stop), Err(Error::Stopped)));
}

#[test]
fn a_forged_classifier_is_refused() {
    let model = Mlp::new().hidden([2]).epochs(1).fit(&bundled::iris().sample()).unwrap();
    for (pointer, value) in
        [("/classes", json!([0, 1])), ("/classes/2", json!(3)), ("/n_classes", json!(1u64 << 40))]
    {
        assert!(forged(&model, pointer, value).is_err(), "{pointer}");
    }
}

#[test]
fn each_epoch_reports_its_loss() {
    let (sender, heard) = std::sync::mpsc::channel();
    let context = Context::new().observer(move |progress| sender.send(progress.loss).unwrap());
    let model = Mlp::new().epochs(4).fit_with(&bundled::iris().sample(), &context).unwrap();
    assert_eq!(Vec::from_iter(heard.try_iter().flatten()), model.trained().losses());
}
