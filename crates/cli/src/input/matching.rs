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
            let mut columns = table.data_columns().to_vec();
            columns.retain(|column| !dropped.contains(column) && Some(*column) != target);
            let is_whole = columns.len() == table.data_columns().len();
            by_position(columns, inputs.n_features(), layout.filter(|_| is_whole))?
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

/// The table may be laid out as in training, with or without the target, or hold just the features.
/// Without a `layout`, a further column at the end is the target.
fn by_position(columns: Vec<usize>, n_features: usize, layout: Option<&Layout>) -> Result<Found> {
    let features_alone = vec![Role::Feature; n_features];
    let whole = match layout {
        Some(layout) => layout.roles().to_vec(),
        None => [&features_alone[..], &[Role::Target]].concat(),
    };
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
