//! A second copy of the codes, stored by row.
//!
//! In a long column, each row of a small node lies in a cache line of its own, and the next node
//! draws other columns. Stored by row, the node's cells stay in cache for its whole subtree.

use rayon::prelude::*;

use super::{CACHE_LINE, Code, Codes, Ranked, Values, with_codes};

/// A table of fewer bytes stays in cache as it is.
const LEAST_BYTES: usize = 1 << 20;
/// Rows are transposed this many at a time.
const ROWS_PER_TASK: usize = 256;

pub(crate) struct ByRow {
    /// All as wide as the widest column's.
    pub(crate) codes: Codes,
    pub(crate) width: usize,
    /// Up to this many rows, a node touches fewer cache lines here than in the columns.
    pub(crate) most_rows: usize,
}

impl ByRow {
    /// The copy, if it pays for nodes that read `n_drawn` of the columns.
    pub(super) fn new(columns: &[Ranked], n_rows: usize, n_drawn: usize) -> Option<Self> {
        let sizes = || columns.iter().map(|column| column.codes.bytes_each());
        let (width, widest, bytes) =
            (columns.len(), sizes().max()?, n_rows * sizes().sum::<usize>());
        let lines_per_row = (width * widest).div_ceil(CACHE_LINE);
        (bytes >= LEAST_BYTES && lines_per_row <= n_drawn).then(|| {
            let codes = match widest {
                1 => Codes::U8(transposed(columns, n_rows, |_, code| code as u8)),
                2 => Codes::U16(transposed(columns, n_rows, |_, code| code as u16)),
                _ => Codes::U32(transposed(columns, n_rows, |_, code| code as u32)),
            };
            let lines_per_column = bytes / width / CACHE_LINE;
            Self { codes, width, most_rows: n_drawn * lines_per_column / lines_per_row }
        })
    }
}

/// The cells' own values, if the columns have too many for those to stay in cache. A gap is NaN.
pub(super) fn values(columns: &[Ranked], n_rows: usize) -> Option<Values> {
    let n_distinct: usize = columns.iter().map(|column| column.values.len()).sum();
    let value = |Ranked { values, .. }: &Ranked, code: usize| {
        if code < values.len() { values.get(code) } else { f64::NAN }
    };
    // Where few cells differ, the copy would be many times their size.
    let pays =
        n_distinct * size_of::<f64>() >= LEAST_BYTES && 4 * n_distinct >= n_rows * columns.len();
    pays.then(|| match columns.iter().all(|it| matches!(it.values, Values::F32(_))) {
        true => Values::F32(transposed(columns, n_rows, |it, code| value(it, code) as f32)),
        false => Values::F64(transposed(columns, n_rows, value)),
    })
}

fn transposed<C: Copy + Default + Send>(
    columns: &[Ranked],
    n_rows: usize,
    cell: impl Fn(&Ranked, usize) -> C + Sync,
) -> Vec<C> {
    let width = columns.len();
    let mut table = vec![C::default(); n_rows * width];
    table.par_chunks_mut(ROWS_PER_TASK * width).enumerate().for_each(|(task, rows)| {
        for (index, column) in columns.iter().enumerate() {
            with_codes!(&column.codes, codes => {
                for (row, code) in rows.chunks_exact_mut(width).zip(&codes[task * ROWS_PER_TASK..]) {
                    row[index] = cell(column, code.index());
                }
            });
        }
    });
    table
}
