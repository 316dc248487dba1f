//! Shares rows among threads.

use std::ops::Range;

use rayon::prelude::*;

/// Hands `work` up to `rows_per_task` rows at a time, with their part of `table`, which has `width`
/// entries for each row.
///
/// One task is done on this thread, so that a few rows never wait for a busy pool, or start one.
pub(crate) fn for_each_part<T: Send>(
    table: &mut [T],
    width: usize,
    rows_per_task: usize,
    work: impl Fn(Range<usize>, &mut [T]) + Sync,
) {
    let run = |(task, part): (usize, &mut [T])| {
        let first = task * rows_per_task;
        work(first..first + part.len() / width, part);
    };
    if table.len() <= rows_per_task * width {
        run((0, table));
    } else {
        table.par_chunks_mut(rows_per_task * width).enumerate().for_each(run);
    }
}
