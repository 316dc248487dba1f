//! New rows in the terms of training.

use learnable_core::prelude::*;
use learnable_core::{Column, Row, Storage, quoted};

use super::{Columns, Renumbering};

/// Rows whose columns stand, and whose levels are numbered, as a tree's tests expect.
#[derive(Clone, Debug)]
pub struct Aligned {
    features: Features,
    /// The cells, if some level has another number in `features`.
    renumbered: Option<Array2<f64>>,
}

impl Aligned {
    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.features.n_rows()
    }

    /// Row number `index`.
    ///
    /// # Panics
    /// If it does not exist, as indexing does.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        match &self.renumbered {
            Some(cells) => Row::F64(cells.row(index).to_slice().expect("a copy is row-major")),
            None => self.features.cells().row(index),
        }
    }

    /// That of its rows.
    pub(crate) fn storage(&self) -> Storage {
        if self.renumbered.is_some() { Storage::F64 } else { self.features.storage() }
    }

    /// Only a table may.
    pub(crate) fn may_have_gaps(&self) -> bool {
        self.features.schema().is_some()
    }

    /// For a tree with hyperplanes, which takes no missing cell.
    pub(crate) fn require_numbers(&self) -> Result<()> {
        self.features.rows().map(drop)
    }
}

impl Columns {
    /// `features`, with columns and levels found by name. No test lists the number that an unknown
    /// level gets, so it goes where a level goes that the node never saw.
    ///
    /// # Errors
    /// If a column is absent, or is categorical on one side and numeric on the other.
    pub fn align(&self, features: &Features) -> Result<Aligned> {
        let features = match self.schema() {
            Some(schema) => {
                features.by_names(schema.columns().iter().map(Column::name))?.into_owned()
            }
            None => features.clone(),
        };
        features.require_width(self.n_features())?;

        let mut renumbered = None;
        let named = self.schema().or(features.schema()).map_or(&[][..], |it| it.columns());
        for (index, column) in named.iter().enumerate() {
            let now = features.schema().and_then(|schema| schema.columns()[index].levels());
            match (self.levels(index), now) {
                (then, now) if then == now => {}
                // No test lists a level of this column, so any numbers will do.
                (Some([]), Some(_)) => {}
                (Some(then), Some(now)) => {
                    let cells = renumbered.get_or_insert_with(|| features.cells().to_dense());
                    let mut renumbering = Renumbering::new(now, then);
                    cells.column_mut(index).mapv_inplace(|cell| renumbering.of(cell));
                }
                (then, _) => return Err(changed_kind(column, then.is_some())),
            }
        }
        Ok(Aligned { features, renumbered })
    }
}

fn changed_kind(column: &Column, was_categorical: bool) -> Error {
    let (then, now) =
        if was_categorical { ("categorical", "numeric") } else { ("numeric", "categorical") };
    let name = quoted(column.name());
    Error::data(format!("column {name} was {then} in training, but is {now} here"))
}
