//! Many rows on their way down a tree, or one row on its way down many.
//!
//! One walk is a chain of loads and of branches that cannot be predicted. So many walks, the *lanes*,
//! take one step at a time, without a branch, and the processor overlaps their steps. Checks of each
//! step's two indices would take a third of the time, so they are checked once, before.

#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::sync::Arc;

use learnable_core::Row;

use crate::processor::{prefetch_near, vectorised};
use crate::structure::{Steps, tests};

/// The most walks at a time.
pub(crate) const LANES: usize = 256;

/// The cells of a row, by column.
pub(crate) trait Cells: Copy {
    /// Whether a cell has to be searched for.
    const IS_SPARSE: bool;

    fn width(self) -> usize;

    fn cell(self, column: usize) -> f64;

    /// # Safety
    /// `column` is less than the width.
    unsafe fn cell_unchecked(self, column: usize) -> f64;
}

impl<T: Copy + Into<f64>> Cells for &[T] {
    const IS_SPARSE: bool = false;

    #[inline(always)]
    fn width(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn cell(self, column: usize) -> f64 {
        self[column].into()
    }

    #[inline(always)]
    unsafe fn cell_unchecked(self, column: usize) -> f64 {
        // SAFETY: the caller vouches for it.
        unsafe { *self.get_unchecked(column) }.into()
    }
}

impl Cells for Row<'_> {
    const IS_SPARSE: bool = true;

    fn width(self) -> usize {
        usize::MAX
    }

    #[inline(always)]
    fn cell(self, column: usize) -> f64 {
        self.get(column)
    }

    #[inline(always)]
    unsafe fn cell_unchecked(self, column: usize) -> f64 {
        self.get(column)
    }
}

/// The index of the leaf of `tree` that each of up to [`LANES`] rows reaches.
///
/// # Panics
/// If a row is too short.
#[inline(never)]
pub(super) fn of_rows<R: Cells>(tree: &Steps, rows: &[R], has_gaps: bool) -> [u32; LANES] {
    assert!(rows.iter().all(|row| row.width() >= tree.width()), "a row is too short");
    let tests = tests_for(tree.has_levels() || tree.is_oblique(), has_gaps);
    // SAFETY: the rows are wide enough.
    unsafe { leaves(rows, tests, tree.depth(), move |&row| (tree, row)) }
}

/// The index of the leaf that `row` reaches in each of up to [`LANES`] trees.
///
/// # Panics
/// If it is too short.
#[inline(never)]
pub(super) fn of_trees<R: Cells>(trees: &[Arc<Steps>], row: R, has_gaps: bool) -> [u32; LANES] {
    let (mut has_others, mut depth) = (false, 0);
    for tree in trees {
        assert!(row.width() >= tree.width(), "a row is too short");
        has_others |= tree.has_levels() | tree.is_oblique();
        depth = depth.max(tree.depth());
    }
    // SAFETY: the row is wide enough.
    unsafe { leaves(trees, tests_for(has_others, has_gaps), depth, move |tree| (&**tree, row)) }
}

fn tests_for(has_others: bool, has_gaps: bool) -> u8 {
    match (has_others, has_gaps) {
        (true, _) => tests::ANY,
        (false, true) => tests::WITH_GAPS,
        (false, false) => tests::PLAIN,
    }
}

/// No tree is deeper than `depth`.
///
/// # Safety
/// `walk` always gives a lane the same tree, and a row of at least that tree's width. `tests` allows for
/// all that the trees have.
#[inline(always)]
unsafe fn leaves<'a, L, R: Cells>(
    lanes: &'a [L],
    tests: u8,
    depth: usize,
    walk: impl Fn(&'a L) -> (&'a Steps, R),
) -> [u32; LANES] {
    vectorised(
        #[inline(always)]
        // SAFETY: the caller vouches for it.
        move || unsafe {
            match tests {
                tests::PLAIN => descend::<{ tests::PLAIN }, L, R>(lanes, depth, walk),
                tests::WITH_GAPS => descend::<{ tests::WITH_GAPS }, L, R>(lanes, depth, walk),
                _ => descend::<{ tests::ANY }, L, R>(lanes, depth, walk),
            }
        },
    )
}

/// # Safety
/// As for [`leaves`].
#[inline(always)]
unsafe fn descend<'a, const TESTS: u8, L, R: Cells>(
    lanes: &'a [L],
    mut depth: usize,
    walk: impl Fn(&'a L) -> (&'a Steps, R),
) -> [u32; LANES] {
    let mut nodes = [0; LANES];
    // Moves a lane's node on, unless it is a leaf, and tells whether it did.
    let advance = {
        #[inline(always)]
        move |lane: &'a L, node: &mut u32| {
            let (tree, row) = walk(lane);
            // SAFETY: the node is the root of this tree or a child in it, and `Steps` has all those. No
            // step reads a column beyond the tree's width.
            let (step, cell) = unsafe {
                let step = *tree.all().get_unchecked(*node as usize);
                (step, row.cell_unchecked(step.column()))
            };
            let child = tree.child::<TESTS>(step, cell, move |column| row.cell(column));
            *node = select_unpredictable(step.is_fork(), child, *node);
            prefetch_near(tree.all(), *node as usize);
            step.is_fork()
        }
    };

    // While most lanes move, it is quickest to ask all.
    let (mut n_moved, least) = (lanes.len(), lanes.len() * if R::IS_SPARSE { 8 } else { 5 } / 8);
    while depth > 0 && n_moved >= least.max(1) {
        (n_moved, depth) = (0, depth - 1);
        for (lane, node) in lanes.iter().zip(&mut nodes) {
            n_moved += usize::from(advance(lane, node));
        }
    }

    // A bit for each lane that may not be at a leaf yet. A list of them would be written at places that
    // depend on the steps, for which some processors hold up all later loads.
    let mut moving: [u64; LANES / 64] = std::array::from_fn(|word| {
        !u64::MAX.unbounded_shl(lanes.len().saturating_sub(64 * word) as u32)
    });
    while depth > 0 && moving.iter().any(|&word| word != 0) {
        depth -= 1;
        for (at, word) in moving.iter_mut().enumerate() {
            let (mut waiting, mut moved) = (*word, 0);
            while waiting != 0 {
                let bit = waiting.trailing_zeros();
                let place = (64 * at + bit as usize) % LANES;
                moved |= u64::from(advance(&lanes[place], &mut nodes[place])) << bit;
                waiting &= waiting - 1;
            }
            *word = moved;
        }
    }
    nodes
}
