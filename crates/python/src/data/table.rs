//! A table from Python: a path, anything that has Arrow's PyCapsule interface, or a list of columns.

use std::path::PathBuf;

use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::SchemaRef;
use learnable_data::Frame;
use learnable_data::bundled;
use learnable_data::read::{Parts, Reader};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::Column;
use super::arrow::{self, no_table};
use crate::failure::Fallible;

/// A table that has yet to be read. `learnable._tables.table` gives what this is made from.
#[derive(Clone)]
pub(crate) enum Table {
    File(PathBuf),
    Batches(SchemaRef, Vec<RecordBatch>),
}

impl<'py> FromPyObject<'_, 'py> for Table {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyList>() {
            let columns = given.extract::<Vec<Column>>()?.into_iter().map(Column::into_arrow);
            let batch = RecordBatch::try_from_iter(columns).map_err(no_table)?;
            return Ok(Self::Batches(batch.schema(), vec![batch]));
        }
        match arrow::batches(&given)? {
            Some((schema, batches)) => Ok(Self::Batches(schema, batches)),
            None => given.extract().map(Self::File),
        }
    }
}

impl Table {
    /// The frame that `read` makes of its parts, with the reader's notes. `name` is what messages call
    /// a table in memory.
    pub(crate) fn read(
        self,
        reader: &Reader,
        name: &str,
        read: impl FnOnce(&mut Parts<'_>) -> learnable_core::Result<Frame>,
    ) -> Fallible<Frame> {
        let noted = |parts: &mut Parts<'_>| Ok(read(parts)?.with_notes(parts.notes()));
        match self {
            Self::Batches(schema, batches) => {
                let batches = RecordBatchIterator::new(batches.into_iter().map(Ok), schema);
                noted(&mut reader.batches(batches, name)?)
            }
            Self::File(path) => match path.to_str().and_then(|it| it.strip_prefix("builtin:")) {
                Some(set) => {
                    let names = Vec::from_iter(bundled::names());
                    let place = learnable_core::spelling::find_name("built-in set", set, &names)?;
                    let text = bundled::text(names[place]).expect("each name has its set");
                    noted(&mut reader.parts(text.as_bytes(), &path.to_string_lossy())?)
                }
                None => reader.with_parts(path, noted),
            },
        }
    }
}
