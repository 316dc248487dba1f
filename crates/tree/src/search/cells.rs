//! A node's cells in one column, without those that hold the column's common code.
//!
//! A first pass only marks the cells to keep, a bit for each. It has no branch that depends on a
//! cell, so its cache misses overlap. A second pass lists the marked cells.

use std::ops::Range;

use crate::processor::vectorised;
use crate::ranks::{ByRow, CACHE_LINE, Cell, Code, Ranked, with_codes};
use crate::task::Item;

/// The most columns whose cells are listed at once.
pub(super) const COLUMNS_AT_ONCE: usize = 32;
/// The rows of one mask.
const CHUNK: usize = 64;
/// The masks of a column that are made before any is used.
const MASKS_AT_ONCE: usize = 32;
/// A shorter column is likely to be in cache, and a longer one would not stay there.
const WARMED_BYTES: Range<usize> = 1 << 14..1 << 19;
/// More bits than this in a digit would scatter a pass of the sort beyond the cache.
const MOST_DIGIT_BITS: u32 = 11;
/// Fewer cells than this are sorted by comparing all pairs.
const LEAST_RADIX_CELLS: usize = 48;

/// Sets `cells` to those of `items` in `column`.
pub(super) fn read_column<T>(column: &Ranked, items: &[Item<T>], cells: &mut Vec<Cell>) {
    cells.clear();
    with_codes!(&column.codes, codes => {
        let codes = &codes[..];
        warm(codes, items.len());
        let code = |item: &Item<T>| codes[item.row as usize];
        let Some(skipped) = column.skipped() else { return list_all(cells, items, 0, code) };
        let mut masks = [0; MASKS_AT_ONCE];
        for (part, items) in items.chunks(MASKS_AT_ONCE * CHUNK).enumerate() {
            for (mask, items) in masks.iter_mut().zip(items.chunks(CHUNK)) {
                *mask = mark(items, skipped, code);
            }
            for (chunk, (&mask, items)) in masks.iter().zip(items.chunks(CHUNK)).enumerate() {
                list_marked(cells, items, (part * MASKS_AT_ONCE + chunk) * CHUNK, mask, code);
            }
        }
    });
}

/// Where each row of the sample is among one node's items.
#[derive(Default)]
pub(super) struct Positions(Vec<u32>);

impl Positions {
    const ABSENT: u32 = u32::MAX;

    pub(super) fn enter<T>(&mut self, items: &[Item<T>], n_rows: usize) {
        self.0.resize(n_rows, Self::ABSENT);
        items.iter().zip(0..).for_each(|(item, at)| self.0[item.row as usize] = at);
    }

    pub(super) fn leave<T>(&mut self, items: &[Item<T>]) {
        items.iter().for_each(|item| self.0[item.row as usize] = Self::ABSENT);
    }

    /// Sets `cells` to the node's among the column's uncommon cells, without reading the column.
    pub(super) fn pick(&self, column: &Ranked, cells: &mut Vec<Cell>) {
        let (all, positions) = (column.uncommon(), &self.0[..]);
        cells.resize(all.len(), Cell::default());
        let (picked, mut len) = (&mut cells[..], 0);
        for cell in all {
            let at = positions[cell.at()];
            picked[len] = Cell::new(cell.code() as u32, at as usize);
            len += usize::from(at != Self::ABSENT);
        }
        cells.truncate(len);
    }
}

/// Sets each of `lists` to the cells of `items` in one of the `drawn` among the `columns`.
pub(super) fn read_rows<T>(
    table: &ByRow,
    (columns, drawn): (&[Ranked], &[u32]),
    items: &[Item<T>],
    lists: &mut [Vec<Cell>; COLUMNS_AT_ONCE],
) {
    let skipped: [_; COLUMNS_AT_ONCE] =
        std::array::from_fn(|at| columns[*drawn.get(at)? as usize].skipped());
    lists[..drawn.len()].iter_mut().for_each(Vec::clear);
    let (mut starts, mut masks) = ([0; CHUNK], [None; COLUMNS_AT_ONCE]);
    with_codes!(&table.codes, codes => {
        for (items, first) in items.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            let starts = &mut starts[..items.len()];
            starts.iter_mut().zip(items).for_each(|(s, item)| *s = item.row as usize * table.width);
            let reader = |column: u32| {
                let codes = &codes[column as usize..];
                move |&start: &usize| codes[start]
            };
            for ((mask, skipped), &column) in masks.iter_mut().zip(&skipped).zip(drawn) {
                *mask = skipped.map(|skipped| mark(starts, skipped, reader(column)));
            }
            for ((cells, mask), &column) in lists.iter_mut().zip(&masks).zip(drawn) {
                match *mask {
                    Some(mask) => list_marked(cells, starts, first, mask, reader(column)),
                    None => list_all(cells, starts, first, reader(column)),
                }
            }
        }
    });
}

/// Brings a column into cache, if it fits there and `n_items` would meet most of its lines. A loop
/// that does nothing else waits for many more lines at once than one that works on them.
pub(super) fn warm<C: Code>(codes: &[C], n_items: usize) {
    if WARMED_BYTES.contains(&size_of_val(codes)) && n_items * CACHE_LINE >= size_of_val(codes) {
        let one_of_each_line = codes.iter().step_by(CACHE_LINE / size_of::<C>());
        std::hint::black_box(one_of_each_line.fold(0, |all, &code| all | code.into()));
    }
}

/// A bit for each of up to [`CHUNK`] `rows` whose code is not `skipped`.
#[inline(always)]
fn mark<R, C: Code>(rows: &[R], skipped: u32, code: impl Fn(&R) -> C) -> u64 {
    let push = |bits: u64, row: &R| 2 * bits + u64::from(code(row).into() != skipped);
    let (eights, rest) = rows.as_chunks::<8>();
    let highest = rest.iter().rfold(0, push);
    eights.iter().rfold(highest, |bits, rows| rows.iter().rfold(bits, push))
}

/// `rows` have the positions from `first` on.
#[inline(always)]
fn list_marked<R, C: Code>(
    cells: &mut Vec<Cell>,
    rows: &[R],
    first: usize,
    mut mask: u64,
    code: impl Fn(&R) -> C,
) {
    while mask != 0 {
        let at = mask.trailing_zeros() as usize;
        cells.push(Cell::new(code(&rows[at]).into(), first + at));
        mask &= mask - 1;
    }
}

#[inline(always)]
fn list_all<R, C: Code>(cells: &mut Vec<Cell>, rows: &[R], first: usize, code: impl Fn(&R) -> C) {
    cells.extend(rows.iter().enumerate().map(|(at, row)| Cell::new(code(row).into(), first + at)));
}

/// A radix sort, lowest digit first.
#[derive(Default)]
pub(super) struct Sorter {
    spaces: [Vec<Cell>; 2],
    starts: Vec<u32>,
}

impl Sorter {
    /// `cells` by code, and then in the order of their items.
    pub(super) fn sorted(&mut self, cells: &[Cell], n_codes: usize) -> &[Cell] {
        let [mut from, mut to] = self.spaces.each_mut().map(|space| {
            space.resize(space.len().max(cells.len()), Cell::default());
            &mut space[..cells.len()]
        });
        if cells.len() < LEAST_RADIX_CELLS {
            place_by_rank(cells, from);
            return from;
        }
        from.copy_from_slice(cells);
        let bits = n_codes.ilog2() + 1;
        let n_passes = bits.div_ceil((cells.len().ilog2() + 2).min(MOST_DIGIT_BITS));
        let digit_bits = bits.div_ceil(n_passes);
        for pass in 0..n_passes {
            let digit = |cell: &Cell| cell.code() >> (pass * digit_bits) & ((1 << digit_bits) - 1);
            self.starts.clear();
            self.starts.resize(1 << digit_bits, 0);
            let starts = &mut self.starts[..];
            from.iter().for_each(|cell| starts[digit(cell)] += 1);
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for cell in &*from {
                let start = &mut starts[digit(cell)];
                to[*start as usize] = *cell;
                *start += 1;
            }
            std::mem::swap(&mut from, &mut to);
        }
        from
    }
}

/// Sorts a few distinct `cells` by counting those below each, which needs no branch.
fn place_by_rank(cells: &[Cell], sorted: &mut [Cell]) {
    let mut all = [i64::MAX; LEAST_RADIX_CELLS];
    all.iter_mut().zip(cells).for_each(|(key, cell)| *key = cell.key());
    let eights = &all.as_chunks::<8>().0[..cells.len().div_ceil(8)];
    vectorised(
        #[inline(always)]
        || {
            for (own, cells) in eights.iter().zip(cells.chunks(8)) {
                let mut ranks = [0; 8];
                for other in &all[..sorted.len()] {
                    ranks
                        .iter_mut()
                        .zip(own)
                        .for_each(|(rank, own)| *rank += usize::from(other < own));
                }
                cells
                    .iter()
                    .zip(std::hint::black_box(ranks))
                    .for_each(|(&cell, rank)| sorted[rank] = cell);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_radix_sort_agrees_with_comparison() {
        let mut sorter = Sorter::default();
        for (len, n_codes) in [(0, 2), (47, 900), (48, 2), (300, 1 << 12), (5000, 1 << 31)] {
            let cell = |at: usize| Cell::new((at as u32).wrapping_mul(2_654_435_761) % n_codes, at);
            let mut cells: Vec<_> = (0..len).map(cell).collect();
            let sorted = sorter.sorted(&cells, n_codes as usize);
            cells.sort();
            assert_eq!(sorted, cells);
        }
    }
}
