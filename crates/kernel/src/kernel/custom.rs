//! Kernels that users write.

use learnable_core::{Result, Row, Sample};
use serde::{Deserialize, Serialize};

use super::{AnyKernel, Form, Resolve};

/// A symmetric, positive semi-definite function of two rows. Closures are kernel functions.
pub trait KernelFunction: Send + Sync {
    /// K(u, v). The rows have the same width, but may be stored differently: walk them with
    /// [`Row::zip`], which also visits the columns that only one of two sparse rows has.
    fn value(&self, u: Row<'_>, v: Row<'_>) -> f64;
}

impl<F: Fn(Row<'_>, Row<'_>) -> f64 + Send + Sync> KernelFunction for F {
    fn value(&self, u: Row<'_>, v: Row<'_>) -> f64 {
        self(u, v)
    }
}

/// A [`KernelFunction`] as a learner's kernel. Settings and models are serialisable if it is.
///
/// ```
/// use learnable_core::{Row, prelude::*};
/// use learnable_kernel::{Custom, Svm};
///
/// let intersection = |u: Row<'_>, v: Row<'_>| u.zip(v).map(|(_, x, y)| x.min(y)).sum();
/// let histograms = Sample::new(array![[0.9, 0.1], [0.2, 0.8]], vec![0, 1])?;
/// let model = Svm::new().kernel(Custom::new(intersection)).fit(&histograms)?;
/// assert_eq!(model.predict(&Features::new(array![[0.3, 0.7]])?)?, [1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Custom<F> {
    kernel: F,
}

impl<F: KernelFunction + Clone> Custom<F> {
    /// Wraps `function`.
    pub fn new(function: F) -> Self {
        Self { kernel: function }
    }
}

impl<F: KernelFunction + Clone> AnyKernel for Custom<F> {}

impl<F: KernelFunction + Clone> Resolve for Custom<F> {
    fn resolve<T>(&self, _: &Sample<T>) -> Result<Self> {
        Ok(self.clone())
    }

    fn form(&self) -> Result<Form<'_>> {
        Ok(Form::Custom(&self.kernel))
    }
}
