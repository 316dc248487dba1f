//! A look at one column's cells, wherever they lie.

use learnable_core::Rows;

use super::{Frame, Kind, Slot};

/// The cells of one column of a [`Frame`], which are neither copied nor checked.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    cells: Cells<'a>,
    kind: Kind,
    levels: Option<&'a [String]>,
}

#[derive(Clone, Copy, Debug)]
enum Cells<'a> {
    Own(&'a [f64]),
    InMatrix(Rows<'a>, usize),
}

impl Frame {
    /// The column at this index, unless it is absent, was not read, or has no plain cells.
    pub fn view(&self, column: usize) -> Option<View<'_>> {
        if let Slot::Own(series) = self.columns.get(column)? {
            let cells = Cells::Own(&series.cells);
            return Some(View { cells, kind: series.kind(), levels: series.levels() });
        }
        let (place, own) = self.in_matrix(column)?;
        let kind = match own.levels() {
            Some(_) => Kind::Category,
            None if self.origin.writing.times.contains_key(own.name()) => Kind::Time,
            None => Kind::Number,
        };
        let cells = Cells::InMatrix(self.matrix.as_ref()?.cells(), place);
        Some(View { cells, kind, levels: own.levels() })
    }
}

impl<'a> View<'a> {
    /// The number in `row`, its seconds, or the place of its level. NaN is a gap.
    ///
    /// # Panics
    /// If the row does not exist, as indexing does.
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self.cells {
            Cells::Own(cells) => cells[row],
            Cells::InMatrix(rows, place) => rows.row(row).get(place),
        }
    }

    /// As [`Series::kind`](crate::Series::kind).
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// As [`Series::levels`](crate::Series::levels).
    pub fn levels(&self) -> Option<&'a [String]> {
        self.levels
    }
}
