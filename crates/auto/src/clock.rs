//! Keeps work within a budget.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use learnable_core::Progress;
use learnable_core::prelude::*;

/// When some work must end. Without a budget it never must, and no decision depends on the time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub(crate) const NEVER: Self = Self(None);

    /// So many `seconds` from now.
    pub(crate) fn after(seconds: f64) -> Self {
        let span = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        Self(span.and_then(|span| Instant::now().checked_add(span)))
    }

    pub(crate) fn is_set(self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn seconds_left(self) -> f64 {
        self.0.map_or(f64::INFINITY, |end| {
            end.saturating_duration_since(Instant::now()).as_secs_f64()
        })
    }

    /// The end of this `share` of the time that is left.
    pub(crate) fn share(self, share: f64) -> Self {
        Self::after(share * self.seconds_left())
    }

    /// Runs `work` under a context that stops it at this deadline. `None` if it was stopped and kept
    /// nothing.
    ///
    /// # Errors
    /// Those of `work`, and [`Error::Stopped`] if the observer of `context` says so.
    pub(crate) fn run<V>(
        self,
        context: &Context,
        work: impl FnOnce(&Context) -> Result<V>,
    ) -> Result<Option<V>> {
        let Some(end) = self.0 else { return work(context).map(Some) };
        if Instant::now() >= end {
            return Ok(None);
        }
        let (outer, is_cancelled) = (context.clone(), Arc::new(AtomicBool::new(false)));
        let cancels = Arc::clone(&is_cancelled);
        let observer = move |Progress { task, done, total, .. }: Progress<'_>| {
            if outer.report(task, done as usize, total.map(|it| it as usize)).is_err() {
                cancels.store(true, Ordering::Relaxed);
            }
            match cancels.load(Ordering::Relaxed) || Instant::now() >= end {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        match work(&context.clone().observer(observer).keep_finished(true)) {
            _ if is_cancelled.load(Ordering::Relaxed) => Err(Error::Stopped),
            Err(Error::Stopped) => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

/// What `work` gives, and the seconds that it took.
pub(crate) fn timed<V>(work: impl FnOnce() -> Result<V>) -> Result<(V, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}
