//! The checks that a fit keeps to the threads and the memory that its caller lends it.

use std::sync::Arc;

use super::Battery;
use super::checks::{context, ensure};
use crate::Target;
use crate::prelude::*;

impl<L: Sync, M, T: Target> Battery<L, M, T> {
    pub(super) fn context_threads(&self) -> Result<()> {
        let context = context().threads(2);
        (self.fit)(&self.learner, &self.sample()?, &context)?;
        ensure(context.has_started_threads(), "the fit never calls `Context::install`")
    }

    pub(super) fn shared_buffer(&self) -> Result<()> {
        let buffer: Arc<[f64]> = self.fixture.train.iter().copied().collect();
        let features = Features::shared(Arc::clone(&buffer), self.fixture.train.dim())?;
        let _model = self.model(&self.sample()?.with_features(features)?)?;
        let complaint = "the model keeps the caller's buffer; keep `Features::compact` instead";
        ensure(Arc::strong_count(&buffer) == 1, complaint)
    }
}
