//! How long work tells its caller where it stands.

use std::ops::ControlFlow;

/// How far a task has come, as told to a [`Context`](crate::Context)'s observer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being counted, such as `"machines"` or `"epochs"`.
    pub task: &'a str,
    /// Steps finished. Parallel workers may report out of order.
    pub done: u64,
    /// Steps in all, where that is known. A task that converges early ends below it.
    pub total: Option<u64>,
    /// 0 for the caller's own task, and one more for each [`child`](crate::Context::child).
    pub depth: usize,
    /// The value on the training rows of what an iterative fit minimises. A fit that maximises a
    /// likelihood gives its negative logarithm, so lower is always better.
    pub loss: Option<f64>,
}

/// What an observer may return: `()` if it only watches, or a [`ControlFlow`] if it may stop the work.
pub trait Reply {
    /// Whether the work should end.
    fn stops(self) -> bool;
}

impl Reply for () {
    fn stops(self) -> bool {
        false
    }
}

impl Reply for ControlFlow<()> {
    fn stops(self) -> bool {
        self.is_break()
    }
}
