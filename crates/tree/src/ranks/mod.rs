//! Features as small integers, stored by column.
//!
//! A cell's *code* is the rank of its value among its column's distinct values. Splits on codes
//! are as exact as splits on values, but a node can count codes where it would have to sort values.

mod by_row;
mod identifiers;
mod read;
mod runs;
mod values;

use std::collections::HashMap;
use std::sync::OnceLock;

use learnable_core::Storage;
use learnable_core::prelude::*;
use rayon::prelude::*;

pub(crate) use by_row::ByRow;
pub(crate) use identifiers::are_identifiers;
use read::{block_width, non_zeros, renumbered};
pub(crate) use runs::Runs;
pub(crate) use values::Values;

use crate::Structure;
use crate::columns::{Columns, Renumbering, Twins};

pub(crate) const CACHE_LINE: usize = 64;
/// The bytes that even an empty column takes: its record, and its two lists at their smallest.
const COLUMN_BYTES: usize = size_of::<Ranked>() + 64;

pub(crate) struct Ranks {
    pub(crate) columns: Columns,
    pub(crate) ranked: Vec<Ranked>,
    pub(crate) n_rows: usize,
    pub(crate) by_row: Option<ByRow>,
    values_by_row: Option<Values>,
    twins: OnceLock<Vec<Twins>>,
}

pub(crate) struct Ranked {
    /// The distinct values, ascending. A missing cell has the code `values.len()`.
    /// A level's value is its number in the tree's columns, and so is its code.
    pub(crate) values: Values,
    pub(crate) codes: Codes,
    pub(crate) is_categorical: bool,
    /// The code of the most common value, and the number of rows that have another.
    pub(crate) common: u32,
    n_uncommon: u32,
    n_rows: u32,
    uncommon: OnceLock<Vec<Cell>>,
    runs: OnceLock<Runs>,
}

pub(crate) enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

impl Codes {
    fn bytes_each(&self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::U16(_) => 2,
            Self::U32(_) => 4,
        }
    }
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

/// A code above the position of its row in a node: one integer moves and sorts fastest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell(u64);

impl Cell {
    #[inline]
    pub(crate) fn new(code: u32, at: usize) -> Self {
        Self(u64::from(code) << 32 | at as u64)
    }

    #[inline]
    pub(crate) fn code(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// A number that sorts as the cell does. Vectors compare only signed ones.
    #[inline]
    pub(crate) fn key(self) -> i64 {
        self.0.cast_signed() ^ i64::MIN
    }

    #[inline]
    pub(crate) fn at(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Ranks {
    pub(crate) fn new(features: &Features, context: &Context) -> Result<Self> {
        let columns = Columns::of(features)?;
        let (n_rows, width) = (features.n_rows(), features.n_features());
        if features.storage() == Storage::Sparse {
            // A code takes at least a byte, even for a cell that was not stored. Even an empty
            // column has a record, and those outweigh the codes of a few very wide rows.
            let size = (n_rows + COLUMN_BYTES, width.div_ceil(size_of::<f64>()));
            context.allow_table(size, "a tree's dense copy of sparse rows", "use fewer columns")?;
        }
        let (step, own) = (block_width(n_rows, width), &columns);
        let blocks = (0..width).into_par_iter().step_by(step).flat_map(|start| {
            let block = start..width.min(start + step);
            let cells = non_zeros(features.cells(), block.clone());
            block.into_par_iter().zip(cells).map(move |(column, cells)| {
                let given = features.schema().and_then(|it| it.columns()[column].levels());
                let cells = match given.zip(own.levels(column)).filter(|(a, b)| a != b) {
                    Some((given, own)) => renumbered(&cells, n_rows, Renumbering::new(given, own)),
                    None => cells,
                };
                Ranked::new(cells, n_rows, given.is_some(), features.storage())
            })
        });
        let ranked = blocks.collect();
        Ok(Self {
            ranked,
            columns,
            n_rows,
            by_row: None,
            values_by_row: None,
            twins: OnceLock::new(),
        })
    }

    /// Makes `tree`, which was grown on `rows`, take a level that they
    /// lack for the only one among theirs that looks like it, just as it would take a new level.
    pub(crate) fn list_twins(&self, tree: &mut Structure, rows: &[u32]) {
        let mut sets = HashMap::new();
        for twins in self.twins.get_or_init(|| Twins::among(&self.columns)) {
            let ranked = &self.ranked[twins.column];
            let mut has_rows = vec![false; ranked.n_codes()];
            rows.iter().for_each(|&row| has_rows[ranked.code(row) as usize] = true);
            sets.insert(twins.column, twins.of_lone_levels(|level| has_rows[level as usize]));
        }
        if !sets.is_empty() {
            tree.relist(|column, level| {
                let set = sets.get(&column).and_then(|sets| sets.get(&level).copied());
                set.into_iter().flatten().copied().chain([level])
            });
        }
    }

    /// Adds a copy by row, if the memory budget has room and it pays for nodes that draw `n_drawn`
    /// columns. It never changes a tree.
    pub(crate) fn with_rows(mut self, n_drawn: usize, context: &Context) -> Self {
        // Both copies take at most four bytes a cell, so together as much as an `f64`.
        if context.allow_table((self.n_rows, self.ranked.len()), "", "").is_ok() {
            self.by_row = ByRow::new(&self.ranked, self.n_rows, n_drawn);
        }
        self
    }

    /// Adds the values to a copy by row, for nodes that draw thresholds. It never changes a tree.
    pub(crate) fn with_values(mut self, context: &Context) -> Self {
        let has_room = context.allow_table((3 * self.n_rows, self.ranked.len()), "", "").is_ok();
        if self.by_row.is_some() && has_room {
            self.values_by_row = by_row::values(&self.ranked, self.n_rows);
        }
        self
    }

    /// Checks the table in which a node sums each class for each level of a column.
    pub(crate) fn allow_level_sums(&self, n_classes: usize, context: &Context) -> Result<()> {
        let categorical = self.ranked.iter().enumerate().filter(|(_, it)| it.is_categorical);
        let Some((column, widest)) = categorical.max_by_key(|(_, it)| it.n_codes()) else {
            return Ok(());
        };
        let name = learnable_core::quoted(&self.columns.name(column));
        context.allow_table(
            (widest.n_codes(), n_classes.min(self.n_rows)),
            &format!("counting each class for each level of {name}"),
            "drop that column, or merge its rare levels",
        )
    }

    /// The copy by row, if a node of this many rows should read that.
    pub(crate) fn by_row_for(&self, n_rows: usize) -> Option<&ByRow> {
        self.by_row.as_ref().filter(|table| n_rows <= table.most_rows)
    }

    /// The values by row, if a node of this many rows should read those.
    pub(crate) fn values_for(&self, n_rows: usize) -> Option<&Values> {
        self.by_row_for(n_rows).and(self.values_by_row.as_ref())
    }
}

impl Ranked {
    fn new(
        mut cells: Vec<(f64, u32)>,
        n_rows: usize,
        is_categorical: bool,
        storage: Storage,
    ) -> Self {
        let n_zeros = n_rows - cells.len();
        let has_zero = n_zeros > 0;
        let missing: Vec<_> = cells.extract_if(.., |(value, _)| value.is_nan()).collect();
        cells.sort_unstable_by_key(|&(value, _)| ordered_bits(value));
        let runs = || cells.chunk_by(|a, b| a.0 == b.0);

        let mut values: Vec<f64> = runs().map(|run| run[0].0).collect();
        let zero = values.partition_point(|&value| value < 0.0);
        if has_zero {
            values.insert(zero, 0.0);
        }
        let mut codes = vec![zero as u32; n_rows];
        let (mut n_common, mut common) = (n_zeros, zero as u32);
        for (rank, run) in runs().enumerate() {
            let code = rank + usize::from(has_zero && rank >= zero);
            run.iter().for_each(|&(_, row)| codes[row as usize] = code as u32);
            (n_common, common) = (n_common, common).max((run.len(), code as u32));
        }
        missing.iter().for_each(|&(_, row)| codes[row as usize] = values.len() as u32);

        let codes = match values.len() + usize::from(!missing.is_empty()) {
            0..=0x100 => Codes::U8(codes.iter().map(|&code| code as u8).collect()),
            0x101..=0x1_0000 => Codes::U16(codes.iter().map(|&code| code as u16).collect()),
            _ => Codes::U32(codes),
        };
        let (n_uncommon, n_rows) = ((n_rows - n_common) as u32, n_rows as u32);
        Self {
            values: Values::new(values, storage == Storage::F32 && !is_categorical),
            codes,
            is_categorical,
            common,
            n_uncommon,
            n_rows,
            uncommon: OnceLock::new(),
            runs: OnceLock::new(),
        }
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

    /// The common code, if it is so common that a node does well to pick out the other cells.
    #[inline]
    pub(crate) fn skipped(&self) -> Option<u32> {
        (self.n_uncommon <= self.n_rows / 2).then_some(self.common)
    }

    /// Whether a node of `n_items` does best to look for its rows among the [`Ranked::uncommon`].
    #[inline]
    pub(crate) fn is_rare_for(&self, n_items: usize) -> bool {
        // At an eighth of the rows, the list takes a byte for each.
        self.n_uncommon as usize <= n_items.min(self.n_rows as usize / 8)
    }

    /// The rows by code, for stumps. They are sorted on first use.
    pub(crate) fn runs(&self) -> &Runs {
        let (n_codes, common) = (self.n_codes(), self.common as usize);
        self.runs
            .get_or_init(|| with_codes!(&self.codes, codes => Runs::new(codes, n_codes, common)))
    }

    /// The cells of all rows without the common code. They are listed on first use.
    pub(crate) fn uncommon(&self) -> &[Cell] {
        let common = self.common as usize;
        let list = || {
            with_codes!(&self.codes, codes => {
                let cells = codes.iter().enumerate().filter(|(_, code)| code.index() != common);
                cells.map(|(row, code)| Cell::new(code.index() as u32, row)).collect()
            })
        };
        self.uncommon.get_or_init(list)
    }
}

/// An integer that sorts as `value` does, and faster.
pub(crate) fn ordered_bits(value: f64) -> i64 {
    let bits = value.to_bits().cast_signed();
    bits ^ ((bits >> 63) & i64::MAX)
}
