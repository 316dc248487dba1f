//! Loading a model and predicting a few rows leave rayon's pool alone, so they never wait behind a
//! fit. Alone in its program, since the pool is started only once.

use learnable_core::prelude::*;
use learnable_model::{Inputs, Model};

const KINDS: &str = "mlp convnet rnn naive-bayes kmeans gmm variational-gmm pca mds factor-analysis \
                     som autoencoder nb-em spectral isomap lle eigenmap harmonic lgc rmgt";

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
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the pool was started");
}
