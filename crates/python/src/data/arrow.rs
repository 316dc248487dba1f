//! Takes a table through Arrow's PyCapsule interface.

use std::ffi::CStr;
use std::fmt::Display;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::work::guarded;

/// The table that `given` exports, if it has the interface. No schema is requested, since every type
/// is read or refused by name.
pub(super) fn batches(given: &Bound<'_, PyAny>) -> PyResult<Option<(SchemaRef, Vec<RecordBatch>)>> {
    let (field, arrays) = if let Some(export) = given.getattr_opt("__arrow_c_stream__")? {
        of_stream(&export.call0()?)?
    } else if let Some(export) = given.getattr_opt("__arrow_c_array__")? {
        let (schema, array) = export.call0()?.extract()?;
        of_array(&schema, &array)?
    } else {
        return Ok(None);
    };
    let DataType::Struct(columns) = field.data_type() else {
        return Err(no_table(format!("it is a single column of {}", field.data_type())));
    };
    let schema = Arc::new(Schema::new_with_metadata(columns.clone(), field.metadata().clone()));
    let batch = |rows: ArrayRef| {
        // The cells of a null row may hold anything.
        if rows.null_count() > 0 {
            return Err(no_table("whole rows of it are null; drop them, or flatten it"));
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        RecordBatch::try_new_with_options(
            schema.clone(),
            rows.as_struct().columns().into(),
            &options,
        )
        .map_err(no_table)
    };
    let batches = arrays.into_iter().map(batch).collect::<PyResult<_>>()?;
    Ok(Some((schema, batches)))
}

#[allow(unsafe_code)]
fn of_stream(capsule: &Bound<'_, PyAny>) -> PyResult<(Field, Vec<ArrayRef>)> {
    let stream = content(capsule, c"arrow_array_stream")?;
    // SAFETY: a capsule of that name holds an `ArrowArrayStream`. This moves it out and marks the
    // original as released, which is how the interface has a consumer take it.
    let mut stream = unsafe { ArrayStreamReader::from_raw(stream) }.map_err(no_table)?;
    let (mut arrays, py) = (Vec::new(), capsule.py());
    // A stream may run Python, which must be on this thread and end with this call.
    while let Some(array) = py.detach(|| guarded(|| Ok(stream.next())))? {
        py.check_signals()?;
        arrays.push(array.map_err(no_table)?);
    }
    Ok((Field::clone(arrow_array::ArrayReader::field(&stream)), arrays))
}

#[allow(unsafe_code)]
fn of_array(
    schema: &Bound<'_, PyAny>,
    array: &Bound<'_, PyAny>,
) -> PyResult<(Field, Vec<ArrayRef>)> {
    let (schema, array) = (content(schema, c"arrow_schema")?, content(array, c"arrow_array")?);
    // SAFETY: capsules of those names hold an `ArrowSchema` and an `ArrowArray`, which are moved out
    // as a stream is.
    let (schema, array) =
        unsafe { (FFI_ArrowSchema::from_raw(schema), FFI_ArrowArray::from_raw(array)) };
    if array.is_released() || schema.release().is_none() {
        return Err(no_table("its array is already released"));
    }
    Ok(guarded(|| {
        let field = Field::try_from(&schema).map_err(no_table)?;
        // SAFETY: the interface has the producer give an array that agrees with its schema.
        let data = unsafe { from_ffi(array, &schema) }.map_err(no_table)?;
        Ok((field, vec![make_array(data)]))
    })?)
}

fn content<T>(capsule: &Bound<'_, PyAny>, name: &CStr) -> PyResult<*mut T> {
    Ok(capsule.cast::<PyCapsule>()?.pointer_checked(Some(name))?.as_ptr().cast())
}

pub(super) fn no_table(cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("this is no table of columns that can be read: {cause}"))
}
