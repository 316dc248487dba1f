//! What a model learned, in the names and units of its input.

use learnable_core::prelude::*;
use learnable_core::{Column, Learned};

use crate::{AnyTransform, Inputs, Model, Role};

/// A [`Learned`] array with the names of its rows and columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LearnedTable {
    /// Coefficients and centres are in the input's own units, whatever the steps scaled them to.
    /// Components are directions among the scaled features.
    pub array: Learned,
    /// Each column: an input column, or `plan=plus` for a level that has a column of its own. Those
    /// of an array are `x0`, `x1` and so on.
    pub features: Vec<String>,
    /// Each row: a class, the target, or the number of a cluster or component.
    pub rows: Vec<String>,
    /// The columns, from the one that matters most. `None` if their sizes depend on units, as those of
    /// a table do unless a step scaled them.
    pub ranking: Option<Vec<usize>>,
}

/// A feature as the model sees it: (x − `shift`) / `scale`.
#[derive(Clone)]
struct Seen {
    name: String,
    shift: f64,
    scale: f64,
}

impl Seen {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), shift: 0.0, scale: 1.0 }
    }
}

impl Model {
    /// The coefficients, centres, components or importances, if this kind of model has any.
    pub fn learned(&self) -> Option<LearnedTable> {
        let scaled = self.fitted()?.learned()?;
        let sizes = sizes(&scaled);
        let is_scaled = !matches!(self.inputs(), Inputs::Table(_))
            || self.steps().iter().any(|step| scaling(step).is_some());
        let ranking = (is_scaled || matches!(scaled, Learned::Importances(_))).then(|| {
            let mut ranking = Vec::from_iter(0..sizes.len());
            ranking.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
            ranking
        });
        let inputs = self.inputs().feature_names().into_iter().map(Seen::new).collect();
        let seen = self.steps().iter().fold(inputs, |seen, step| behind(step, seen, sizes.len()));
        if seen.len() != sizes.len() {
            // The steps do not tell what the array's columns are.
            return None;
        }
        let (rows, array) = (self.row_names(&scaled), in_own_units(scaled, &seen));
        Some(LearnedTable {
            array,
            features: distinct(seen.into_iter().map(|it| it.name)),
            rows,
            ranking,
        })
    }

    fn row_names(&self, array: &Learned) -> Vec<String> {
        let count = match array {
            Learned::Importances(_) => return Vec::new(),
            Learned::Coefficients { weights: rows, .. }
            | Learned::Centers(rows)
            | Learned::Components(rows) => rows.nrows(),
        };
        match (self.as_labeller(), self.as_regressor()) {
            // Of two classes, only the second has a function.
            (Some((_, classes)), _) => {
                classes.names()[classes.len().saturating_sub(count)..].to_vec()
            }
            (_, Some(_)) => vec![self.inputs().target().map_or("target", Column::name).into()],
            _ => (0..count).map(|row| row.to_string()).collect(),
        }
    }
}

impl Inputs {
    fn feature_names(&self) -> Vec<String> {
        let numbered = |index: usize| format!("x{index}");
        match self {
            Self::Table(layout) => {
                layout.with_role(Role::Feature).map(|it| it.name().into()).collect()
            }
            Self::Sparse { indices, used: Some(used) } => {
                used.iter().map(|place| numbered(indices.start + place)).collect()
            }
            Self::Sparse { indices, used: None } => indices.clone().map(numbered).collect(),
            Self::Array { n_features } => (0..*n_features).map(numbered).collect(),
        }
    }
}

fn scaling(step: &AnyTransform) -> Option<&learnable_selection::Scaling> {
    use AnyTransform::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};
    match step {
        StandardScaler(it) | MinMaxScaler(it) | MaxAbsScaler(it) | Scaling(it) => Some(it),
        _ => None,
    }
}

/// What `step` makes of the features. The model has `width` of them.
fn behind(step: &AnyTransform, seen: Vec<Seen>, width: usize) -> Vec<Seen> {
    if let Some(it) = scaling(step) {
        let rescaled = |(old, (shift, scale)): (Seen, (&f64, &f64))| Seen {
            shift: old.shift + old.scale * shift,
            scale: old.scale * scale,
            ..old
        };
        return seen.into_iter().zip(it.shifts().iter().zip(it.scales())).map(rescaled).collect();
    }
    match step {
        AnyTransform::Imputer(_) => seen,
        AnyTransform::OneHotEncoder(it) => {
            let encoded = |(at, old): (usize, Seen)| {
                let Some(levels) = it.levels(at) else { return vec![old] };
                let gap = it.marks_gaps(at).then(|| format!("{} is missing", old.name));
                let levels = levels.iter().map(|level| format!("{}={level}", old.name));
                levels.chain(gap).map(Seen::new).collect()
            };
            seen.into_iter().enumerate().flat_map(encoded).collect()
        }
        _ => (0..width).map(|axis| Seen::new(format!("{} {axis}", step.name()))).collect(),
    }
}

/// A column may be called `plan=a` beside the level `a` of `plan`. The later then gets a mark.
fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let marked = |mut name: String| {
        while !taken.insert(name.clone()) {
            name.push('\'');
        }
        name
    };
    names.map(marked).collect()
}

/// How much each column of `array` matters.
fn sizes(array: &Learned) -> Vec<f64> {
    let by_column = |rows: &Array2<f64>, size: fn(f64, f64) -> f64| {
        let range = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
        let ranges = rows.columns().into_iter().map(|it| it.fold((f64::MAX, f64::MIN), range));
        ranges.map(|(low, high)| size(low, high)).collect()
    };
    match array {
        Learned::Importances(shares) => shares.clone(),
        Learned::Centers(rows) => by_column(rows, |low, high| high - low),
        Learned::Coefficients { weights: rows, .. } | Learned::Components(rows) => {
            by_column(rows, |low, high| high.max(-low))
        }
    }
}

fn in_own_units(array: Learned, seen: &[Seen]) -> Learned {
    let shifts = Array1::from_iter(seen.iter().map(|it| it.shift));
    let scales = Array1::from_iter(seen.iter().map(|it| it.scale));
    match array {
        Learned::Coefficients { weights, intercepts } => {
            let weights = weights / &scales;
            Learned::Coefficients { intercepts: intercepts - weights.dot(&shifts), weights }
        }
        Learned::Centers(rows) => Learned::Centers(rows * &scales + &shifts),
        other => other,
    }
}
