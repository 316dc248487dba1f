//! The columns of a typed table, as its files have them.

use std::collections::HashMap;

use arrow_schema::{DataType, Schema};
use learnable_core::{listed, quoted};

use super::encoding::Encoding;
use super::folder::Keys;
use super::pandas::{Pandas, is_row_names};
use crate::read::notes::Notes;
use crate::read::table::{cleaned, column_names, is_nameless};
use crate::{Error, Header, Result};

/// What the cells of a type are read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    /// The type of a column that has no value.
    Nothing,
    Number,
    Time {
        has_zone: bool,
    },
    Text,
    /// Lists, records and the like.
    Other,
}

impl Family {
    pub(super) fn of(kind: &DataType) -> Self {
        use DataType::*;
        match kind {
            Null => Self::Nothing,
            Dictionary(_, values) => Self::of(values),
            Timestamp(_, zone) => Self::Time { has_zone: zone.is_some() },
            Date32 | Date64 => Self::Time { has_zone: false },
            Boolean | Time32(_) | Time64(_) | Utf8 | LargeUtf8 | Utf8View => Self::Text,
            Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Self::Text,
            Duration(_) => Self::Number,
            _ if kind.is_numeric() => Self::Number,
            _ => Self::Other,
        }
    }

    fn called(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Number => "numbers",
            Self::Time { has_zone: true } => "times with a zone",
            Self::Time { has_zone: false } => "times without a zone",
            Self::Text => "text",
            Self::Other => "nested values",
        }
    }
}

pub(super) struct Column {
    /// As the file spells it.
    pub(super) name: String,
    pub(super) kind: DataType,
    /// The file that it has that type in.
    file: String,
    /// Whether every file with a value in it has that very type.
    pub(super) is_uniform: bool,
    /// How the files disagree, if they do.
    pub(super) conflict: Option<String>,
    /// Whether it is kept, and some row so far had a time other than midnight.
    pub(super) has_time_of_day: bool,
}

impl Column {
    /// Why no model can use it, to follow the words "column `x`".
    pub(super) fn fault(&self) -> Option<String> {
        let other = || {
            let what = match &self.kind {
                DataType::Struct(_) => "is nested, with a record in each cell".into(),
                DataType::Map(..) => "is nested, with a map in each cell".into(),
                DataType::Union(..) => "has cells of several types".into(),
                kind if kind.is_nested() => "is nested, with a list in each cell".into(),
                kind => format!("has the type {kind}, which is not read"),
            };
            format!("{what}; make plain columns of it, or name it in the option `drop`")
        };
        self.conflict.clone().or_else(|| (Family::of(&self.kind) == Family::Other).then(other))
    }
}

/// The columns of one file, in the order that the same table has as CSV: pandas' index first, and
/// the folders' `keys` last unless pandas has noted their place.
pub(super) fn of_file(
    file: &str,
    schema: &Schema,
    keys: &Keys,
    n_rows: Option<usize>,
) -> Vec<Column> {
    let Pandas { index, order, counter } = Pandas::of(schema).unwrap_or_default();
    let stored = schema.fields().iter().map(|it| (it.name().clone(), Encoding::of(it).1));
    let mut all = Vec::from_iter(stored);
    let counter =
        counter.filter(|it| n_rows.is_none_or(|n_rows| it.counts(n_rows))).map(|it| it.name);
    let counted = counter.iter().map(|name| (name, DataType::Int64));
    for (name, kind) in counted.chain(keys.iter().map(|(name, _)| (name, DataType::Utf8))) {
        if all.iter().all(|(known, _)| known != name) {
            all.push((name.clone(), kind));
        }
    }
    let order = order.iter().filter(|_| !keys.is_empty());
    let mut places = HashMap::new();
    for (place, name) in counter.iter().chain(&index).chain(order).enumerate() {
        places.entry(name).or_insert(place + 1);
    }
    let usual = |name: &str| if is_row_names(name) { 0 } else { usize::MAX };
    all.sort_by_key(|(name, _)| places.get(name).copied().unwrap_or_else(|| usual(name)));
    let column = |(name, kind)| Column {
        name,
        kind,
        file: file.into(),
        is_uniform: true,
        conflict: None,
        has_time_of_day: false,
    };
    all.into_iter().map(column).collect()
}

/// Adds to `columns` what those of a further `file` of the table tell.
///
/// # Errors
/// If they have other names. Row names count only if every file has them.
pub(super) fn join(columns: &mut Vec<Column>, further: Vec<Column>, file: &str) -> Result<()> {
    let mut further =
        HashMap::<_, _>::from_iter(further.into_iter().map(|it| (it.name.clone(), it)));
    columns.retain(|column| !is_row_names(&column.name) || further.contains_key(&column.name));
    let first = columns.first().map_or(String::new(), |column| column.file.clone());
    for column in columns {
        let Some(other) = further.remove(&column.name) else {
            let reason = format!("it lacks the column {} of {}", quoted(&column.name), column.file);
            return Err(Error::in_file(file, reason));
        };
        match (Family::of(&column.kind), Family::of(&other.kind)) {
            (_, Family::Nothing) => {}
            (Family::Nothing, _) => *column = other,
            (own, theirs) if own == theirs => column.is_uniform &= column.kind == other.kind,
            (own, theirs) => {
                let (own, theirs, known) = (own.called(), theirs.called(), &column.file);
                column.is_uniform = false;
                column.conflict.get_or_insert_with(|| {
                    format!("has {own} in {known}, but {theirs} in {file}; save the parts alike")
                });
            }
        }
    }
    let mut extra = Vec::from_iter(further.into_keys().filter(|name| !is_row_names(name)));
    extra.sort_unstable();
    match extra.is_empty() {
        true => Ok(()),
        false => {
            Err(Error::in_file(file, format!("it has {}, which {first} lacks", listed(&extra))))
        }
    }
}

pub(super) fn header(columns: &[Column], source: &str, notes: &mut Notes) -> Result<Header> {
    let written = Vec::from_iter(columns.iter().map(|it| cleaned(&it.name).into_owned()));
    if written.is_empty() || written.iter().filter(|name| name.is_empty()).count() > 1 {
        return Err(Error::in_file(source, "its columns have no names"));
    }
    let names = column_names(&written).map_err(|reason| Error::in_file(source, reason))?;
    let mut header = Header::new(source, names, true);
    let leading = written.iter().take_while(|it| is_nameless(it) || is_row_names(it)).count();
    let is_index = |&at: &usize| at < leading || is_row_names(&written[at]);
    if leading < written.len() {
        for at in header.data_columns.extract_if(.., |at| is_index(at)) {
            notes.remark(format!(
                "passed over the column {} as row names",
                quoted(&header.names[at])
            ));
        }
    }
    Ok(header)
}
