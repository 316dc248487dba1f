//! Independent repeats of an experiment.

use std::sync::atomic::{AtomicUsize, Ordering};

use learnable_core::prelude::*;

/// Runs `once` so many times in parallel, each with a seed of its own.
pub(crate) fn repeated<T: Send>(
    count: usize,
    context: &Context,
    once: impl Fn(&Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    for_each(&vec![(); count], context, |(), context| once(context))
}

/// Runs `once` on each of the `items` in parallel, each with a seed of its own.
pub(crate) fn for_each<I: Sync, T: Send>(
    items: &[I],
    context: &Context,
    once: impl Fn(&I, &Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let done = AtomicUsize::new(0);
    context.parallel_map(items.len(), |number| {
        let result = once(&items[number], &context.child(number))?;
        context.report("runs", done.fetch_add(1, Ordering::Relaxed) + 1, Some(items.len()))?;
        Ok(result)
    })
}

/// The mean of each figure over the repeats.
pub(crate) fn column_means(repeats: &[Vec<f64>]) -> Vec<f64> {
    let mean =
        |at: usize| repeats.iter().map(|figures| figures[at]).sum::<f64>() / repeats.len() as f64;
    (0..repeats.first().map_or(0, Vec::len)).map(mean).collect()
}
