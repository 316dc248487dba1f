//! Fitting any learner to a reweighted sample: by weights if it takes them, and by repeats if not.

use learnable_core::prelude::*;
use learnable_core::rand::distr::Distribution;
use learnable_core::rand::distr::weighted::WeightedIndex;
use learnable_core::{Refit, Target};

pub(crate) struct Trainer<'a, T, L: Learner<T>> {
    learner: &'a L,
    sample: &'a Sample<T>,
    refit: Option<Refit<'a, L::Model>>,
}

impl<'a, T: Target, L: Learner<T>> Trainer<'a, T, L> {
    pub(crate) fn new(learner: &'a L, sample: &'a Sample<T>, context: &Context) -> Result<Self> {
        if learner.uses_weights() {
            return Ok(Self { learner, sample, refit: Some(learner.reweighted(sample, context)?) });
        }
        sample.refuse_weights("the ensemble's learner")?;
        if sample.features().is_gram() {
            return Err(Error::unsupported(
                "on a precomputed kernel, an ensemble needs a learner that takes row weights",
            ));
        }
        Ok(Self { learner, sample, refit: None })
    }

    /// Fits to each row taken `counts` times.
    pub(crate) fn fit_repeated(&self, counts: &[u32], context: &Context) -> Result<L::Model> {
        let counts = counts.iter().copied().enumerate();
        if let Some(refit) = &self.refit {
            let weights = counts.map(|(row, count)| f64::from(count) * self.sample.weight(row));
            return refit(weights.collect(), context);
        }
        let rows = counts.flat_map(|(row, count)| std::iter::repeat_n(row, count as usize));
        self.learner.fit_with(&self.sample.select(&rows.collect::<Vec<_>>())?, context)
    }

    /// Fits to a distribution over the rows, whose `shares` sum to 1.
    pub(crate) fn fit_distribution(&self, shares: &[f64], context: &Context) -> Result<L::Model> {
        if let Some(refit) = &self.refit {
            // The sample's own total keeps the meaning of a learner's penalty.
            let total = self.sample.total_weight();
            return refit(shares.iter().map(|share| share * total).collect(), context);
        }
        let draws = WeightedIndex::new(shares).map_err(Error::other)?;
        let mut counts = vec![0; shares.len()];
        draws.sample_iter(context.random()).take(shares.len()).for_each(|row| counts[row] += 1);
        self.fit_repeated(&counts, &context.child(0))
    }
}

/// Reports that `done` of `total` rounds of boosting have left this `loss`. It is false if the fit
/// must end before its last round, and keep those that are done.
pub(crate) fn goes_on(context: &Context, done: usize, total: usize, loss: f64) -> Result<bool> {
    match context.report_loss("boosting", done, Some(total), loss) {
        Err(Error::Stopped) if context.keeps_finished() => Ok(done == total),
        reply => reply.map(|()| true),
    }
}

/// Each row's share of the sample's weight.
pub(crate) fn shares<T>(sample: &Sample<T>) -> Vec<f64> {
    let total = sample.total_weight();
    (0..sample.n_rows()).map(|row| sample.weight(row) / total).collect()
}

/// The weighted mean of a value for each row. Rows of weight 0 are not looked at.
pub(crate) fn mean(shares: &[f64], value: impl Fn(usize) -> f64) -> f64 {
    let present = shares.iter().enumerate().filter(|&(_, &share)| share > 0.0);
    present.map(|(row, share)| share * value(row)).sum()
}
