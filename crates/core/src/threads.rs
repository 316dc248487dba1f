//! The threads that a context's work runs on.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// A pool that is started at its first use, and ends with the last context that shares it.
#[derive(Debug)]
pub(crate) struct Threads {
    /// 0 stands for one for each core.
    count: usize,
    pool: OnceLock<Result<ThreadPool, String>>,
}

impl Threads {
    pub(crate) fn new(count: usize) -> Self {
        Self { count, pool: OnceLock::new() }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[cfg(feature = "conformance")]
    pub(crate) fn were_started(&self) -> bool {
        self.pool.get().is_some()
    }

    /// Calls `work` once, in the pool. A thread of the pool calls it directly.
    ///
    /// It is not generic, so that rayon's machinery is compiled once and not for each estimator.
    pub(crate) fn run(&self, work: &mut (dyn FnMut() + Send)) -> Result<()> {
        let start = || {
            let builder = ThreadPoolBuilder::new().thread_name(|at| format!("learnable-{at}"));
            builder.num_threads(self.count).build().map_err(|cause| cause.to_string())
        };
        let pool = self.pool.get_or_init(start).as_ref().map_err(|cause| {
            Error::setting("threads", self.count, format!("few enough to start ({cause})"))
        })?;
        pool.install(work);
        Ok(())
    }
}

/// Calls `succeeds` in parallel with the numbers below `count`, but may skip those after a failure.
///
/// It is not generic, for the reason that [`Threads::run`] is not.
pub(crate) fn until_first_failure(count: usize, succeeds: &(dyn Fn(usize) -> bool + Sync)) {
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |number: usize| {
        if number < first_failure.load(Ordering::Relaxed) && !succeeds(number) {
            first_failure.fetch_min(number, Ordering::Relaxed);
        }
    };
    // A lone task leaves the pool alone.
    if count < 2 {
        (0..count).for_each(attempt)
    } else {
        (0..count).into_par_iter().for_each(attempt)
    }
}
