//! Many rows on their way down a tree, or one row on its way down many.
//!
//! One walk is a chain of loads and of branches that cannot be predicted. So many walks, the *lanes*,
//! take one step at a time, without a branch, and the processor overlaps their steps. Checks of each
//! step's two indices would take a third of the time, so they are checked once, before.

#![allow(unsafe_code)]

use std::sync::Arc;

use learnable_core::Row;

use crate::processor::{prefetch_near, vectorised};
use crate::structure::{Steps, tests};

/// The most walks at a time.
pub(crate) const LANES: usize = 256;

/// The lanes that have their bits in one word.
const WORD: usize = u64::BITS as usize;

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

/// What a lane stands for.
struct Walk<'a, R> {
    tree: &'a Steps,
    row: R,
    /// No node is beyond this. It keeps a root that is a leaf from going on to node 1.
    last: u32,
}

/// The index of the leaf of `tree` that each of up to [`LANES`] rows reaches.
///
/// # Panics
/// If a row is too short.
#[inline(never)]
pub(super) fn of_rows<R: Cells>(tree: &Steps, rows: &[R], has_gaps: bool) -> [u32; LANES] {
    assert!(rows.iter().all(|row| row.width() >= tree.width()), "a row is too short");
    let tests = tests_for(tree.has_levels() || tree.is_oblique(), has_gaps);
    // SAFETY: the rows are wide enough, and a lone root has no depth.
    unsafe { leaves(rows, tests, tree.depth(), move |&row| Walk { tree, row, last: u32::MAX }) }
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
    let tests = tests_for(has_others, has_gaps);
    // SAFETY: the row is wide enough, and a lone root is its tree's last node.
    unsafe {
        leaves(trees, tests, depth, move |tree| Walk {
            tree,
            row,
            last: tree.all().len() as u32 - 1,
        })
    }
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
/// `walk` always gives a lane the same tree, and a row of at least that tree's width. For a lone root,
/// `last` or `depth` is 0. `tests` allows for all that the trees have.
#[inline(always)]
unsafe fn leaves<'a, L, R: Cells>(
    lanes: &'a [L],
    tests: u8,
    depth: usize,
    walk: impl Fn(&'a L) -> Walk<'a, R>,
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
    depth: usize,
    walk: impl Fn(&'a L) -> Walk<'a, R>,
) -> [u32; LANES] {
    let child = {
        #[inline(always)]
        move |lane: &'a L, node: u32| {
            let Walk { tree, row, last } = walk(lane);
            // SAFETY: the node is the root of this tree or a child in it, and `Steps` has all those. No
            // step reads a column beyond the tree's width.
            let (step, cell) = unsafe {
                let step = *tree.all().get_unchecked(node as usize);
                (step, row.cell_unchecked(step.column()))
            };
            let child = tree.child::<TESTS>(step, cell, move |column| row.cell(column));
            prefetch_near(tree.all(), child as usize);
            child.min(last)
        }
    };

    let (mut nodes, mut children) = ([0; LANES], [0; LANES]);
    // A bit for each lane that may not be at a leaf yet. A list of them would be written at places that
    // depend on the steps, for which some processors hold up all later loads.
    let mut moving = [0_u64; LANES / WORD];
    let (mut n_moving, most) = (lanes.len(), lanes.len() * if R::IS_SPARSE { 8 } else { 5 } / 8);
    for _ in 0..depth {
        // While most lanes move, it is quickest to ask all.
        if n_moving >= most {
            for ((lane, &node), to) in lanes.iter().zip(&nodes).zip(&mut children) {
                *to = child(lane, node);
            }
        } else {
            for (at, mut word) in moving.into_iter().enumerate() {
                while word != 0 {
                    let place = (WORD * at + word.trailing_zeros() as usize) % LANES;
                    children[place] = child(&lanes[place], nodes[place]);
                    word &= word - 1;
                }
            }
        }
        n_moving = 0;
        let words = nodes.as_chunks_mut().0.iter_mut().zip(children.as_chunks().0);
        for ((nodes, children), word) in words.zip(&mut moving).take(lanes.len().div_ceil(WORD)) {
            *word = move_on(nodes, children);
            n_moving += word.count_ones() as usize;
        }
        if n_moving == 0 {
            break;
        }
    }
    nodes
}

/// Moves those `nodes` that come before their `children`, as only forks do, and gives a bit for each.
/// In vectors this costs a fraction of what it would in each step.
#[inline(always)]
fn move_on(nodes: &mut [u32; WORD], children: &[u32; WORD]) -> u64 {
    // Bits in words as wide as the nodes stay in their lanes of a vector.
    let mut halves = [0_u32; 2];
    for (half, bits) in halves.iter_mut().enumerate() {
        for bit in 0..32 {
            let (node, child) = (&mut nodes[32 * half + bit], children[32 * half + bit]);
            *bits |= u32::from(child > *node) << bit;
            *node = child.max(*node);
        }
    }
    u64::from(halves[0]) | u64::from(halves[1]) << 32
}
