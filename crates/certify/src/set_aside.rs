//! Preprocessing for the methods that score the rows which they train on.

use learnable_core::prelude::*;
use learnable_selection::PipelineModel;
use serde::{Deserialize, Serialize};

use crate::Certified;
use crate::division::{Division, split};

const TASK: &str = "set aside";

/// Fits a preprocessing step on rows of its own, and has a model certified on the others.
///
/// Compression, margin and vote bounds score their training rows, so a step that was fitted on
/// those would void them. That is why those methods take no pipeline.
///
/// ```
/// use learnable_certify::{Compression, SetAside};
/// use learnable_core::prelude::*;
/// use learnable_kernel::{Kernel, Svm};
/// use learnable_selection::StandardScaler;
///
/// let (tumours, context) = (learnable_data::bundled::wdbc().sample(), Context::new());
/// let svm = Svm::new().kernel(Kernel::rbf(1.0 / 60.0)).c(3.0);
/// let certified = SetAside::new().certify(&StandardScaler::new(), &tumours, &context, |rest| {
///     Compression::new().certify_with(&svm, rest, &context)
/// })?;
/// assert!(certified.certificate().bound() < 0.3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct SetAside {
    /// The share of the rows or groups that the step is fitted on.
    #[setting(default = 0.1)]
    share: f64,
}

impl SetAside {
    /// The rows, ascending, that [`certify`](Self::certify) fits the step on under `context`.
    ///
    /// # Errors
    /// If the share is outside its domain, or there are too few rows.
    pub fn rows<T>(&self, sample: &Sample<T>, context: &Context) -> Result<Vec<usize>> {
        Ok(split(sample, Some(self.share), &context.named_child(TASK))?.test().to_vec())
    }

    /// Gives `certify` the other rows as the step transforms them, and puts the step before its model.
    ///
    /// # Errors
    /// If the share is outside its domain, or the step or `certify` fails.
    pub fn certify<S: Unsupervised<Model: Transform>, M>(
        &self,
        step: &S,
        sample: &Sample<usize>,
        context: &Context,
        certify: impl FnOnce(&Sample<usize>) -> Result<Certified<M>>,
    ) -> Result<Certified<PipelineModel<S::Model, M>>> {
        let context = context.named_child(TASK);
        let Division { train: rest, held_out: aside, .. } =
            Division::new(sample, Some(self.share), &context)?;
        let step = step.fit_with(&aside.without_targets(), &context)?;
        let Certified { model, certificate } =
            certify(&rest.with_features(context.install(|| step.transform(rest.features()))?)?)?;
        Ok(Certified { model: PipelineModel::new(step, model), certificate })
    }
}
