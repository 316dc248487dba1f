//! What pandas notes of its frame beside the columns.

use arrow_schema::Schema;
use serde_json::Value;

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
