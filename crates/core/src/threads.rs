//! The threads that a context's work runs on.

use std::sync::OnceLock;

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
