//! What pandas notes of its frame beside the columns.

use arrow_schema::{DataType, Field, Schema};
use jiff::SignedDuration;
use serde_json::Value;

use crate::read::clock;

#[derive(Default)]
pub(super) struct Pandas {
    /// The fields that are the index. They are stored last, though a CSV file has them first.
    pub(super) index: Vec<String>,
    /// All fields in the frame's order, which a folder's keys have lost.
    pub(super) order: Vec<String>,
    pub(super) counter: Option<Counter>,
}

/// A named index that counts, and is therefore not stored.
pub(super) struct Counter {
    pub(super) name: String,
    pub(super) start: i64,
    pub(super) step: i64,
    stop: i64,
}

/// The length of the periods that pandas stores as their number since 1970.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Period {
    pub(super) fn of(field: &Field) -> Option<Self> {
        let is_period = field.extension_type_name() == Some("pandas.period");
        let notes = field
            .extension_type_metadata()
            .filter(|_| is_period && *field.data_type() == DataType::Int64)?;
        Some(match serde_json::from_str::<Value>(notes).ok()?["freq"].as_str()? {
            "D" => Self::Day,
            "W-SUN" => Self::Week,
            "M" => Self::Month,
            quarter if quarter.starts_with("Q-") => Self::Quarter,
            year if year.starts_with(['A', 'Y']) => Self::Year,
            _ => return None,
        })
    }

    /// As pandas prints it.
    pub(super) fn spell(self, number: i64) -> Option<String> {
        let number = i64::from(i32::try_from(number).ok()?);
        let day = |days: i64| Some(clock::reading(SignedDuration::from_hours(24 * days))?.date());
        let within = |count: i64| (1970 + number.div_euclid(count), number.rem_euclid(count) + 1);
        Some(match self {
            Self::Day => day(number)?.to_string(),
            // Week 1 ended on Sunday, 4 January 1970.
            Self::Week => format!("{}/{}", day(7 * number - 10)?, day(7 * number - 4)?),
            Self::Month => format!("{}-{:02}", within(12).0, within(12).1),
            Self::Quarter => format!("{}Q{}", within(4).0, within(4).1),
            Self::Year => within(1).0.to_string(),
        })
    }
}

impl Pandas {
    /// `None` if another program wrote the file.
    pub(super) fn of(schema: &Schema) -> Option<Self> {
        let notes: Value = serde_json::from_str(schema.metadata().get("pandas")?).ok()?;
        let list = |key: &str| notes[key].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().map(String::from);
        let counter = |range: &Value| {
            let [start, step, stop] = ["start", "step", "stop"].map(|key| range[key].as_i64());
            Some(Counter { name: text(&range["name"])?, start: start?, step: step?, stop: stop? })
        };
        Some(Self {
            index: list("index_columns").filter_map(text).collect(),
            order: list("columns").filter_map(|column| text(&column["field_name"])).collect(),
            counter: list("index_columns").find_map(counter),
        })
    }
}

impl Counter {
    /// A part of a table has the notes of the whole, which are then not about its own rows.
    pub(super) fn counts(&self, n_rows: usize) -> bool {
        let (span, step) = (i128::from(self.stop) - i128::from(self.start), i128::from(self.step));
        step != 0 && (span + step - step.signum()) / step == n_rows as i128
    }
}

/// Whether a field that is called so holds a frame's row names, which say nothing of the rows.
pub(super) fn is_row_names(name: &str) -> bool {
    name.starts_with("__index_level_") || name == "__null_dask_index__"
}
