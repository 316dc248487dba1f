//! The innermost loop: adding rows to the bins of a few columns.
//!
//! A node's rows lie scattered, so some thousands at a time are copied together. Each pass over the
//! copy then adds to as many columns as the first-level cache holds, in four instructions a cell.

use std::cell::RefCell;

use super::sums::{Rounded, Sums};
use crate::processor::{prefetch, vectorised};
use crate::ranks::CACHE_LINE;

/// The most bytes of a row that are copied at a time.
pub(super) const WINDOW: usize = 64;
/// Room for a column's bins, and a cache line more, so that columns do not compete for cache sets.
pub(super) const STRIDE: usize = 260;
/// The most columns of a pass.
const MOST_LANES: usize = 8;
const ROWS_AT_ONCE: usize = 2048;

pub(super) type Column = [Sums; STRIDE];

thread_local! {
    /// Room for the copy: its cells, and its sums.
    static COPY: RefCell<(Vec<u8>, Vec<Sums>)> =
        RefCell::new((vec![0; ROWS_AT_ONCE * WINDOW], vec![Sums::default(); ROWS_AT_ONCE]));
}

/// The rows of a dense table.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    /// Row by row, and a [`WINDOW`] more.
    pub(super) cells: &'a [u8],
    pub(super) width: usize,
    pub(super) rounded: Rounded<'a>,
}

impl Table<'_> {
    fn copy<const W: usize>(self, rows: &[u32], cells: &mut [[u8; W]], sums: &mut [Sums]) {
        vectorised(
            #[inline(always)]
            move || {
                let Self { cells: all, width, rounded } = self;
                for ((&row, cells), sums) in rows.iter().zip(cells).zip(sums) {
                    let first = row as usize * width;
                    cells.copy_from_slice(&all[first..first + W]);
                    *sums = rounded.of(row);
                }
            },
        );
    }
}

/// Adds the `rows` of `table` to `columns`, whose `places` ascend.
pub(super) fn add(table: Table<'_>, rows: &[u32], mut places: &[u32], mut columns: &mut [Column]) {
    while let Some(&first) = places.first() {
        let count = places.partition_point(|&place| place - first < WINDOW as u32);
        let (own, rest) = places.split_at(count);
        let add_window = match own[count - 1] - first {
            ..8 => add_window::<8>,
            8..16 => add_window::<16>,
            16..32 => add_window::<32>,
            32..48 => add_window::<48>,
            _ => add_window::<WINDOW>,
        };
        let table = Table { cells: &table.cells[first as usize..], ..table };
        COPY.with_borrow_mut(|(cells, sums)| add_window(table, rows, own, columns, (cells, sums)));
        (places, columns) = (rest, &mut columns[count..]);
    }
}

/// `table` begins at the first of the `places`, and they lie within `W` bytes.
fn add_window<const W: usize>(
    table: Table<'_>,
    rows: &[u32],
    places: &[u32],
    columns: &mut [Column],
    (cells, sums): (&mut [u8], &mut [Sums]),
) {
    // A wider copy takes more of the cache, which on many processors holds only eight columns.
    let n_passes = places.len().div_ceil(if W < 32 { MOST_LANES } else { MOST_LANES - 2 });
    let lanes = places.len().div_ceil(n_passes);
    let (cells, _) = cells.as_chunks_mut::<W>();
    let mut parts = rows.chunks(ROWS_AT_ONCE).peekable();
    while let Some(part) = parts.next() {
        let (cells, sums) = (&mut cells[..part.len()], &mut sums[..part.len()]);
        table.copy(part, cells, sums);
        let mut later = parts.peek().copied().unwrap_or_default().chunks(ROWS_AT_ONCE / n_passes);
        for (own, columns) in places.chunks(lanes).zip(columns.chunks_mut(lanes)) {
            let pass = Pass { cells, sums, table, later: later.next().unwrap_or_default() };
            let run = match own.len() {
                1 => Pass::run::<1>,
                2 => Pass::run::<2>,
                3 => Pass::run::<3>,
                4 => Pass::run::<4>,
                5 => Pass::run::<5>,
                6 => Pass::run::<6>,
                7 => Pass::run::<7>,
                _ => Pass::run::<MOST_LANES>,
            };
            run(pass, own, places[0], columns);
        }
    }
}

/// The copy of some rows.
#[derive(Clone, Copy)]
struct Pass<'a, const W: usize> {
    cells: &'a [[u8; W]],
    sums: &'a [Sums],
    table: Table<'a>,
    /// Rows of the next copy, which are fetched meanwhile.
    later: &'a [u32],
}

impl<const W: usize> Pass<'_, W> {
    fn run<const LANES: usize>(self, places: &[u32], first: u32, columns: &mut [Column]) {
        const BLOCK: usize = 16;
        let bins = columns[..LANES].as_flattened_mut();
        let offsets: [usize; LANES] =
            std::array::from_fn(|lane| (places[lane] - first) as usize % W);
        let mut later = self.later.chunks(self.later.len().div_ceil(ROWS_AT_ONCE / BLOCK).max(1));
        vectorised(
            #[inline(always)]
            || {
                let bins = &mut bins[..LANES * STRIDE];
                let offsets = offsets.map(|offset| offset % W);
                for (cells, sums) in self.cells.chunks(BLOCK).zip(self.sums.chunks(BLOCK)) {
                    for &row in later.next().unwrap_or_default() {
                        let first = row as usize * self.table.width;
                        prefetch(self.table.cells, first);
                        // Only shorter rows are aligned.
                        if self.table.width > CACHE_LINE {
                            prefetch(self.table.cells, first + W - 1);
                        }
                        prefetch(self.table.rounded.pairs, row as usize);
                    }
                    for (cells, &sums) in cells.iter().zip(sums) {
                        for (lane, &offset) in offsets.iter().enumerate() {
                            bins[usize::from(cells[offset]) + lane * STRIDE] += sums;
                        }
                    }
                }
            },
        );
    }
}
