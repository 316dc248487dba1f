//! A block of rows through one tree after another.

use super::row::Single;
use super::{BYTE, GROUP, Group, Line, Move, Sieve, Table};
use crate::grove::vectors::{Bytes, Job, Plain, Search};
use crate::grove::walk::{Cells, LANES as ROWS};

/// A byte for each row of a block.
type Plane = Line<[i8; ROWS]>;

/// Working memory for a block, or for a single row.
#[derive(Default)]
pub(crate) struct Planes {
    /// Two for each of the sieve's numbers. Then each answer of a group has one for each tree.
    bytes: Vec<Plane>,
    /// For each of its levels.
    positions: Vec<[u32; ROWS]>,
    /// For each output.
    sums: Vec<Line<[f64; ROWS]>>,
    pub(super) single: Option<Box<Single>>,
}

impl Sieve {
    /// Adds the trees' values to the `sums` of up to [`ROWS`] rows. The trees take the outputs in turn.
    pub(crate) fn add_block<R: Cells>(&self, rows: &[R], sums: &mut [f64], planes: &mut Planes) {
        let n_outputs = sums.len() / rows.len();
        let n_answers = self.groups.iter().map(|group| group.answers.len()).max().unwrap_or(0);
        planes.bytes.resize(2 * self.numbers.len() + GROUP * n_answers, Line([0; ROWS]));
        planes.positions.resize(self.levels.len(), [0; ROWS]);
        planes.sums.resize(n_outputs, Line([0.0; ROWS]));
        for (output, own) in planes.sums.iter_mut().enumerate() {
            let given = sums.chunks_exact(n_outputs);
            own.0.iter_mut().zip(given).for_each(|(own, given)| *own = given[output]);
        }
        self.vectors.run(Read { sieve: self, rows, planes });
        self.vectors.run(Sift { sieve: self, planes });
        for (output, own) in planes.sums.iter().enumerate() {
            let given = sums.chunks_exact_mut(n_outputs);
            given.zip(&own.0).for_each(|(given, own)| given[output] = *own);
        }
    }
}

/// Turns the cells into bytes and positions.
struct Read<'a, R> {
    sieve: &'a Sieve,
    rows: &'a [R],
    planes: &'a mut Planes,
}

impl<R: Cells> Job for Read<'_, R> {
    #[inline(always)]
    fn run<B: Bytes>(self) {
        self.read::<B>();
    }

    fn run_plainly(self) {
        self.read::<Plain>();
    }
}

impl<R: Cells> Read<'_, R> {
    #[inline(always)]
    fn read<S: Search>(self) {
        let Self { sieve, rows, planes } = self;
        let mut cells = [0.0; ROWS];
        for (numbers, [right, left]) in sieve.numbers.iter().zip(planes.bytes.as_chunks_mut().0) {
            cells.iter_mut().zip(rows).for_each(|(cell, row)| *cell = row.cell(numbers.column));
            for (left, &cell) in left.0.iter_mut().zip(&cells) {
                *left = numbers.bytes::<S>(cell)[1];
            }
            for ((right, &left), cell) in right.0.iter_mut().zip(&left.0).zip(&cells) {
                *right = if cell.is_nan() { i8::MIN } else { left };
            }
        }
        for (levels, positions) in sieve.levels.iter().zip(&mut planes.positions) {
            for (position, row) in positions.iter_mut().zip(rows) {
                *position = levels.position(row.cell(levels.column)) as u32;
            }
        }
    }
}

/// Sends them through the trees.
struct Sift<'a> {
    sieve: &'a Sieve,
    planes: &'a mut Planes,
}

impl Job for Sift<'_> {
    #[inline(always)]
    fn run<B: Bytes>(self) {
        self.sift::<B>();
    }

    fn run_plainly(self) {
        self.sift::<Plain>();
    }
}

impl Sift<'_> {
    #[inline(always)]
    fn sift<L: Loops>(self) {
        let Self { sieve, planes: Planes { bytes, positions, sums, .. } } = self;
        let (n_numbers, mut turns) = (2 * sieve.numbers.len(), (0..sums.len()).cycle());
        for Group { moves, first_values, answers, .. } in &sieve.groups {
            for (tables, planes) in answers.iter().zip(bytes[n_numbers..].as_chunks_mut().0) {
                L::look_up(tables, positions, planes);
            }
            for ((lane, moves), turn) in moves.iter().enumerate().zip(&mut turns) {
                let leaves = match answers.is_empty() {
                    true => L::leaves::<false>(moves, bytes),
                    false => L::leaves::<true>(moves, bytes),
                };
                let values = &sieve.values[first_values[lane] as usize..][..BYTE];
                let sums = sums[turn].0.as_chunks_mut::<4>().0;
                for (sums, leaves) in sums.iter_mut().zip(leaves.0.as_chunks::<4>().0) {
                    let values = leaves.map(|leaf| values[usize::from(leaf.cast_unsigned())]);
                    *sums = std::array::from_fn(|at| sums[at] + values[at]);
                }
            }
        }
    }
}

/// Where a block's time goes.
trait Loops {
    /// Fills the plane of each tree with its byte of the answer that has these `tables`.
    fn look_up(tables: &[Table], positions: &[[u32; ROWS]], planes: &mut [Plane; GROUP]);

    /// Each row's leaf in one tree. Only tests of levels need `MASKS`.
    fn leaves<const MASKS: bool>(moves: &[Move], planes: &[Plane]) -> Plane;
}

impl Loops for Plain {
    fn look_up(tables: &[Table], positions: &[[u32; ROWS]], planes: &mut [Plane; GROUP]) {
        let mut answers = [[0; GROUP]; ROWS];
        for table in tables {
            for (answer, &position) in answers.iter_mut().zip(&positions[table.levels]) {
                table.add_to(answer, position as usize);
            }
        }
        for (tree, plane) in planes.iter_mut().enumerate() {
            plane.0.iter_mut().zip(&answers).for_each(|(byte, answer)| *byte = answer[tree]);
        }
    }

    fn leaves<const MASKS: bool>(moves: &[Move], planes: &[Plane]) -> Plane {
        let mut leaves = [0_u8; ROWS];
        for (&Move { plane, mask, bar, from }, to) in moves.iter().zip(1..=u8::MAX) {
            for (leaf, &byte) in leaves.iter_mut().zip(&planes[plane as usize].0) {
                let moves = (*leaf == from.cast_unsigned()) & (byte & mask <= bar);
                *leaf = (*leaf).max(if moves { to } else { 0 });
            }
        }
        Line(leaves.map(u8::cast_signed))
    }
}

impl<B: Bytes> Loops for B {
    #[inline(always)]
    fn leaves<const MASKS: bool>(moves: &[Move], planes: &[Plane]) -> Plane {
        let (mut leaves, mut to) = ([B::splat(0); ROWS / 32], 0_i8);
        let leaves = &mut leaves[..ROWS / B::N];
        for &Move { plane, mask, bar, from } in moves {
            to = to.wrapping_add(1);
            let (mask, bar, from, to) =
                (B::splat(mask), B::splat(bar), B::splat(from), B::splat(to));
            let bytes = &planes[plane as usize].0;
            for (at, leaves) in leaves.iter_mut().enumerate() {
                let bytes = B::load(&bytes[at * B::N..]);
                *leaves = leaves.moved(from, to, if MASKS { bytes.and(mask) } else { bytes }, bar);
            }
        }
        let mut all = Line([0; ROWS]);
        for (at, leaves) in leaves.iter().enumerate() {
            leaves.store(&mut all.0[at * B::N..]);
        }
        all
    }

    /// The tables have a row's bytes side by side, so squares of 16 rows and 16 trees are transposed.
    #[inline(always)]
    fn look_up(tables: &[Table], positions: &[[u32; ROWS]], planes: &mut [Plane; GROUP]) {
        for first_row in (0..ROWS).step_by(16) {
            for first_tree in (0..GROUP).step_by(B::N) {
                let mut square = [B::splat(0); 16];
                for table in tables {
                    let positions = &positions[table.levels][first_row..][..16];
                    for (bytes, &position) in square.iter_mut().zip(positions) {
                        *bytes = bytes.or(B::load(&table.bits[position as usize].0[first_tree..]));
                    }
                }
                let (square, mut bytes) =
                    (shuffled(shuffled(shuffled(shuffled(square)))), [0; GROUP]);
                for (tree, rows) in (first_tree..).zip(square) {
                    rows.store(&mut bytes);
                    for at in (0..B::N).step_by(16) {
                        planes[tree + at].0[first_row..][..16].copy_from_slice(&bytes[at..][..16]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn shuffled<B: Bytes>(square: [B; 16]) -> [B; 16] {
    let mut new = square;
    for (at, pair) in new.as_chunks_mut().0.iter_mut().enumerate() {
        *pair = square[at].interleave(square[at + 8]);
    }
    new
}
