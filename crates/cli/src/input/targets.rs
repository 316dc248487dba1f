//! Targets, before it is known whether they are classes or numbers.

use anyhow::Result;
use learnable_core::{Classes, quoted};
use learnable_data::read::{Array, Libsvm, Table};

use crate::output::unguarded;

/// Where targets stand.
pub(crate) enum Cells {
    Column(Table, usize),
    Libsvm(Libsvm),
    Array(Array),
}

/// A target for each of some rows, or a gap.
pub(crate) struct Targets {
    cells: Cells,
    /// Each row's place among the cells, if it has one.
    places: Vec<Option<usize>>,
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Column(table, _) => table.n_rows(),
            Self::Libsvm(file) => file.n_rows(),
            Self::Array(array) => array.n_rows(),
        }
    }
}

impl From<Cells> for Targets {
    fn from(cells: Cells) -> Self {
        Self { places: (0..cells.len()).map(Some).collect(), cells }
    }
}

impl Targets {
    pub(super) fn placed(cells: Cells, places: Vec<Option<usize>>) -> Self {
        Self { cells, places }
    }

    /// Those of the given rows.
    pub(crate) fn select(self, rows: &[usize]) -> Self {
        Self { places: rows.iter().map(|&row| self.places[row]).collect(), ..self }
    }

    /// How a message calls them.
    pub(crate) fn called(&self) -> String {
        match &self.cells {
            Cells::Column(table, column) if table.has_header() => {
                format!("the target {}", quoted(&table.names()[*column]))
            }
            _ => "the target".into(),
        }
    }

    /// Whether they are words, or were declared categorical by ARFF or `--categorical`.
    pub(crate) fn are_categories(&self) -> bool {
        matches!(&self.cells, Cells::Column(table, column) if table.is_categorical(*column))
    }

    /// Refuses targets that a column of features would be refused for. If they `are_classes` by
    /// the user's word, they may mix words and numbers.
    pub(crate) fn require_clear(&self, are_classes: bool) -> Result<()> {
        let Cells::Column(table, column) = &self.cells else { return Ok(()) };
        if !are_classes {
            return Ok(table.require_clear_targets(*column)?);
        }
        let mut declared = table.clone();
        declared.set_categorical(*column);
        Ok(declared.require_clear_targets(*column)?)
    }

    /// The names of their classes. One of a model's own `classes` is never a gap.
    pub(crate) fn labels_like(&self, classes: &Classes) -> Result<Vec<Option<String>>> {
        let labels = match &self.cells {
            Cells::Column(table, column) => table.known_labels_like(*column, classes)?,
            Cells::Libsvm(file) => file.labels()?.into_iter().map(Some).collect(),
            Cells::Array(array) => array.known_labels()?,
        };
        Ok(self.by_row(&labels).map(|label| label.map(unguarded)).collect())
    }

    pub(crate) fn labels(&self) -> Result<Vec<Option<String>>> {
        self.labels_like(&Classes::new::<&str>(&[]))
    }

    /// The classes of the targets that are not missing, and each row's label if it has one.
    pub(crate) fn classes(&self) -> Result<(Classes, Vec<Option<usize>>)> {
        let names = self.labels()?;
        let known = Vec::from_iter(names.iter().flatten());
        let classes = match &self.cells {
            Cells::Column(table, column) if table.is_declared_categorical(*column) => {
                Classes::as_written(&known)
            }
            _ => Classes::new(&known),
        };
        let mut labels = classes.labels(&known).into_iter().flatten();
        let labels = names.iter().map(|name| name.as_ref().and_then(|_| labels.next())).collect();
        Ok((classes, labels))
    }

    pub(crate) fn numbers(&self) -> Result<Vec<Option<f64>>> {
        let numbers = match &self.cells {
            Cells::Column(table, column) => table.known_numbers(*column)?,
            Cells::Libsvm(file) => file.numbers()?.into_iter().map(Some).collect(),
            Cells::Array(array) => array.known_numbers()?,
        };
        Ok(self.by_row(&numbers).collect())
    }

    /// Whether each row has a target.
    pub(super) fn are_known(&self) -> Result<Vec<bool>> {
        if !self.are_categories()
            && let Ok(numbers) = self.numbers()
        {
            return Ok(numbers.iter().map(Option::is_some).collect());
        }
        Ok(self.labels()?.iter().map(Option::is_some).collect())
    }

    /// Where the target of `row` should stand, for a message.
    pub(crate) fn place(&self, row: usize) -> String {
        match (&self.cells, self.places[row]) {
            (Cells::Column(table, _), Some(place)) => table.line(place),
            _ => None,
        }
        .map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }

    fn by_row<'a, T: Clone>(
        &'a self,
        all: &'a [Option<T>],
    ) -> impl Iterator<Item = Option<T>> + 'a {
        self.places.iter().map(|&place| all[place?].clone())
    }
}
