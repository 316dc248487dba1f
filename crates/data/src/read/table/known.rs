//! What the training table says about a table of new rows.

use std::collections::HashSet;
use std::sync::Arc;

use learnable_core::{Column, Schema, Writing, place_columns};

use super::records::Record;
use crate::cells::{Decimal, is_amount};

#[derive(Debug)]
pub(in crate::read) struct Known {
    /// Those of the features.
    names: Vec<String>,
    /// The names of those that are numbers.
    numeric: Vec<String>,
    /// Those of all columns together, in lower case.
    levels: HashSet<String>,
    pub(in crate::read) writing: Arc<Writing>,
}

impl Known {
    pub(in crate::read) fn new(features: &Schema, writing: &Writing) -> Self {
        let columns = features.columns();
        Self {
            names: columns.iter().map(|column| column.name().into()).collect(),
            numeric: (columns.iter().filter(|it| it.levels().is_none()))
                .filter(|column| !writing.times.contains_key(column.name()))
                .map(|column| column.name().into())
                .collect(),
            levels: columns
                .iter()
                .filter_map(Column::levels)
                .flatten()
                .map(|it| it.to_lowercase())
                .collect(),
            writing: writing.clone().into(),
        }
    }

    /// Whether `record` names every feature.
    pub(super) fn is_header(&self, record: Record<'_>) -> bool {
        self.writing.has_header
            && record.width() >= self.names.len()
            && self.named_in(record).count() == self.names.len()
    }

    /// Whether `record` has the name of some feature, other than a number that a row may have too.
    pub(super) fn has_name_in(&self, record: Record<'_>) -> bool {
        self.named_in(record).any(|name| !is_amount(name) && !self.has_level(name))
    }

    fn named_in(&self, record: Record<'_>) -> impl Iterator<Item = &str> {
        let names = Vec::from_iter(self.names.iter().map(String::as_str));
        let places = place_columns(&names, &Vec::from_iter(record.cells()));
        names.into_iter().zip(places).filter_map(|(name, place)| place.map(|_| name))
    }

    /// The places in `header`, ascending, of the features that are numbers. A column without a name
    /// is called by its number.
    pub(super) fn numeric_columns(&self, header: &[String]) -> Vec<usize> {
        let header = super::layout::names(header).unwrap_or_default();
        let [wanted, header] =
            [&self.numeric, &header].map(|names| Vec::from_iter(names.iter().map(String::as_str)));
        let mut places = Vec::from_iter(place_columns(&wanted, &header).into_iter().flatten());
        places.sort_unstable();
        places
    }

    pub(super) fn has_level(&self, cell: &str) -> bool {
        self.levels.contains(&cell.to_lowercase())
    }

    pub(super) fn has_one_feature(&self) -> bool {
        self.names.len() == 1
    }

    pub(super) fn delimiter(&self) -> Option<u8> {
        self.writing.delimiter.and_then(|it| u8::try_from(it).ok()).filter(u8::is_ascii)
    }

    pub(super) fn decimal(&self) -> Option<Decimal> {
        Decimal::of(&self.writing)
    }
}
