//! Many rows on their way down a tree, or one row on its way down many.
//!
//! One walk is a chain of loads and of branches that cannot be predicted. So many walks, the *lanes*,
//! take one step at a time, without a branch, and the processor overlaps their steps.

use std::hint::select_unpredictable;

use crate::processor::{prefetch, vectorised};
use crate::structure::{Steps, tests};

/// The most walks at a time.
pub(crate) const LANES: usize = 256;

/// The cells of a row, by column.
pub(crate) trait Cells: Copy {
    fn cell(self, column: usize) -> f64;
}

impl<T: Copy + Into<f64>> Cells for &[T] {
    #[inline(always)]
    fn cell(self, column: usize) -> f64 {
        self[column].into()
    }
}

impl Cells for learnable_core::Row<'_> {
    #[inline(always)]
    fn cell(self, column: usize) -> f64 {
        self.get(column)
    }
}

/// The index of the leaf that each of `n_lanes` reaches, if `lane` gives its tree and its row.
#[inline(always)]
pub(super) fn leaves<'a, R: Cells>(
    n_lanes: usize,
    tests: u8,
    lane: impl Fn(usize) -> (&'a Steps, R),
) -> [u32; LANES] {
    vectorised(
        #[inline(always)]
        || match tests {
            tests::PLAIN => descend::<{ tests::PLAIN }, R>(n_lanes, lane),
            tests::WITH_GAPS => descend::<{ tests::WITH_GAPS }, R>(n_lanes, lane),
            _ => descend::<{ tests::ANY }, R>(n_lanes, lane),
        },
    )
}

#[inline(always)]
fn descend<'a, const TESTS: u8, R: Cells>(
    n_lanes: usize,
    lane: impl Fn(usize) -> (&'a Steps, R),
) -> [u32; LANES] {
    let mut nodes = [0; LANES];
    // A bit for each lane that may not be at a leaf yet. A list of them would be written at places
    // that depend on the steps, for which some processors hold up all later loads.
    let mut moving: [u64; LANES / 64] = std::array::from_fn(|word| {
        let count = n_lanes.saturating_sub(64 * word) as u32;
        !u64::MAX.unbounded_shl(count)
    });
    while moving.iter().any(|&word| word != 0) {
        for (at, word) in moving.iter_mut().enumerate() {
            let (mut waiting, mut forks) = (*word, 0);
            while waiting != 0 {
                let bit = waiting.trailing_zeros();
                waiting &= waiting - 1;
                let place = (64 * at + bit as usize) % LANES;
                let ((tree, row), node) = (lane(place), nodes[place]);
                let step = tree.all[node as usize];
                let child = tree.child::<TESTS>(step, |column| row.cell(column));
                prefetch(&tree.all, child as usize);
                nodes[place] = select_unpredictable(step.is_fork(), child, node);
                forks |= u64::from(step.is_fork()) << bit;
            }
            *word = forks;
        }
    }
    nodes
}
