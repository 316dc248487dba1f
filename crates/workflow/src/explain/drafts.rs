//! Rows with some cells replaced, to ask a model what it would say of them.

use std::collections::BTreeMap;

use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Row, Schema, Storage};

/// A batch is full with this many rows, or this many cells.
const MOST_ROWS: usize = 1 << 14;
const MOST_CELLS: usize = 1 << 21;

/// A batch of changed rows.
pub(super) struct Drafts<'a> {
    schema: Option<&'a Schema>,
    width: usize,
    values: Vec<f64>,
    /// If the rows are sparse, where each starts among the values, and the column of each value.
    sparse: Option<(Vec<usize>, Vec<usize>)>,
    n_rows: usize,
}

impl<'a> Drafts<'a> {
    /// An empty batch with the columns and levels of `features`, which is sparse if they are.
    pub(super) fn like(features: &'a Features) -> Self {
        Self {
            schema: features.schema(),
            width: features.n_features(),
            values: Vec::new(),
            sparse: (features.storage() == Storage::Sparse).then(|| (vec![0], Vec::new())),
            n_rows: 0,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.n_rows >= MOST_ROWS || self.values.len() >= MOST_CELLS
    }

    /// Adds `row`, with the `changes` of some columns' cells.
    pub(super) fn push(&mut self, row: Row<'_>, changes: impl IntoIterator<Item = (usize, f64)>) {
        self.n_rows += 1;
        if let Some((starts, columns)) = &mut self.sparse {
            let mut cells = BTreeMap::from_iter(row.entries());
            cells.extend(changes);
            cells.retain(|_, cell| *cell != 0.0);
            columns.extend(cells.keys());
            self.values.extend(cells.values());
            starts.push(columns.len());
            return;
        }
        let start = self.values.len();
        match row {
            Row::F64(cells) => self.values.extend_from_slice(cells),
            _ => self.values.extend((0..self.width).map(|column| row.get(column))),
        }
        changes.into_iter().for_each(|(column, cell)| self.values[start + column] = cell);
    }

    /// The rows so far, which leave the batch.
    pub(super) fn take(&mut self) -> Result<Features> {
        let shape = (std::mem::take(&mut self.n_rows), self.width);
        let values = std::mem::take(&mut self.values);
        if let Some(sparse) = &mut self.sparse {
            let (starts, columns) = std::mem::replace(sparse, (vec![0], Vec::new()));
            return Features::new(CsMat::new(shape, starts, columns, values));
        }
        let mut cells = Array2::from_shape_vec(shape, values).map_err(Error::other)?;
        let Some(schema) = self.schema else { return Features::new(cells) };
        let columns = schema.columns().iter().zip(cells.columns_mut());
        let columns = columns.map(|(column, cells)| with_used_levels(column, cells));
        let schema = Schema::new(columns.collect())?;
        Features::table(cells, schema)
    }
}

/// A column of texts lists those of the whole file, which a batch must not pay for.
fn with_used_levels<'a>(column: &Column, cells: impl IntoIterator<Item = &'a mut f64>) -> Column {
    const FEW: usize = 64;
    let Some(levels) = column.levels().filter(|levels| levels.len() > FEW) else {
        return column.clone();
    };
    let (mut numbers, mut used) = (BTreeMap::new(), Vec::new());
    for cell in cells.into_iter().filter(|cell| !cell.is_nan()) {
        *cell = *numbers.entry(*cell as usize).or_insert_with_key(|&level| {
            used.push(&levels[level]);
            (used.len() - 1) as f64
        });
    }
    Column::categorical(column.name(), used)
}

/// Whether two cells hold the same value, or are both gaps.
pub(super) fn is_same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}
