//! Hands rows of any storage to threads, and to the trees a block at a time.

use std::ops::Range;

use learnable_core::{Row, Storage};
use rayon::prelude::*;

use super::walk::{self, Cells, LANES};
use crate::columns::Aligned;
use crate::structure::Steps;

/// Fewer walks than this are not worth a thread.
pub(super) const WALKS_PER_TASK: usize = 4096;

/// Work on the rows of a block, whatever their storage.
pub(super) trait OnRows {
    fn on<R: Cells>(self, rows: &[R], has_gaps: bool);
}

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

/// What `answer` makes of the index of the leaf of `tree` that each row reaches.
pub(crate) fn map_leaves<T: Clone + Default + Send>(
    tree: &Steps,
    rows: &Aligned,
    answer: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut answers = vec![T::default(); rows.n_rows()];
    for_each_part(&mut answers, 1, WALKS_PER_TASK, |part, answers| {
        for (first, answers) in part.step_by(LANES).zip(answers.chunks_mut(LANES)) {
            let leaves = leaves(tree, rows, first..first + answers.len());
            answers.iter_mut().zip(leaves).for_each(|(to, leaf)| *to = answer(leaf as usize));
        }
    });
    answers
}

/// The leaf of `tree` that each of the `chosen` rows reaches, which are at most [`LANES`].
pub(super) fn leaves(
    tree: &Steps,
    rows: &Aligned,
    chosen: impl Iterator<Item = usize>,
) -> [u32; LANES] {
    struct Find<'a>(&'a Steps, &'a mut [u32; LANES]);
    impl OnRows for Find<'_> {
        fn on<R: Cells>(self, rows: &[R], has_gaps: bool) {
            *self.1 = walk::of_rows(self.0, rows, has_gaps);
        }
    }
    let mut leaves = [0; LANES];
    on_rows(rows, chosen, Find(tree, &mut leaves));
    leaves
}

/// Tells the storage apart once, and not at every step.
pub(super) fn on_rows(rows: &Aligned, chosen: impl Iterator<Item = usize>, work: impl OnRows) {
    let (chosen, has_gaps) = (chosen.map(|row| rows.row(row)), rows.may_have_gaps());
    match rows.storage() {
        Storage::F64 => {
            let wide = chosen.map(|row| if let Row::F64(cells) = row { cells } else { &[][..] });
            work.on(&Vec::from_iter(wide), has_gaps);
        }
        Storage::F32 => {
            let narrow = chosen.map(|row| if let Row::F32(cells) = row { cells } else { &[][..] });
            work.on(&Vec::from_iter(narrow), has_gaps);
        }
        _ => work.on(&Vec::from_iter(chosen), has_gaps),
    }
}
