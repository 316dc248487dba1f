//! From Python's tables and arrays to frames.

mod arrow;
mod column;
mod format;
mod table;

use std::path::PathBuf;

use learnable_core::prelude::*;
use learnable_core::{Column as Feature, Schema, listed};
use learnable_data::read::{Parts, Reader};
use learnable_data::{Frame, Kind};
use learnable_model::Role;
use learnable_workflow::{Aside, Inputs, Model, Workflow};
use numpy::{PyReadonlyArray1, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

pub(crate) use self::column::{Column, cell};
pub(crate) use self::format::reader;
pub(crate) use self::table::Table;
use crate::arrays::Matrix;
use crate::failure::Fallible;

/// What messages call a table in memory, unless it has another name.
const TABLE: &str = "the table";

/// What `learnable._tables.table` gives.
#[derive(Clone)]
pub(crate) enum Source {
    Table(Table),
    Matrix(Matrix),
}

/// Rows, and what came beside them. `learnable._tables.rows` gives what this is made from.
#[derive(Clone)]
pub(crate) struct Rows {
    pub(crate) source: Source,
    /// What messages call a table in memory.
    pub(crate) name: String,
    labels: Option<Labels>,
    weights: Option<Vec<f64>>,
    groups: Option<Column>,
}

#[derive(Clone)]
enum Labels {
    File(PathBuf),
    Column(Column),
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match given.is_instance_of::<PyUntypedArray>() || given.is_instance_of::<PyTuple>() {
            true => given.extract().map(Self::Matrix),
            false => given.extract().map(Self::Table),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Rows {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (source, labels, weights, groups): (
            Source,
            Option<Bound<'py, PyAny>>,
            Option<PyReadonlyArray1<'py, f64>>,
            _,
        ) = given.extract()?;
        let read = |labels: Bound<'py, PyAny>| match labels.is_instance_of::<PyTuple>() {
            true => labels.extract().map(Labels::Column),
            false => labels.extract().map(Labels::File),
        };
        let weights = weights.map(|weights| weights.as_array().to_vec());
        Ok(Self { labels: labels.map(read).transpose()?, weights, groups, ..Self::from(source) })
    }
}

impl From<Source> for Rows {
    fn from(source: Source) -> Self {
        Self { source, name: TABLE.into(), labels: None, weights: None, groups: None }
    }
}

impl Rows {
    /// The frame that `workflow` trains on. An array is a table of numbered columns if it has gaps, or
    /// an option names one.
    pub(crate) fn for_workflow(self, workflow: &Workflow, reader: &Reader) -> Fallible<Frame> {
        let of_matrix =
            |matrix: &Matrix| match workflow.column_uses().name_any() || matrix.has_gaps() {
                true => matrix.table(matrix.numbered_columns()?),
                false => matrix.numbers(),
            };
        self.frame(reader, |parts| workflow.read_parts(parts), of_matrix)
    }

    /// New rows for `model`, with any targets, and the columns that `aside` keeps.
    pub(crate) fn for_model(
        self,
        model: &Model,
        aside: &Aside,
        reader: &Reader,
    ) -> Fallible<Frame> {
        self.for_inputs(
            model.inputs(),
            model.certificate().and_then(|it| it.group()),
            aside,
            reader,
        )
    }

    /// The same for a model of `inputs`. The column `group` is kept too, if there is one.
    pub(crate) fn for_inputs(
        self,
        inputs: &Inputs,
        group: Option<&str>,
        aside: &Aside,
        reader: &Reader,
    ) -> Fallible<Frame> {
        let reader = inputs.reader(reader.clone());
        self.frame(
            &reader,
            |parts| inputs.frame_with_group(parts, aside, group),
            |matrix| {
                aside.require_none("the array")?;
                as_inputs(matrix, inputs)
            },
        )
    }

    /// The frame that `read` makes of a table, or `of_matrix` of an array.
    pub(crate) fn frame(
        self,
        reader: &Reader,
        read: impl FnOnce(&mut Parts<'_>) -> Result<Frame>,
        of_matrix: impl FnOnce(&Matrix) -> Result<Features>,
    ) -> Fallible<Frame> {
        let frame = match self.source {
            Source::Table(table) => table.read(reader, &self.name, read)?,
            Source::Matrix(matrix) => of_matrix(&matrix)?.into(),
        };
        let frame = match self.labels {
            Some(Labels::Column(column)) => frame.with_targets(column.into_series())?,
            Some(Labels::File(path)) => {
                let (targets, notes) = reader.targets_at(&path, &frame)?;
                let notes = [frame.notes(), &notes].concat();
                frame.with_targets(targets)?.with_notes(notes)
            }
            None => frame,
        };
        let frame = self.weights.into_iter().try_fold(frame, Frame::with_weights)?;
        Ok(self.groups.map(Column::into_series).into_iter().try_fold(frame, Frame::with_groups)?)
    }
}

/// An array stands for a table's columns in their order, if those are all numbers.
fn as_inputs(matrix: &Matrix, inputs: &Inputs) -> Result<Features> {
    let (Inputs::Table(layout), Some(schema)) = (inputs, inputs.schema()) else {
        return matrix.numbers().map_err(|error| match matrix.has_gaps() {
            true => {
                Error::data("these rows have NaN, but the model was fitted on an array without any")
            }
            false => error,
        });
    };
    // A column that was dropped or empty in training is no feature, but may still have its place.
    let (width, all) = (matrix.shape().1, layout.columns().iter().zip(layout.roles()));
    let given =
        Vec::from_iter(all.clone().filter(|it| *it.1 != Role::Target).map(|it| it.0.name()));
    let was_array =
        layout.columns().iter().zip(0usize..).all(|(it, at)| it.name() == at.to_string());
    let features = schema.columns().iter();
    let others =
        listed(features.clone().filter(|it| layout.kind(it) != Kind::Number).map(Feature::name));
    if !others.is_empty() && !was_array {
        return Err(Error::data(format!(
            "the model reads more than numbers in {others}, so it takes a table and no array"
        )));
    }
    let features = Vec::from_iter(features.map(Feature::name));
    let whole = Vec::from_iter(all.map(|it| it.0.name()));
    // Another table's target might stand anywhere among its columns.
    let layouts = [&features, &given].into_iter().chain(was_array.then_some(&whole));
    match layouts.into_iter().find(|names| names.len() == width) {
        Some(names) => {
            matrix.table(Schema::new(names.iter().copied().map(Feature::numeric).collect())?)
        }
        None => Err(Error::data(format!(
            "the model reads the {} columns {}, but this array has {width}",
            features.len(),
            listed(&features)
        ))),
    }
}
