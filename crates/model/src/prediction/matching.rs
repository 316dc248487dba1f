//! Finds a model's columns in a new table.

use learnable_core::{Column, Error, Result, quoted};
use learnable_data::Header;

use crate::{Inputs, Layout, Refusal, Role};

/// Columns of a table, by name or by number from 1, that are no features or have a further use.
#[derive(Clone, Debug, Default)]
pub struct Aside {
    /// The target, where that is not the usual column.
    pub target: Option<String>,
    /// Those that are ignored.
    pub drop: Vec<String>,
    /// Those that a frame also [keeps](learnable_data::Frame::kept) as they were written. Any column
    /// may be one, and it is used or ignored as it otherwise would be.
    pub keep: Vec<String>,
}

impl Aside {
    /// The indices in `header` of the target and of the dropped columns.
    ///
    /// # Errors
    /// If one is not there.
    pub fn positions(&self, header: &Header) -> Result<(Option<usize>, Vec<usize>)> {
        let position = |name: &String| Ok(header.position(name)?);
        let target = self.target.as_ref().map(position).transpose()?;
        Ok((target, self.drop.iter().map(position).collect::<Result<_>>()?))
    }

    /// The indices in `header` of the kept columns, each once.
    ///
    /// # Errors
    /// If one is not there.
    pub fn kept(&self, header: &Header) -> Result<Vec<usize>> {
        let mut kept = Vec::new();
        for name in &self.keep {
            let column = header.position(name)?;
            if !kept.contains(&column) {
                kept.push(column);
            }
        }
        Ok(kept)
    }

    /// For rows, called `source`, that have no named columns.
    ///
    /// # Errors
    /// If a column is named.
    pub fn require_none(&self, source: &str) -> Result<()> {
        let given = [
            ("target", self.target.is_some()),
            ("drop", !self.drop.is_empty()),
            ("keep", !self.keep.is_empty()),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => Err(Refusal::NotATable { source: source.into(), option }.into()),
            None => Ok(()),
        }
    }
}

/// Columns of the new table, by index.
pub(super) struct Found {
    /// In the order that the model takes them.
    pub(super) features: Vec<usize>,
    pub(super) target: Option<usize>,
}

/// By name if both tables have a header, and otherwise by position. The new one `is_file` if it
/// was not made in memory.
pub(super) fn find(
    header: &Header,
    inputs: &Inputs,
    aside: &Aside,
    is_file: bool,
) -> Result<Found> {
    let (target, dropped) = aside.positions(header)?;
    let layout = if let Inputs::Table(layout) = inputs { Some(layout) } else { None };
    let found = match layout {
        Some(layout) if layout.has_header() && header.is_written() => by_name(header, layout)?,
        // Columns in memory may be called by their numbers in training, and come in any order.
        Some(layout) if !is_file && let Ok(found) = by_name(header, layout) => found,
        _ => {
            let is_free = |column: &usize| !dropped.contains(column) && Some(*column) != target;
            let filled = Vec::from_iter(header.data_columns().iter().copied().filter(is_free));
            let layout = layout.filter(|_| filled.len() == header.data_columns().len());
            let features = inputs.n_features();
            // A column that is empty here still has its place, unless it is only padding.
            let all = Vec::from_iter((0..header.names().len()).filter(is_free));
            let in_place = by_position(&all, features, layout.map(places));
            (in_place.filter(|_| !header.is_written()))
                .or_else(|| by_position(&filled, features, layout.map(|it| it.roles().to_vec())))
                .ok_or_else(|| {
                    let (source, columns) = (header.source().into(), filled.len());
                    Refusal::UnmatchedColumns { source, features, columns }
                })?
        }
    };
    if let Some(&column) = dropped.iter().chain(&target).find(|c| found.features.contains(c)) {
        let (source, name) = (header.source(), quoted(&header.names()[column]));
        return Err(Error::data(format!(
            "{source}: the model needs the column {name} as a feature"
        )));
    }
    Ok(Found { target: target.or(found.target), ..found })
}

pub(super) fn by_name(header: &Header, layout: &Layout) -> Result<Found> {
    let names = |role| layout.with_role(role).map(Column::name);
    let wanted = Vec::from_iter(names(Role::Feature).chain(names(Role::Target)));
    let mut places = header.places(&wanted);
    let target = names(Role::Target).next().and_then(|_| places.pop()?);
    let Some(features) = places.iter().copied().collect() else {
        let absent = names(Role::Feature).zip(places).filter(|(_, place)| place.is_none());
        let absent = absent.map(|(name, _)| name.into()).collect();
        let (source, present) = (header.source().into(), header.names().to_vec());
        let are_text = header.is_first_line();
        return Err(Refusal::AbsentColumns { source, absent, present, are_text }.into());
    };
    Ok(Found { features, target })
}

/// The role at each place of the training file. Without a header, a column is called by its
/// number, and the empty ones are not listed.
pub(super) fn places(layout: &Layout) -> Vec<Role> {
    let mut roles = Vec::new();
    for (column, &role) in layout.columns().iter().zip(layout.roles()) {
        let number = column.name().parse::<u16>().ok().filter(|_| !layout.has_header());
        roles.resize(
            roles.len().max(usize::from(number.unwrap_or(0)).saturating_sub(1)),
            Role::Other,
        );
        roles.push(role);
    }
    roles
}

/// The table may be laid out as in training, with or without the target, or hold just the features.
/// Without its `roles`, a further column at the end is the target.
fn by_position(columns: &[usize], n_features: usize, roles: Option<Vec<Role>>) -> Option<Found> {
    let features_alone = vec![Role::Feature; n_features];
    let whole = roles.unwrap_or_else(|| [&features_alone[..], &[Role::Target]].concat());
    let without_target = whole.iter().copied().filter(|&role| role != Role::Target).collect();
    let arrangements = [whole, without_target, features_alone];
    let roles = arrangements.iter().find(|roles| roles.len() == columns.len())?;
    let with_role = |wanted| {
        columns.iter().zip(roles).filter(move |(_, role)| **role == wanted).map(|(&c, _)| c)
    };
    Some(Found {
        features: with_role(Role::Feature).collect(),
        target: with_role(Role::Target).next(),
    })
}
