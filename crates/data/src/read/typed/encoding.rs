//! Columns whose stored type is not that of their values.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int64Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, StringArray, downcast_run_array,
};
use arrow_schema::{DataType, Field};

use super::period::Period;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Plain,
    Periods(Period),
    /// Arrow's `bool8`, with a byte for each truth.
    Truths,
    /// A value for each run of equal cells. Those become a dictionary.
    Runs,
}

impl Encoding {
    /// That of `field`, and the type of what it [decodes](Self::decode) to.
    pub(super) fn of(field: &Field) -> (Self, DataType) {
        match field.data_type() {
            DataType::Int64 if let Some(period) = Period::of(field) => {
                (Self::Periods(period), DataType::Utf8)
            }
            DataType::Int8 if field.extension_type_name() == Some("arrow.bool8") => {
                (Self::Truths, DataType::Boolean)
            }
            DataType::RunEndEncoded(_, values) => {
                let values = values.data_type().clone();
                (Self::Runs, DataType::Dictionary(DataType::UInt32.into(), values.into()))
            }
            plain => (Self::Plain, plain.clone()),
        }
    }

    pub(super) fn decode(self, stored: &ArrayRef) -> ArrayRef {
        match self {
            Self::Plain => stored.clone(),
            Self::Periods(period) => {
                let numbers = stored.as_primitive::<Int64Type>().iter();
                Arc::new(StringArray::from_iter(numbers.map(|it| period.spell(it?))))
            }
            Self::Truths => {
                Arc::new(BooleanArray::from_unary(stored.as_primitive::<Int8Type>(), |it| it != 0))
            }
            Self::Runs => downcast_run_array! {
                stored => {
                    let first = stored.get_start_physical_index();
                    let key = |row| (stored.get_physical_index(row) - first) as u32;
                    let keys = (0..stored.len()).map(key).collect();
                    Arc::new(DictionaryArray::<UInt32Type>::new(keys, stored.values_slice()))
                },
                _ => unreachable!("a column has the type of its field"),
            },
        }
    }
}
