//! Many rows through many small trees, without a walk.
//!
//! Each cell of a block of rows becomes one byte, its rank among the thresholds of its column. Each
//! row has a byte for the leaf that it is in so far. A test then moves those rows of its own node that
//! go right to a new leaf, 32 rows to an instruction. All rows meet all tests, which for trees of up to
//! a few hundred leaves is less work than the loads and branches of their paths.

use std::collections::BTreeMap;

use learnable_core::Row;

use super::{Split, Structure, for_each_part};
use crate::columns::Aligned;
use crate::processor::vectorised;

/// The rows of a block.
const ROWS: usize = 256;
/// A byte tells so many leaves apart, or the ranks among one less threshold.
const BYTE: usize = 256;
/// One look-up answers so many tests of levels, with a bit each.
const BITS: usize = 7;
/// The most bytes of all look-up tables.
const MOST_TABLE_BYTES: usize = 1 << 26;

/// A byte for each row of a block. Signed bytes compare in one instruction.
type Plane = [i8; ROWS];

/// Trees that hold a number in each leaf, ready to be summed.
pub struct Sieve {
    numbers: Vec<Numbers>,
    levels: Vec<Levels>,
    trees: Vec<Tree>,
}

/// Some thresholds of a column. They fill two planes: missing cells go right in the first, and left
/// in the second.
struct Numbers {
    column: usize,
    thresholds: Vec<f64>,
}

/// The levels of a column that any test lists, ascending. All others have the next position, and
/// missing cells the one after it.
struct Levels {
    column: usize,
    listed: Vec<u32>,
}

struct Tree {
    /// They fill the planes after those of the numbers.
    tables: Vec<Table>,
    moves: Vec<Move>,
    values: Vec<f64>,
}

/// For each position among some [`Levels`], a bit for each test that sends it right.
struct Table {
    levels: usize,
    bits: Vec<i8>,
    n_tests: usize,
}

/// The rows in leaf `from` whose byte, under `mask`, exceeds `bar` go to the next new leaf.
struct Move {
    plane: u32,
    mask: i8,
    bar: i8,
    from: u8,
}

impl Sieve {
    /// `None` if a tree is too large or has a hyperplane.
    pub fn new<'a>(trees: impl Iterator<Item = &'a Structure> + Clone) -> Option<Self> {
        let (mut thresholds, mut listed) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for tree in trees.clone() {
            (tree.n_leaves() <= BYTE).then_some(())?;
            for fork in tree.forks.iter().flatten() {
                match fork.test {
                    Split::Threshold { column, threshold, slack, .. } => {
                        thresholds.entry(column as usize).or_default().push(threshold + slack);
                    }
                    Split::Levels { column, ref levels, .. } => {
                        listed.entry(column as usize).or_default().extend(levels);
                    }
                    Split::Hyperplane { .. } => return None,
                }
            }
        }
        let mut sieve = Self { numbers: Vec::new(), levels: Vec::new(), trees: Vec::new() };
        for (column, mut all) in thresholds {
            all.sort_unstable_by(f64::total_cmp);
            all.dedup();
            let parts = all.chunks(BYTE - 1);
            sieve.numbers.extend(parts.map(|part| Numbers { column, thresholds: part.into() }));
        }
        for (column, mut listed) in listed {
            listed.sort_unstable();
            listed.dedup();
            sieve.levels.push(Levels { column, listed });
        }
        let mut room = MOST_TABLE_BYTES;
        for tree in trees {
            let tree = sieve.lower(tree);
            room = room.checked_sub(tree.tables.iter().map(|table| table.bits.len()).sum())?;
            sieve.trees.push(tree);
        }
        Some(sieve)
    }

    /// A left child keeps the leaf of its parent.
    fn lower(&self, tree: &Structure) -> Tree {
        let (mut tables, mut moves) = (Vec::new(), Vec::new());
        let mut leaf_of_node = vec![0; tree.forks.len()];
        for (node, fork) in tree.forks.iter().enumerate() {
            let Some(fork) = fork else { continue };
            let (from, left) = (leaf_of_node[node], fork.left as usize);
            let (plane, mask, bar) = match fork.test {
                Split::Threshold { column, threshold, slack, missing_left } => {
                    let (part, rank) = self.rank(column as usize, threshold + slack);
                    (2 * part + usize::from(missing_left), -1, signed(rank))
                }
                Split::Levels { column, ref levels, missing_left } => {
                    let (table, bit) =
                        self.enter(&mut tables, column as usize, levels, missing_left);
                    (2 * self.numbers.len() + table, bit, 0)
                }
                Split::Hyperplane { .. } => unreachable!("those were refused"),
            };
            moves.push(Move { plane: plane as u32, mask, bar, from });
            (leaf_of_node[left], leaf_of_node[left + 1]) = (from, moves.len() as u8);
        }
        let mut values = vec![0.0; tree.n_leaves()];
        for leaf in tree.nodes().filter(|node| node.split().is_none()) {
            values[usize::from(leaf_of_node[leaf.index])] = leaf.value();
        }
        Tree { tables, moves, values }
    }

    /// The [`Numbers`] that have `threshold`, and its rank there.
    fn rank(&self, column: usize, threshold: f64) -> (usize, usize) {
        let is_before = |it: &Numbers| {
            (it.column, it.thresholds[it.thresholds.len() - 1]) < (column, threshold)
        };
        let part = self.numbers.partition_point(is_before);
        (part, self.numbers[part].thresholds.partition_point(|&it| it < threshold))
    }

    /// Gives a test that sends these levels `left` a bit in one of the `tables`.
    fn enter(
        &self,
        tables: &mut Vec<Table>,
        column: usize,
        left: &[u32],
        missing_left: bool,
    ) -> (usize, i8) {
        let levels = self.levels.partition_point(|it| it.column < column);
        let own = &self.levels[levels];
        let has_room = |table: &Table| table.levels == levels && table.n_tests < BITS;
        let at = tables.iter().position(has_room).unwrap_or_else(|| {
            tables.push(Table { levels, bits: vec![i8::MAX; own.listed.len() + 2], n_tests: 0 });
            tables.len() - 1
        });
        let (bit, table) = (1 << tables[at].n_tests, &mut tables[at]);
        let cells =
            left.iter().map(|&level| f64::from(level)).chain(missing_left.then_some(f64::NAN));
        cells.for_each(|cell| table.bits[own.position(cell) as usize] &= !bit);
        table.n_tests += 1;
        (at, bit)
    }

    /// Adds the trees' values to the `scores` of `rows`, which have `n_outputs` each. The trees take
    /// the outputs in turn.
    pub fn add(&self, rows: &Aligned, scores: &mut [f64], n_outputs: usize) {
        for_each_part(scores, n_outputs, ROWS, |part, scores| {
            let rows = Vec::from_iter(part.map(|row| rows.row(row)));
            let mut sums = vec![[0.0; ROWS]; n_outputs];
            let cells = || (0..rows.len()).flat_map(|row| (0..n_outputs).map(move |it| (it, row)));
            cells().zip(&*scores).for_each(|((output, row), &score)| sums[output][row] = score);
            vectorised(
                #[inline(always)]
                || self.add_block(&rows, &mut sums),
            );
            cells().zip(scores).for_each(|((output, row), score)| *score = sums[output][row]);
        });
    }

    #[inline(always)]
    fn add_block(&self, rows: &[Row<'_>], sums: &mut [[f64; ROWS]]) {
        let mut planes = Vec::with_capacity(2 * self.numbers.len() + BYTE / BITS);
        self.numbers.iter().for_each(|numbers| planes.extend(numbers.planes(rows)));
        let positions = Vec::from_iter(self.levels.iter().map(|levels| {
            Vec::from_iter(rows.iter().map(|row| levels.position(row.get(levels.column))))
        }));
        let mut values = [0.0; BYTE];
        for (tree, output) in self.trees.iter().zip((0..sums.len()).cycle()) {
            planes.resize(planes.len().max(2 * self.numbers.len() + tree.tables.len()), [0; ROWS]);
            for (table, plane) in tree.tables.iter().zip(&mut planes[2 * self.numbers.len()..]) {
                for (byte, &position) in plane.iter_mut().zip(&positions[table.levels]) {
                    *byte = table.bits[position as usize];
                }
            }
            let mut leaves = [0u8; ROWS];
            for (&Move { plane, mask, bar, from }, to) in tree.moves.iter().zip(1..=u8::MAX) {
                for (leaf, &byte) in leaves.iter_mut().zip(&planes[plane as usize]) {
                    let moves = (*leaf == from) & (byte & mask > bar);
                    *leaf = (*leaf).max(if moves { to } else { 0 });
                }
            }
            values[..tree.values.len()].copy_from_slice(&tree.values);
            for (sum, &leaf) in sums[output].iter_mut().zip(&leaves) {
                *sum += values[usize::from(leaf)];
            }
        }
    }
}

impl Numbers {
    fn planes(&self, rows: &[Row<'_>]) -> [Plane; 2] {
        let [mut right, mut left] = [[0; ROWS]; 2];
        for ((row, right), left) in rows.iter().zip(&mut right).zip(&mut left) {
            let cell = row.get(self.column);
            *left = signed(self.thresholds.partition_point(|&threshold| threshold < cell));
            *right = if cell.is_nan() { i8::MAX } else { *left };
        }
        [right, left]
    }
}

impl Levels {
    fn position(&self, cell: f64) -> u32 {
        let n_listed = self.listed.len();
        let found = self.listed.binary_search(&(cell as u32)).unwrap_or(n_listed);
        (if cell.is_nan() { n_listed + 1 } else { found }) as u32
    }
}

/// A rank as a byte that compares as it does.
fn signed(rank: usize) -> i8 {
    (rank as u8 ^ 0x80).cast_signed()
}
