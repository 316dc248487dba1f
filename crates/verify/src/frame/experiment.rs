//! How an experiment is declared, and what it is given.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use learnable_core::Context;
use learnable_report::{Findings, Plot};

#[derive(Debug)]
pub(crate) struct Topic {
    pub(crate) title: &'static str,
    pub(crate) experiments: &'static [Experiment],
}

#[derive(Debug)]
pub(crate) struct Experiment {
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    pub(crate) source: &'static str,
    /// What the theorems say, in a few sentences.
    pub(crate) summary: &'static str,
    /// The distribution, the learner and the test, in a few sentences.
    pub(crate) protocol: &'static str,
    /// The ids of its checks, in order. It fails if it returns any others.
    pub(crate) checks: &'static [&'static str],
    pub(crate) measure: fn(&Run) -> Result<Findings>,
}

/// The circumstances of one experiment.
#[derive(Debug)]
pub(crate) struct Run {
    /// Its seed depends on the run's and on the experiment's id, so not on which others were chosen.
    pub(crate) context: Context,
    pub(crate) slow: bool,
}

impl Run {
    /// The draws for a test of how often a bound fails.
    pub(crate) fn rate_draws(&self) -> usize {
        if self.slow { 1000 } else { 200 }
    }

    /// The draws for a test of a mean.
    pub(crate) fn mean_draws(&self) -> usize {
        if self.slow { 400 } else { 50 }
    }

    /// The draws on which a closed form is held against the learner that it stands for.
    pub(crate) fn audit_draws(&self) -> usize {
        if self.slow { 8 } else { 2 }
    }

    /// Calls `draw` `count` times, in parallel. Each call's seed depends on `name` and its place.
    pub(crate) fn draws<T: Send>(
        &self,
        name: &str,
        count: usize,
        draw: impl Fn(&Context) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (context, done) = (self.context.named_child(name), AtomicUsize::new(0));
        context.parallel_map(count, |index| {
            let value = draw(&context.child(index))?;
            context.report("draws", done.fetch_add(1, Ordering::Relaxed) + 1, Some(count))?;
            Ok(value)
        })
    }
}

/// What `measure` gives for each item, or its first error.
pub(crate) fn each<I: IntoIterator, T>(
    items: I,
    measure: impl FnMut(I::Item) -> Result<T>,
) -> Result<Vec<T>> {
    items.into_iter().map(measure).collect()
}

/// Logarithmic axes for bounds and measurements as the sample grows. Zeros do not show.
pub(crate) fn growth_plot(title: &str, quantity: &str) -> Plot {
    Plot::new(title, "rows", quantity).log_x().log_y()
}
