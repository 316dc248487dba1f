//! Features as small integers, stored by column.
//!
//! A cell's *code* is the rank of its value among its column's distinct values. Splits on codes
//! are as exact as splits on values, but a node can count codes where it would have to sort values.

use std::ops::Range;
use std::sync::OnceLock;

use learnable_core::prelude::*;
use learnable_core::{Row, Rows};
use rayon::prelude::*;

use crate::Columns;

/// Columns are read this many at a time, which is a cache line of each row.
const BLOCK: usize = 8;

pub(crate) struct Ranks {
    pub(crate) columns: Columns,
    pub(crate) ranked: Vec<Ranked>,
    pub(crate) n_rows: usize,
}

pub(crate) struct Ranked {
    /// The distinct values, ascending. A missing cell has the code `values.len()`.
    pub(crate) values: Vec<f64>,
    pub(crate) codes: Codes,
    pub(crate) is_categorical: bool,
    uncommon: OnceLock<Option<Uncommon>>,
}

pub(crate) enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

/// Evaluates `$body` with `$name` bound to the codes, once for each width.
macro_rules! with_codes {
    ($codes:expr, $name:ident => $body:expr) => {
        match $codes {
            $crate::ranks::Codes::U8($name) => $body,
            $crate::ranks::Codes::U16($name) => $body,
            $crate::ranks::Codes::U32($name) => $body,
        }
    };
}
pub(crate) use with_codes;

pub(crate) trait Code: Copy + Into<u32> {
    #[inline]
    fn index(self) -> usize {
        self.into() as usize
    }
}
impl<T: Copy + Into<u32>> Code for T {}

/// A column without its most common code.
pub(crate) struct Uncommon {
    pub(crate) common: usize,
    /// The other rows, ascending, each with its code.
    pub(crate) cells: Vec<(u32, u32)>,
}

impl Ranks {
    pub(crate) fn new(features: &Features, context: &Context) -> Result<Self> {
        let columns = Columns::of(features)?;
        let (n_rows, width) = (features.n_rows(), features.n_features());
        if features.storage() == learnable_core::Storage::Sparse {
            // A code takes at least a byte, even for a cell that was not stored.
            let size = (n_rows, width.div_ceil(size_of::<f64>()));
            context.allow_table(size, "a tree's dense copy of sparse rows", "use fewer columns")?;
        }
        let blocks = (0..width).into_par_iter().step_by(BLOCK).flat_map_iter(|start| {
            let block = start..width.min(start + BLOCK);
            let (cells, columns) = (non_zeros(features.cells(), block.clone()), &columns);
            block.zip(cells).map(move |(column, cells)| {
                Ranked::new(cells, n_rows, columns.levels(column).is_some())
            })
        });
        Ok(Self { ranked: blocks.collect(), columns, n_rows })
    }
}

/// The non-zero cells of each column in `block`, with their rows.
fn non_zeros(rows: Rows<'_>, block: Range<usize>) -> Vec<Vec<(f64, u32)>> {
    let mut cells = vec![Vec::new(); block.len()];
    for (row, index) in rows.iter().zip(0..) {
        let mut keep = |offset: usize, value: f64| {
            if value != 0.0 {
                cells[offset].push((value, index));
            }
        };
        match row {
            Row::Sparse { columns, values } => {
                let first = columns.partition_point(|&column| column < block.start);
                let inside = (first..columns.len()).take_while(|&at| columns[at] < block.end);
                inside.for_each(|at| keep(columns[at] - block.start, values[at]));
            }
            dense => block.clone().for_each(|column| keep(column - block.start, dense.get(column))),
        }
    }
    cells
}

impl Ranked {
    fn new(mut cells: Vec<(f64, u32)>, n_rows: usize, is_categorical: bool) -> Self {
        let has_zero = cells.len() < n_rows;
        let missing: Vec<_> = cells.extract_if(.., |(value, _)| value.is_nan()).collect();
        cells.sort_unstable_by_key(|&(value, _)| ordered_bits(value));
        let runs = || cells.chunk_by(|a, b| a.0 == b.0);

        let mut values: Vec<f64> = runs().map(|run| run[0].0).collect();
        let zero = values.partition_point(|&value| value < 0.0);
        if has_zero {
            values.insert(zero, 0.0);
        }
        let mut codes = vec![zero as u32; n_rows];
        for (rank, run) in runs().enumerate() {
            let code = rank + usize::from(has_zero && rank >= zero);
            run.iter().for_each(|&(_, row)| codes[row as usize] = code as u32);
        }
        missing.iter().for_each(|&(_, row)| codes[row as usize] = values.len() as u32);

        let codes = match values.len() + usize::from(!missing.is_empty()) {
            0..=0x100 => Codes::U8(codes.iter().map(|&code| code as u8).collect()),
            0x101..=0x1_0000 => Codes::U16(codes.iter().map(|&code| code as u16).collect()),
            _ => Codes::U32(codes),
        };
        Self { values, codes, is_categorical, uncommon: OnceLock::new() }
    }

    pub(crate) fn code(&self, row: u32) -> u32 {
        with_codes!(&self.codes, codes => codes[row as usize].index() as u32)
    }

    pub(crate) fn missing_code(&self) -> u32 {
        self.values.len() as u32
    }

    /// The number of codes, counting that of missing cells.
    pub(crate) fn n_codes(&self) -> usize {
        self.values.len() + 1
    }

    /// The column without its most common code, if that leaves out a good part of it.
    pub(crate) fn uncommon(&self) -> Option<&Uncommon> {
        let find = || {
            let codes: Vec<u32> =
                with_codes!(&self.codes, codes => codes.iter().map(|c| c.index() as u32).collect());
            let mut counts = vec![0; self.n_codes()];
            codes.iter().for_each(|&code| counts[code as usize] += 1);
            let common = (0..counts.len()).max_by_key(|&code| counts[code])?;
            (counts[common] >= codes.len() / 4).then(|| {
                let cells = (0..).zip(codes).filter(|&(_, code)| code as usize != common);
                Uncommon { common, cells: cells.collect() }
            })
        };
        self.uncommon.get_or_init(find).as_ref()
    }
}

/// An integer that sorts as `value` does, and faster.
fn ordered_bits(value: f64) -> i64 {
    let bits = value.to_bits().cast_signed();
    bits ^ ((bits >> 63) & i64::MAX)
}
