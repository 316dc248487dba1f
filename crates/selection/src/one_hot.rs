//! Turns each categorical column into one column of zeros and ones for each level.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Codes, Field, Table, misfit};
use learnable_core::sprs::CsMat;
use learnable_core::{Column, ColumnNames, LevelIndex, quoted};
use serde::{Deserialize, Serialize};

/// Output that is this many times as wide as the input is mostly zeros.
const SPARSE_WIDENING: usize = 16;

/// Settings for one-hot encoding.
///
/// Only the levels of the training rows get a column, in the order of their names, so rows that are
/// held out leave no trace. If some of those rows have a gap, one more column marks the gaps, since
/// being missing may mean something. Any other level is zero in all of them. Numeric columns keep
/// their places, and need an [`Imputer`](crate::Imputer) first if they have gaps.
///
/// ```
/// use learnable_core::{Column, Schema, prelude::*};
///
/// let schema = Schema::new(vec![Column::categorical("wine", ["red", "white"])])?;
/// let table = Features::table(array![[1.0], [0.0], [f64::NAN]], schema)?;
/// let encoded = learnable_selection::OneHotEncoder::new().fit(&table)?.transform(&table)?;
/// assert_eq!(encoded.to_dense()?, array![[0., 1., 0.], [1., 0., 0.], [0., 0., 1.]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["OneHotEncoder"])]
pub struct OneHotEncoder {
    /// Whether the output is sparse. By default it is if it is over 16 times as wide as the input.
    sparse_output: Option<bool>,
}

impl Unsupervised for OneHotEncoder {
    type Model = OneHotEncoding;

    /// # Errors
    /// If a numeric column has a missing cell, or dense output would exceed the memory budget.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<OneHotEncoding> {
        context.allow_table((12, sample.n_features()), "one-hot encoding", "drop features")?;
        let columns = 0..sample.n_features();
        let levels: Vec<_> = columns.clone().map(|column| seen_levels(sample, column)).collect();
        let gaps = columns.filter(|&at| levels[at].is_some() && has_gap(sample, at)).collect();
        let names = ColumnNames::of(sample.features());
        let mut encoding = OneHotEncoding { levels, is_sparse: false, gaps, names };
        require_no_missing_number(sample.features())?;
        let width = encoding.n_outputs();
        match self.sparse_output {
            None => encoding.is_sparse = width > SPARSE_WIDENING * sample.n_features(),
            Some(true) => encoding.is_sparse = true,
            Some(false) => {
                let shape = (sample.n_rows(), width);
                context.allow_table(shape, "one-hot encoding", "set `sparse_output`")?;
            }
        }
        Ok(encoding)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

fn has_gap(sample: &Sample<()>, column: usize) -> bool {
    let mut rows = sample.features().cells().iter().enumerate();
    rows.any(|(index, row)| row.get(column).is_nan() && sample.weight(index) > 0.0)
}

fn seen_levels(sample: &Sample<()>, column: usize) -> Option<Vec<String>> {
    let levels = sample.features().schema()?.columns()[column].levels()?;
    let mut is_seen = vec![false; levels.len()];
    for (index, row) in sample.features().cells().iter().enumerate() {
        if !row.get(column).is_nan() && sample.weight(index) > 0.0 {
            is_seen[row.get(column) as usize] = true;
        }
    }
    let seen = levels.iter().zip(is_seen).filter(|(_, is_seen)| *is_seen);
    let mut names: Vec<_> = seen.map(|(name, _)| name.clone()).collect();
    names.sort_unstable();
    Some(names)
}

/// A fitted [`OneHotEncoder`]. It finds columns and levels by name, however a table orders them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct OneHotEncoding {
    /// Sorted, for each categorical column.
    levels: Vec<Option<Vec<String>>>,
    is_sparse: bool,
    /// The categorical columns, ascending, that have an output for gaps after those of their levels.
    gaps: Vec<usize>,
    names: ColumnNames,
}

#[derive(Deserialize)]
struct Stored {
    levels: Vec<Option<Vec<String>>>,
    is_sparse: bool,
    #[serde(default)]
    gaps: Vec<usize>,
    #[serde(default)]
    names: ColumnNames,
}

impl TryFrom<Stored> for OneHotEncoding {
    type Error = Error;

    fn try_from(Stored { levels, is_sparse, gaps, names }: Stored) -> Result<Self> {
        let ascend = |names: &Vec<String>| names.is_sorted_by(|a, b| a < b);
        if levels.is_empty() || !levels.iter().flatten().all(ascend) {
            return Err(Error::damaged("its one-hot levels are missing or out of order"));
        }
        let is_categorical = |&column: &usize| levels.get(column).is_some_and(Option::is_some);
        if !gaps.is_sorted_by(|a, b| a < b) || !gaps.iter().all(is_categorical) {
            return Err(Error::damaged("its one-hot columns for gaps belong to no category"));
        }
        Ok(Self { levels, is_sparse, gaps, names })
    }
}

/// Where the cells of one input column go.
enum Destination {
    Number(usize),
    Category { levels: Vec<Option<usize>>, gap: Option<usize> },
}

impl OneHotEncoding {
    /// The width of the output.
    pub fn n_outputs(&self) -> usize {
        let widths = self.levels.iter().map(|levels| levels.as_ref().map_or(1, Vec::len));
        widths.sum::<usize>() + self.gaps.len()
    }

    /// The levels that input `column` has outputs for, if it is categorical.
    pub fn levels(&self, column: usize) -> Option<&[String]> {
        self.levels.get(column)?.as_deref()
    }

    /// Whether input `column` has one more output after those of its levels, which marks a gap.
    pub fn marks_gaps(&self, column: usize) -> bool {
        self.gaps.binary_search(&column).is_ok()
    }

    fn destinations(&self, columns: &[Column]) -> Result<Vec<Destination>> {
        let mut end = 0;
        let destination = |(at, (column, known)): (usize, (&Column, &Option<Vec<String>>))| {
            let start = end;
            end += known.as_ref().map_or(1, Vec::len);
            let gap = self.marks_gaps(at).then_some(end);
            end += usize::from(gap.is_some());
            match (column.levels(), known) {
                (None, None) => Ok(Destination::Number(start)),
                (Some(own), Some(known)) => {
                    let known = LevelIndex::new(known);
                    let place = |level: &String| Some(start + known.find(level)?);
                    Ok(Destination::Category { levels: own.iter().map(place).collect(), gap })
                }
                _ => Err(other_kind(column)),
            }
        };
        columns.iter().zip(&self.levels).enumerate().map(destination).collect()
    }
}

impl Transform for OneHotEncoding {
    fn transform(&self, features: &Features) -> Result<Features> {
        let features = &*self.names.arrange(features, self.levels.len())?;
        require_no_missing_number(features)?;
        if self.levels.iter().all(Option::is_none) {
            return features.rows().map(|_| features.clone());
        }
        let needs_table = "the model has categorical columns, so these rows must be a table";
        let columns = features.schema().ok_or_else(|| Error::data(needs_table))?.columns();
        let destinations = self.destinations(columns)?;

        let (mut starts, mut places, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in features.cells().iter() {
            for (column, cell) in row.entries() {
                let (place, value) = match &destinations[column] {
                    Destination::Number(place) => (Some(*place), cell),
                    Destination::Category { gap, .. } if cell.is_nan() => (*gap, 1.0),
                    Destination::Category { levels, .. } => (levels[cell as usize], 1.0),
                };
                if let Some(place) = place.filter(|_| value != 0.0) {
                    places.push(place);
                    values.push(value);
                }
            }
            starts.push(values.len());
        }
        let matrix = CsMat::new((features.n_rows(), self.n_outputs()), starts, places, values);
        let sparse = Features::new(matrix)?;
        if self.is_sparse { Ok(sparse) } else { Features::new(sparse.to_dense()?) }
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        let rows = self.names.arrange_table(rows, self.levels.len())?;
        let mut fields = builder.spread(&rows);
        for (at, (field, levels)) in fields.iter_mut().zip(&self.levels).enumerate() {
            match (&*field, levels) {
                (Field::Number(_), None) => {}
                (Field::Category(category), Some(levels)) => {
                    let (listed, gap) = ((0..levels.len()).map(Some), self.marks_gaps(at));
                    let places = Codes {
                        listed: listed.collect(),
                        other: None,
                        gap: gap.then_some(levels.len()),
                    };
                    let (cell, places) = builder.find(category, levels, &places);
                    *field = Field::OneHot(cell, places, levels.len() + usize::from(gap));
                }
                _ => return Err(misfit()),
            }
        }
        Ok(Table { names: rows.names.filter(|_| self.levels.iter().all(Option::is_none)), fields })
    }
}

fn require_no_missing_number(features: &Features) -> Result<()> {
    let Some(columns) = features.schema().map(|schema| schema.columns()) else { return Ok(()) };
    for (index, row) in features.cells().iter().enumerate() {
        let is_gap = |&(at, cell): &(usize, f64)| cell.is_nan() && columns[at].levels().is_none();
        if let Some((column, _)) = row.entries().find(is_gap) {
            let name = quoted(columns[column].name());
            return Err(Error::data(format!("row {index}, column {name} is missing; impute it")));
        }
    }
    Ok(())
}

pub(crate) fn other_kind(column: &Column) -> Error {
    let (now, before) = match column.levels() {
        Some(_) => ("categorical", "numeric"),
        None => ("numeric", "categorical"),
    };
    let name = quoted(column.name());
    Error::data(format!("column {name} is {now} here, but was {before} in training"))
}
