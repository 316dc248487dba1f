//! A perceptron that keeps one order makes the same updates without the rows that it never erred on.

use learnable_core::prelude::*;

use super::Compress;
use crate::plain;

#[cfg(feature = "linear")]
impl Compress for learnable_linear::Perceptron {
    const IS_ORDER_FREE: bool = false;

    fn compress(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Self::Model, Vec<usize>)> {
        plain::require_last_rule(self)?;
        let model = self.clone().shuffle(false).keep_updates(true).fit_with(sample, context)?;
        require_converged(model.converged())?;
        let planes = 0..model.weights().nrows();
        let rows = planes.filter_map(|plane| model.updates(plane)).flatten().copied().collect();
        Ok((model, rows))
    }
}

#[cfg(feature = "kernel")]
impl Compress for learnable_kernel::KernelPerceptron {
    const IS_ORDER_FREE: bool = false;

    fn compress(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Self::Model, Vec<usize>)> {
        plain::require_fixed(self.kernel_settings())?;
        let model = self.clone().shuffle(false).fit_with(sample, context)?;
        require_converged(model.converged())?;
        let rows = model.support().to_vec();
        Ok((model, rows))
    }
}

fn require_converged(converged: bool) -> Result<()> {
    match converged {
        true => Ok(()),
        false => Err(Error::unsupported(
            "compression needs a perceptron that ends without a mistake; raise `max_iter` if the \
             classes are separable, or else use hold-out",
        )),
    }
}
