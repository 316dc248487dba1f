//! Where one file has the columns of its table.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray, new_null_array};
use arrow_schema::{DataType, Schema};

use super::columns::Column;
use super::encoding::Encoding;
use super::folder::Keys;
use super::pandas::{Counter, Pandas};
use super::{Batch, Pick};

pub(super) struct Places {
    /// The file's own fields that must be decoded, ascending.
    pub(super) stored: Vec<Pick>,
    places: Vec<Place>,
    rows_done: usize,
}

enum Place {
    /// Among the decoded fields.
    Stored(usize, Encoding),
    /// It has no value here, and this type in the table's other files.
    Nowhere(DataType),
    /// In the name of a folder.
    Key(Option<String>),
    Counter(Counter),
}

impl Places {
    /// Those of the `picks` among the table's `columns`, in a file with this `schema` and these
    /// `keys`, if it has them all.
    pub(super) fn find(
        columns: &[Column],
        picks: &[Pick],
        schema: &Schema,
        keys: &Keys,
    ) -> Option<Self> {
        let fields =
            HashMap::<_, _>::from_iter(schema.fields().iter().map(|it| it.name()).zip(0..));
        let field_of = |pick: &Pick| fields.get(&columns[pick.field].name).copied();
        let mut stored = Vec::from_iter(
            picks.iter().filter_map(|it| Some(Pick { field: field_of(it)?, ..*it })),
        );
        stored.sort_unstable_by_key(|pick| pick.field);
        let place = |pick: &Pick| {
            let Column { name, kind, .. } = &columns[pick.field];
            let Some(field) = field_of(pick) else {
                let counter = || Pandas::of(schema)?.counter.filter(|it| it.name == *name);
                let key =
                    keys.iter().find(|(key, _)| key == name).map(|it| Place::Key(it.1.clone()));
                return key.or_else(|| counter().map(Place::Counter));
            };
            let at = stored.partition_point(|it| it.field < field);
            Some(match Encoding::of(schema.field(field)) {
                (_, DataType::Null) => Place::Nowhere(kind.clone()),
                (encoding, _) => Place::Stored(at, encoding),
            })
        };
        Some(Self { places: picks.iter().map(place).collect::<Option<_>>()?, stored, rows_done: 0 })
    }

    /// The table's columns for the file's next rows, whose fields are `stored`.
    pub(super) fn arrange(&mut self, stored: &Batch) -> Batch {
        let rows = self.rows_done..self.rows_done + stored.n_rows;
        self.rows_done = rows.end;
        let cells = |place: &Place| -> ArrayRef {
            match place {
                &Place::Stored(at, encoding) => encoding.decode(&stored.arrays[at]),
                Place::Nowhere(kind) => new_null_array(kind, rows.len()),
                Place::Key(value) => {
                    Arc::new(StringArray::from_iter(rows.clone().map(|_| value.as_deref())))
                }
                Place::Counter(Counter { start, step, .. }) => {
                    let count = |row: usize| start.wrapping_add(step.wrapping_mul(row as i64));
                    Arc::new(Int64Array::from_iter_values(rows.clone().map(count)))
                }
            }
        };
        Batch { n_rows: stored.n_rows, arrays: self.places.iter().map(cells).collect() }
    }
}
