//! One SVM, trained and scored as every rerun of this chapter does it.

use std::time::Instant;

use learnable_core::metrics::mistakes;
use learnable_core::prelude::*;
use learnable_kernel::{Kernel, Multiclass, Svm, SvmModel};

pub(super) const DEGREES: [u32; 7] = [1, 2, 3, 4, 5, 6, 7];

/// (u·v + 1) to the power `degree`.
pub(super) fn polynomial(degree: u32) -> Kernel {
    Kernel::poly(degree, 1.0, 1.0)
}

pub(super) struct Trial {
    pub(super) model: SvmModel,
    pub(super) wrong: usize,
    /// The test error, in percent.
    pub(super) error: f64,
    pub(super) fit_seconds: f64,
}

impl Trial {
    pub(super) fn new(
        kernel: Kernel,
        multiclass: Multiclass,
        (train, test): (&Sample<usize>, &Sample<usize>),
        context: &Context,
    ) -> anyhow::Result<Self> {
        let svm = Svm::new().kernel(kernel).multiclass(multiclass).c(10.0).cache_mb(1000.0);
        let start = Instant::now();
        let model = svm.fit_with(train, context)?;
        let fit_seconds = start.elapsed().as_secs_f64();
        anyhow::ensure!(model.converged(), "the solver stopped at its cap");
        let wrong = mistakes(test.targets(), &model.predict(test.features())?)?;
        let error = 100.0 * wrong as f64 / test.n_rows() as f64;
        Ok(Self { model, wrong, error, fit_seconds })
    }

    /// The rows that support some machine, as the book counts.
    pub(super) fn distinct_vectors(&self) -> usize {
        self.model.support().len()
    }

    /// The mean over the machines, as the paper counts.
    pub(super) fn vectors_per_machine(&self) -> f64 {
        let machines = self.model.machines();
        let total: usize = machines.iter().map(|machine| machine.support().len()).sum();
        total as f64 / machines.len() as f64
    }
}

/// One figure of each trial.
pub(super) fn each<F>(trials: &[Trial], figure: impl Fn(&Trial) -> F) -> Vec<F> {
    trials.iter().map(figure).collect()
}

pub(super) fn first_rows(sample: &Sample<usize>, count: usize) -> Result<Sample<usize>> {
    sample.select(&Vec::from_iter(0..count))
}
