//! Every way of giving a kernel leads to the same model.

use learnable_core::prelude::*;
use learnable_core::{Row, Splitter};
use learnable_kernel::{Custom, Gamma, Kernel, KernelFunction, Svm, SvmModel};
use serde::{Deserialize, Serialize};

use crate::{assert_close, refusal, ring};

#[derive(Clone, Serialize, Deserialize)]
struct NormalisedCubic {
    offset: f64,
}

impl KernelFunction for NormalisedCubic {
    fn value(&self, u: Row<'_>, v: Row<'_>) -> f64 {
        let plain = |u: Row<'_>, v: Row<'_>| {
            (u.zip(v).map(|(_, x, y)| x * y).sum::<f64>() + self.offset).powi(3)
        };
        plain(u, v) / (plain(u, u) * plain(v, v)).sqrt()
    }
}

#[test]
fn built_in_custom_and_precomputed_kernels_agree() {
    let (sample, function) = (ring(260, 4, 0.2), NormalisedCubic { offset: 1.0 });
    let split = Splitter::new(&sample).hold_out(0.3, &Context::new()).unwrap();
    let (train, test) = sample.split(&split).unwrap();
    let svm = Svm::new().c(5.0).tol(1e-9);
    let built_in = svm.clone().kernel(Kernel::poly(3, 1.0, 1.0).cosine()).fit(&train).unwrap();
    let expected = built_in.decision_values(test.features()).unwrap();

    let custom = svm.clone().kernel(Custom::new(function.clone())).fit(&train).unwrap();
    let stored = serde_json::to_string(&custom).unwrap();
    let custom: SvmModel<Custom<NormalisedCubic>> = serde_json::from_str(&stored).unwrap();
    assert_close(&custom.decision_values(test.features()).unwrap(), &expected, 1e-7);

    let rows = sample.features().rows().unwrap();
    let gram = Array2::from_shape_fn((260, 260), |(i, j)| function.value(rows.row(i), rows.row(j)));
    let (train, test) =
        sample.with_features(Features::gram(gram).unwrap()).unwrap().split(&split).unwrap();
    let precomputed = svm.clone().kernel(Kernel::precomputed()).fit(&train).unwrap();
    assert_close(&precomputed.decision_values(test.features()).unwrap(), &expected, 1e-7);
    assert_eq!(precomputed.support(), built_in.support());
    assert!(precomputed.support_vectors().is_none());

    assert!(refusal(svm.clone().fit(&train)).contains("`precomputed`"));
    assert!(refusal(svm.kernel(Kernel::precomputed()).fit(&test)).contains("square"));
}

#[test]
fn gamma_follows_scikit_learn() {
    let sample = Sample::new(array![[0.0, 2.0], [4.0, 6.0]], vec![0, 1]).unwrap();
    let used = |gamma, sample: &Sample<usize>| {
        Svm::new().kernel(Kernel::rbf(gamma)).fit(sample).unwrap().kernel().gamma_value()
    };
    assert_eq!(used(Gamma::Scale, &sample), Gamma::Value(1.0 / (2.0 * 5.0)));
    assert_eq!(used(Gamma::Auto, &sample), Gamma::Value(0.5));
    let constant = sample.with_features(Array2::from_elem((2, 3), 0.1)).unwrap();
    assert_eq!(used(Gamma::Scale, &constant), Gamma::Value(1.0));
}

#[test]
fn a_model_keeps_the_rows_of_its_support() {
    let sample = ring(200, 3, 0.1);
    let model = Svm::new().fit(&sample).unwrap();
    let expected = sample.features().select(model.support()).unwrap().to_dense().unwrap();
    assert_eq!(model.support_vectors().unwrap().to_dense().unwrap(), expected);
}
