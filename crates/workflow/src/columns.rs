//! What a training table's columns are for.

use learnable_core::{Column, Features, Result, Schema};
use learnable_data::{Frame, Header};
use learnable_model::{Aside, Layout, Refusal, Role};

/// What the columns of a training table are for, by name or by number from 1. All others are
/// features. A [`Workflow`](crate::Workflow) has a method for each field, and takes them at once
/// from a front end.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Columns {
    /// The target, and the columns that are ignored.
    pub aside: Aside,
    /// The weights of the rows.
    pub weights: Option<String>,
    /// The column that marks rows which belong together, such as one patient's.
    pub group: Option<String>,
    /// Those that hold categories, even if they are numbers.
    pub categorical: Vec<String>,
    /// Whether the last free column is the target, if none is named. By default it is, unless the
    /// method needs no target or the frame has [its own](Frame::targets).
    pub last_is_target: Option<bool>,
}

/// Columns of a training table, by index.
pub(crate) struct Chosen {
    pub(crate) features: Vec<usize>,
    pub(crate) target: Option<usize>,
    pub(crate) weights: Option<usize>,
    pub(crate) group: Option<usize>,
    pub(crate) categorical: Vec<usize>,
}

impl Columns {
    pub(crate) fn choose(&self, header: &Header, needs_target: bool) -> Result<Chosen> {
        let categorical = positions(header, &self.categorical)?;
        let (weights, group) = (position(header, &self.weights)?, position(header, &self.group)?);
        let (target, mut others) = self.aside.positions(header)?;
        others.extend(weights.into_iter().chain(group));

        let mut features = header.data_columns().to_vec();
        features.retain(|column| !others.contains(column));
        let target = match target {
            Some(target) if others.contains(&target) => {
                let column = header.names()[target].clone();
                return Err(Refusal::TargetHasOtherUse { column }.into());
            }
            None if self.last_is_target.unwrap_or(needs_target) => features.last().copied(),
            target => target,
        };
        features.retain(|&column| Some(column) != target);
        if features.is_empty() {
            return Err(Refusal::NoFeatures { columns: header.data_columns().len() }.into());
        }
        Ok(Chosen { features, target, weights, group, categorical })
    }

    /// For rows, called `source`, that have no named columns.
    pub(crate) fn require_none(&self, source: &str) -> Result<()> {
        self.aside.require_none(source)?;
        let given = [
            ("categorical", !self.categorical.is_empty()),
            ("weights", self.weights.is_some()),
            ("group", self.group.is_some()),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => Err(Refusal::NotATable { source: source.into(), option }.into()),
            None => Ok(()),
        }
    }
}

impl Chosen {
    /// The columns that are needed and are no features.
    pub(crate) fn others(&self) -> Vec<usize> {
        [self.target, self.weights, self.group].into_iter().flatten().collect()
    }

    /// The names of the `features` that only their cells make categorical.
    pub(crate) fn undeclared(&self, header: &Header, features: &Features) -> Vec<String> {
        let guessed = self.features.iter().zip(columns_of(features)).filter(|&(&at, column)| {
            column.levels().is_some() && !header.is_declared_categorical(at)
        });
        guessed.map(|(_, column)| column.name().into()).collect()
    }

    /// `features` are those of the chosen columns of `frame`.
    pub(crate) fn layout(&self, frame: &Frame, features: &Features) -> Result<Layout> {
        let (header, read) = (frame.header(), columns_of(features));
        let describe = |&column: &usize| match self.features.binary_search(&column) {
            Ok(place) => (read[place].clone(), Role::Feature),
            Err(_) => {
                let role = if self.target == Some(column) { Role::Target } else { Role::Other };
                (Column::numeric(&header.names()[column]), role)
            }
        };
        let writing = frame.writing(&[&self.features[..], &self.others()].concat());
        let layout = Layout::new(header.data_columns().iter().map(describe), header.is_written())?;
        Ok(layout.written(writing))
    }
}

pub(crate) fn columns_of(features: &Features) -> &[Column] {
    features.schema().map_or(&[], Schema::columns)
}

pub(crate) fn position(header: &Header, column: &Option<String>) -> Result<Option<usize>> {
    Ok(column.as_ref().map(|column| header.position(column)).transpose()?)
}

pub(crate) fn positions(header: &Header, columns: &[String]) -> Result<Vec<usize>> {
    columns.iter().map(|column| Ok(header.position(column)?)).collect()
}
