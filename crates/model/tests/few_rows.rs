//! Loading a model and predicting a few rows leave rayon's pool alone, so they never wait behind a
//! fit. Alone in its program, since the pool is started only once.

use learnable_core::prelude::*;
use learnable_model::{AnyClassifier, AnyLearner, Inputs, Model};

const KINDS: &str = "mlp convnet rnn naive-bayes kmeans gmm variational-gmm pca mds factor-analysis \
                     som autoencoder nb-em spectral isomap lle eigenmap harmonic lgc rmgt \
                     svm svr kernel linear-svm logistic perceptron lda knn ridge least-squares \
                     rlm halfspace intervals rectangle";

#[test]
fn the_pool_is_not_started() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/stored");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut tried = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "model")) {
        let name = path.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap().1;
        if !KINDS.split(' ').any(|kind| name.starts_with(kind)) {
            continue;
        }
        let model = Model::load(&path).unwrap();
        if matches!(model.inputs(), Inputs::Table(_)) {
            continue;
        }
        for n_rows in [0, 1, 4] {
            let cells = Array2::from_elem((n_rows, model.inputs().n_features()), 0.7);
            let rows = Features::new(cells).unwrap();
            let answered = [
                model.as_classifier().map(|it| it.0.predict(&rows).unwrap().len()),
                model.as_regressor().map(|it| it.predict(&rows).unwrap().len()),
                model.as_clustering().map(|it| it.predict(&rows).unwrap().len()),
                model.as_embedding().map(|it| it.transform(&rows).unwrap().n_rows()),
                model.as_propagation().map(|it| it.0.predict(&rows).unwrap().len()),
            ];
            assert!(answered.contains(&Some(n_rows)), "{name}");
        }
        tried += 1;
    }
    assert!(tried > 15, "{tried}");
    predict_with_large_models();
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the pool was started");
}

/// These keep so many rows that preparing them would be worth the pool.
fn predict_with_large_models() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let voted = AnyLearner::named("perceptron").unwrap().set("rule", "voted").unwrap();
    let voted = voted.set("max_iter", "2").unwrap();
    let others = ["svm", "knn", "logistic"].map(|it| AnyLearner::named(it).unwrap());
    let blend = AnyLearner::named("auto").unwrap().set("members", "kernel").unwrap();
    let shapes = [(600, 3), (100, 2000)];
    for (learner, shape) in
        others.iter().chain([&voted, &blend]).flat_map(|it| shapes.map(|shape| (it, shape)))
    {
        let cells = Array2::from_shape_fn(shape, |(i, j)| ((i * i + 7 * i * j + j) as f64).sin());
        let sample = Sample::new(cells, (0..shape.0).map(|row| row % 2).collect()).unwrap();
        let mut stored = Vec::new();
        ciborium::into_writer(&pool.install(|| learner.fit(&sample)).unwrap(), &mut stored)
            .unwrap();
        let model: AnyClassifier = ciborium::from_reader(&stored[..]).unwrap();
        let all = pool.install(|| model.predict(sample.features())).unwrap();
        for n_rows in [0, 1, 4, 8] {
            let rows = sample.features().select(&Vec::from_iter(0..n_rows)).unwrap();
            assert_eq!(model.predict(&rows).unwrap(), all[..n_rows], "{}", learner.name());
        }
    }
}
