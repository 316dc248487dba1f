//! Small trees, without a walk.
//!
//! Each number of a row becomes one byte, its rank among the thresholds of its column, and each level
//! becomes a bit for each test of its column. A row has a byte for the leaf of a tree that it is in so
//! far. The tests come parents first, and each moves the row to a new leaf if it is in the test's own and
//! goes right. So a row meets all tests, but up to 64 at a time: those of a [`block`] of rows in one tree,
//! or those of one [`row`] in a group of trees. For trees of up to a few hundred leaves, that is less
//! work than the loads of their paths.

mod block;
mod build;
mod row;

use std::fmt;

pub(super) use block::Planes;

use super::vectors::{Search, Vectors};

/// A byte tells so many leaves apart, or the ranks among one less threshold.
const BYTE: usize = 256;
/// The trees of a group.
const GROUP: usize = 64;
/// A byte answers so many tests of levels, and stays positive.
const BITS: usize = 7;

/// Trees that hold a number in each leaf, ready to be summed.
#[derive(Clone)]
pub(super) struct Sieve {
    vectors: Vectors,
    numbers: Vec<Numbers>,
    levels: Vec<Levels>,
    groups: Vec<Group>,
    /// Whether there are vectors, and a row's bytes are few enough for those to pick from. Only then do
    /// the groups have stages.
    takes_a_row: bool,
    /// Those of each tree's leaves, and then [`BYTE`] that are spare.
    values: Vec<f64>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line<T>(T);

/// A byte for each tree of a group.
type Across = Line<[i8; GROUP]>;

/// Up to 255 thresholds of a column.
#[derive(Clone)]
struct Numbers {
    column: usize,
    /// The last of each run.
    ends: Line<[f64; 16]>,
    /// Ascending, and filled up with one or more that are infinite.
    runs: Vec<Line<[f64; 16]>>,
}

/// The levels of a column. Those below `n_named` have their code as their position. Next come all that no
/// test lists, then gaps, and then the `respelt` ones.
#[derive(Clone)]
struct Levels {
    column: usize,
    n_named: u32,
    respelt: Vec<u32>,
}

#[derive(Clone, Default)]
struct Group {
    /// Those of each tree.
    moves: Vec<Vec<Move>>,
    /// Where its values start.
    first_values: Vec<u32>,
    /// The moves of all trees side by side. The two groups of a pair have as many.
    stages: Vec<Stage>,
    /// One for each stage, if any tree tests levels.
    masks: Vec<Across>,
    /// Each answers up to [`BITS`] tests of levels for each tree. It is the union of its tables,
    /// which are one or more.
    answers: Vec<Vec<Table>>,
}

/// For each position among some [`Levels`], the bits of the tests that send it left.
#[derive(Clone)]
struct Table {
    levels: usize,
    bits: Vec<Across>,
}

/// A row in the leaf `from` stays there if its byte, under `mask`, exceeds `bar`. Else it goes to the
/// next new leaf.
#[derive(Clone, Copy)]
struct Move {
    /// Which byte: twice the place of some [`Numbers`], plus 1 if gaps go left. After all those, each of
    /// the group's answers has a byte for each tree.
    plane: u32,
    mask: i8,
    bar: i8,
    from: i8,
}

/// One [`Move`] of each tree of a group.
#[derive(Clone, Copy)]
struct Stage {
    /// The place of some [`Numbers`], with the sign set if gaps go left. The answers come after those,
    /// from a multiple of 8 on.
    source: Across,
    bar: Across,
    from: Across,
}

impl Numbers {
    /// The byte of a `cell` where gaps go right, and where they go left. It falls as the cell grows.
    #[inline(always)]
    fn bytes<S: Search>(&self, cell: f64) -> [i8; 2] {
        let run = S::count_below(&self.ends.0, cell);
        let byte = falling(16 * run + S::count_below(&self.runs[run].0, cell));
        [if cell.is_nan() { i8::MIN } else { byte }, byte]
    }
}

impl Table {
    #[inline(always)]
    fn add_to(&self, answer: &mut [i8; GROUP], position: usize) {
        let bits = self.bits[position].0;
        answer.iter_mut().zip(bits).for_each(|(all, bits)| *all |= bits);
    }
}

impl Levels {
    #[inline(always)]
    fn position(&self, cell: f64) -> usize {
        if cell.is_nan() { self.n_named as usize + 1 } else { self.position_of(cell as u32) }
    }

    #[inline(always)]
    fn position_of(&self, code: u32) -> usize {
        if code < self.n_named {
            return code as usize;
        }
        self.n_named as usize + self.respelt.binary_search(&code).map_or(0, |at| at + 2)
    }

    fn n_positions(&self) -> usize {
        self.n_named as usize + 2 + self.respelt.len()
    }
}

/// A rank from 0 to 255 as a byte from 127 down.
#[inline(always)]
fn falling(rank: usize) -> i8 {
    (rank as u8 ^ 0x7f).cast_signed()
}

impl fmt::Debug for Sieve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sieve").field("vectors", &self.vectors).finish_non_exhaustive()
    }
}
