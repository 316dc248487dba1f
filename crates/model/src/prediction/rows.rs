//! A frame's rows, taken as a model's training rows were.

use std::collections::BTreeMap;
use std::ops::Range;

use learnable_core::{Column, Error, Features, LevelIndex, Result};
use learnable_data::{Frame, Indexed, Targets, Unnamed};

use super::matching::{self, Aside};
use crate::{Inputs, Notice, Refusal, Role};

/// What [`Inputs::rows`] finds in a frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewRows {
    /// As the model's pipeline takes them.
    pub features: Features,
    /// The frame's own, or else those in the column that was the target in training.
    pub targets: Option<Targets>,
}

impl Inputs {
    /// The inputs of a model that is trained on rows without named columns, and those rows.
    ///
    /// # Errors
    /// If sparse rows have no entry, or an index below their first. `source` is what they are called.
    pub fn of_unnamed(rows: Unnamed<'_>, source: &str) -> Result<(Self, Features)> {
        Ok(match rows {
            Unnamed::Array(array) => (Self::array(array.n_features()), array.clone()),
            Unnamed::Indexed(rows) => {
                let indices = own_indices(rows, source)?;
                (Self::sparse(indices.clone()), rows.within(indices)?)
            }
        })
    }

    /// The rows of `frame` for a model of these inputs. Columns are found by name, or by position if
    /// either table has no header.
    ///
    /// # Errors
    /// If a column is absent or cannot be read as in training. Also if the frame's file was read
    /// without the model, and the model might have read it otherwise.
    pub fn rows(&self, frame: &Frame, notify: &mut dyn FnMut(Notice)) -> Result<NewRows> {
        let (source, own_targets) = (frame.source(), frame.targets().cloned());
        if let Some(rows) = frame.unnamed() {
            let features = match rows {
                Unnamed::Array(array) => array.clone(),
                Unnamed::Indexed(rows) => self.indexed_rows(rows, source, notify)?,
            };
            let in_source = |error| Error::data(format!("{source}: {error}"));
            features.require_width(self.n_features()).map_err(in_source)?;
            return Ok(NewRows { features, targets: own_targets });
        }
        let find = || matching::find(frame.header(), self, &Aside::default(), frame.is_from_file());
        let (features, found, frame) = match (self, self.schema()) {
            (Self::Table(layout), Some(schema)) => {
                let width = matching::places(layout).len();
                if let Some(reason) = frame.doubt(&schema, layout.writing(), width) {
                    return Err(Refusal::ReadWithoutModel { source: source.into(), reason }.into());
                }
                let (found, frame) = (find()?, frame.like(layout.writing()));
                (frame.features_as(&found.features, &schema)?, found, frame)
            }
            _ => {
                let found = find()?;
                let table = frame.features(&found.features)?;
                let numbers =
                    table.rows().map_err(|error| Error::data(format!("{source}: {error}")))?;
                // The model may have been fitted on a table after all, and then goes by the names.
                let features = match frame.header().is_written() {
                    true => table.clone(),
                    false => Features::new(numbers.to_dense())?,
                };
                (features, found, std::borrow::Cow::Borrowed(frame))
            }
        };
        Notice::of_blank_row(&frame, &features, 0..).into_iter().for_each(notify);
        let in_column = found.target.filter(|_| own_targets.is_none());
        let in_column = in_column.map(|column| frame.targets_in(column)).transpose()?;
        Ok(NewRows { features, targets: own_targets.or(in_column) })
    }

    pub(super) fn has_feature(&self, name: &str) -> bool {
        let Self::Table(layout) = self else { return true };
        let features = Vec::from_iter(layout.with_role(Role::Feature).map(Column::name));
        learnable_core::place_columns(&features, &[name]).iter().any(Option::is_some)
    }

    /// A record's fields come in any order, so they are found by name alone.
    pub(super) fn record(&self, record: &Frame) -> Result<Features> {
        let (Self::Table(layout), Some(schema)) = (self, self.schema()) else {
            return Err(Error::unsupported(
                "the model's inputs are an array, whose columns have no names; predict a frame that \
                 is made from an array, or save the model with `Inputs::of` its training table",
            ));
        };
        let found = matching::by_name(record.header(), layout)?;
        Ok(record.like(layout.writing()).features_as(&found.features, &schema)?)
    }

    fn indexed_rows(
        &self,
        rows: &Indexed,
        source: &str,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Features> {
        let own = own_indices(rows, source)?;
        if let Self::Sparse { indices, .. } = self {
            if rows.indices().start < indices.start || own.end > indices.end {
                notify(Notice::UnseenIndices { source: source.into(), indices: indices.clone() });
            }
            return Ok(rows.within(indices.clone())?);
        }
        let (width, found) = (self.n_features(), own.len());
        if found > width {
            let reason = format!("{source} has {found} features, but the model takes {width}");
            return Err(Error::data(reason));
        }
        if rows.first_index().is_none() && own.start > 0 && found < width {
            return Err(Refusal::FirstIndexOpen { source: source.into(), width }.into());
        }
        // A scaling that was fitted to dense rows shifts their zeros.
        Features::new(rows.within(own.start..own.start + width)?.to_dense()?)
    }

    /// A notice for each column of `features` with levels that training never saw. A column whose
    /// levels the model does not all keep has none. `source` is what the rows are called.
    pub fn unseen_levels(&self, features: &Features, source: &str) -> Vec<Notice> {
        let (Self::Table(layout), Some(schema)) = (self, features.schema()) else {
            return Vec::new();
        };
        let places = BTreeMap::from_iter(schema.columns().iter().map(Column::name).zip(0usize..));
        let unseen = |known: &Column| {
            let (known_levels, &at) = (known.levels()?, places.get(known.name())?);
            let levels = Some(schema.columns()[at].levels()?).filter(|own| *own != known_levels)?;
            let (index, mut is_met) = (LevelIndex::new(known_levels), vec![false; levels.len()]);
            let cells = features.cells().iter().map(|row| row.get(at)).filter(|it| !it.is_nan());
            cells.for_each(|cell| is_met[cell as usize] = true);
            let met = levels.iter().zip(is_met).filter(|it| it.1).map(|it| it.0);
            let new = met.filter(|it| index.find(it).is_none());
            let (source, column, levels) =
                (source.into(), known.name().into(), Vec::from_iter(new.cloned()));
            (!levels.is_empty()).then_some(Notice::UnseenLevels { source, column, levels })
        };
        let whole = layout.with_role(Role::Feature).filter(|it| layout.has_all_levels(it.name()));
        whole.filter_map(unseen).collect()
    }
}

/// The rows' own indices, from the first one that their reader was told.
fn own_indices(rows: &Indexed, source: &str) -> Result<Range<usize>> {
    let own = rows.indices();
    match rows.first_index().unwrap_or(own.start) {
        first if first <= own.start => Ok(first..own.end),
        1 => Err(Refusal::IndexZero { source: source.into() }.into()),
        first => Err(Error::setting("first_index", first, "0 or 1")),
    }
}

impl Notice {
    /// That of the first row of a file that has something in it but no feature. Such a row is often
    /// no case at all, but a line of dashes or a footnote. `features` are those of these `rows`.
    pub fn of_blank_row(
        frame: &Frame,
        features: &Features,
        rows: impl IntoIterator<Item = usize>,
    ) -> Option<Self> {
        features.schema()?;
        let (_, row) = features.cells().iter().zip(rows).find(|&(cells, row)| {
            cells.entries().all(|(_, cell)| cell.is_nan()) && !frame.is_empty_row(row)
        })?;
        Some(Self::BlankRow { source: frame.source().into(), line: frame.line(row)? })
    }
}
