//! Finds a model's columns in a new table.

use anyhow::{Result, bail};
use learnable_core::{Column, listed, quoted};
use learnable_data::read::Table;
use learnable_model::{Inputs, Layout, Role};

use super::Picks;

/// Columns of the new table, by index.
pub(super) struct Found {
    /// In the order that the model takes them.
    pub(super) features: Vec<usize>,
    pub(super) target: Option<usize>,
}

/// By name if both tables have a header, and otherwise by position.
pub(super) fn find(table: &Table, inputs: &Inputs, picks: &Picks) -> Result<Found> {
    let (target, dropped) = (picks.target(table)?, picks.dropped(table)?);
    let layout = if let Inputs::Table(layout) = inputs { Some(layout) } else { None };
    let found = match layout {
        Some(layout) if layout.has_header() && table.has_header() => by_name(table, layout)?,
        _ => {
            let is_free = |column: &usize| !dropped.contains(column) && Some(*column) != target;
            let columns = Vec::from_iter(table.data_columns().iter().copied().filter(is_free));
            let layout = layout.filter(|_| columns.len() == table.data_columns().len());
            let n_features = inputs.n_features();
            // A column that is empty here still has its place, unless it is only padding.
            let all = Vec::from_iter((0..table.names().len()).filter(is_free));
            let in_place =
                (!table.has_header()).then(|| by_position(all, n_features, layout.map(places)));
            let filled = || by_position(columns, n_features, layout.map(|it| it.roles().to_vec()));
            in_place.and_then(Result::ok).map_or_else(filled, Ok)?
        }
    };
    if let Some(&column) = dropped.iter().chain(&target).find(|c| found.features.contains(c)) {
        bail!("the model needs the column {} as a feature", quoted(&table.names()[column]));
    }
    Ok(Found { target: target.or(found.target), ..found })
}

fn by_name(table: &Table, layout: &Layout) -> Result<Found> {
    let names = |role| layout.with_role(role).map(Column::name);
    let mut places = table.places(&Vec::from_iter(names(Role::Feature).chain(names(Role::Target))));
    let target = names(Role::Target).next().and_then(|_| places.pop()?);
    let Some(features) = places.iter().copied().collect() else {
        let absent = names(Role::Feature).zip(places).filter(|(_, place)| place.is_none());
        bail!(
            "the model needs {}, but the columns are {}; if the first line is a row, give \
             --header no",
            listed(absent.map(|(name, _)| name)),
            listed(table.names())
        );
    };
    Ok(Found { features, target })
}

/// The role at each place of the training file. Without a header, a column is called by its
/// number, and the empty ones are not listed.
fn places(layout: &Layout) -> Vec<Role> {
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
fn by_position(columns: Vec<usize>, n_features: usize, roles: Option<Vec<Role>>) -> Result<Found> {
    let features_alone = vec![Role::Feature; n_features];
    let whole = roles.unwrap_or_else(|| [&features_alone[..], &[Role::Target]].concat());
    let without_target = whole.iter().copied().filter(|&role| role != Role::Target).collect();
    let arrangements = [whole, without_target, features_alone];
    let Some(roles) = arrangements.iter().find(|roles| roles.len() == columns.len()) else {
        bail!(
            "the model takes {n_features} features, but there are {} columns, and without a header \
             in both files they can be matched only by position; --drop leaves one out",
            columns.len()
        );
    };
    let with_role = |wanted| {
        columns.iter().zip(roles).filter(move |(_, role)| **role == wanted).map(|(&c, _)| c)
    };
    Ok(Found {
        features: with_role(Role::Feature).collect(),
        target: with_role(Role::Target).next(),
    })
}
