//! The innermost loop: adding rows to the bins of a few columns.

use super::sums::Sums;
use crate::processor::prefetch;

/// The columns of one pass lie within so many bytes of a row.
pub(super) const WINDOW: usize = 64;
/// The bins of so many columns fit the first-level cache.
const MOST_LANES: usize = 8;
/// Room for a column's bins, and a cache line more, so that columns do not compete for cache sets.
pub(super) const STRIDE: usize = 260;
/// How many rows ahead the processor is told to fetch.
const AHEAD: usize = 24;

pub(super) type Column = [Sums; STRIDE];

/// Some rows of a dense table.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    /// Row by row, and a [`WINDOW`] more.
    pub(super) cells: &'a [u8],
    pub(super) width: usize,
    /// Of every row in `cells`.
    pub(super) sums: &'a [Sums],
    pub(super) listed: &'a [u32],
}

/// Adds `rows` to `columns`, whose `places` ascend.
pub(super) fn add(rows: Rows<'_>, mut places: &[u32], mut columns: &mut [Column]) {
    let lanes = places.len().div_ceil(places.len().div_ceil(MOST_LANES).max(1));
    while let Some(&first) = places.first() {
        let near = places.iter().take(lanes).take_while(|&&place| place - first < WINDOW as u32);
        let (own, rest) = places.split_at(near.count());
        let pass = match own.len() {
            1 => pass::<1>,
            2 => pass::<2>,
            3 => pass::<3>,
            4 => pass::<4>,
            5 => pass::<5>,
            6 => pass::<6>,
            7 => pass::<7>,
            _ => pass::<MOST_LANES>,
        };
        pass(Rows { cells: &rows.cells[first as usize..], ..rows }, own, columns);
        (places, columns) = (rest, &mut columns[own.len()..]);
    }
}

fn pass<const LANES: usize>(rows: Rows<'_>, places: &[u32], columns: &mut [Column]) {
    let columns = columns.first_chunk_mut::<LANES>().expect("each place has a column");
    let offsets: [usize; LANES] = std::array::from_fn(|lane| (places[lane] - places[0]) as usize);
    // Constant offsets need no registers.
    if offsets[LANES - 1] == LANES - 1 {
        add_each(rows, columns, |lane| lane);
    } else {
        add_each(rows, columns, move |lane| offsets[lane] % WINDOW);
    }
}

#[inline(never)]
fn add_each<const LANES: usize>(
    rows: Rows<'_>,
    columns: &mut [Column; LANES],
    offset: impl Fn(usize) -> usize + Copy,
) {
    let later = rows.listed.get(AHEAD..).unwrap_or_default();
    for (&row, &later) in rows.listed.iter().zip(later) {
        prefetch(rows.cells, (later as usize).wrapping_mul(rows.width));
        prefetch(rows.sums, later as usize);
        add_one(rows, row as usize, columns, offset);
    }
    for &row in &rows.listed[later.len()..] {
        add_one(rows, row as usize, columns, offset);
    }
}

#[inline(always)]
fn add_one<const LANES: usize>(
    Rows { cells, width, sums, .. }: Rows<'_>,
    row: usize,
    columns: &mut [Column; LANES],
    offset: impl Fn(usize) -> usize,
) {
    let window = cells[row.wrapping_mul(width)..].first_chunk::<WINDOW>();
    let (window, sums) = (window.expect("a window follows the rows"), sums[row]);
    for (lane, column) in columns.iter_mut().enumerate() {
        column[usize::from(window[offset(lane)])] += sums;
    }
}
