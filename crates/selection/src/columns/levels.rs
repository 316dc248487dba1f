//! Categories with many levels.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Category, Codes, Value};
use learnable_core::{Column, LevelIndex};
use serde::{Deserialize, Serialize};

use super::folds::Folds;
use crate::signal::{Grouping, Means, Signal};

const POOL: &str = "(other)";

/// For each level, how far its targets lie from those of all rows (Micci-Barreca, 2001).
///
/// The mean of a level's m rows is shrunk by m/(m + σ²/τ²), where σ² is the variance within levels
/// and τ² that between their true means. A level that training lacks gets 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LevelEffects {
    levels: Vec<String>,
    /// A row for each level, and a last one for gaps.
    #[serde(with = "learnable_core::packed")]
    effects: Array2<f64>,
}

impl LevelEffects {
    /// Also each row's effects as the other folds give them. `ratio` is τ²/σ².
    pub(super) fn fit(
        levels: &[String],
        groups: &Grouping,
        ratio: f64,
        signal: &Signal,
        folds: &Folds,
    ) -> (Self, Array2<f64>) {
        let shrunk = |weights: &[f64]| {
            let Means { mut means, sizes } = signal.means(groups, weights);
            for (mut mean, size) in means.outer_iter_mut().zip(&sizes) {
                mean *= size * ratio / (size * ratio + 1.0);
            }
            (means, sizes)
        };
        let of_folds = Vec::from_iter(folds.all().map(|it| shrunk(&folds.without(it, signal)).0));
        let rows = Array2::from_shape_fn(signal.values.dim(), |(row, output)| {
            of_folds[folds.of(row)][(groups.of_row[row] as usize, output)]
        });
        let (effects, sizes) = shrunk(&signal.weights);
        let mut kept = Vec::from_iter((0..levels.len()).filter(|&level| sizes[level] > 0.0));
        kept.sort_by_key(|&level| &levels[level]);
        let names = kept.iter().map(|&level| levels[level].clone()).collect();
        kept.push(levels.len());
        (
            Self {
                levels: names,
                effects: effects.select(learnable_core::ndarray::Axis(0), &kept),
            },
            rows,
        )
    }

    pub(super) fn n_outputs(&self) -> usize {
        self.effects.ncols()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.effects.nrows() == self.levels.len() + 1
            && self.effects.iter().all(|it| it.is_finite())
    }

    /// A row for each of `cells`, which are places among `levels`.
    pub(super) fn of(&self, levels: &[String], cells: &[f64]) -> Array2<f64> {
        let known = LevelIndex::new(&self.levels);
        let places = levels.iter().map(|level| known.find(level));
        let places = Vec::from_iter(places.chain([Some(self.levels.len())]));
        let groups = Grouping::of_levels(cells.iter().copied(), levels.len()).of_row;
        Array2::from_shape_fn((cells.len(), self.n_outputs()), |(row, output)| {
            places[groups[row] as usize].map_or(0.0, |place| self.effects[(place, output)])
        })
    }

    /// [`of`](Self::of), in a program.
    pub(super) fn lower(&self, builder: &mut Builder, category: &Category) -> Value {
        let row = |place: usize| self.effects.row(place).to_vec();
        let (listed, gap) = ((0..self.levels.len()).map(row).collect(), row(self.levels.len()));
        let effects = Codes { listed, other: vec![0.0; self.n_outputs()], gap };
        let (cell, effects) = builder.find(category, &self.levels, &effects);
        builder.lookup(cell, effects)
    }
}

/// The levels that keep their names. All others count as one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct CommonLevels(Vec<String>);

impl CommonLevels {
    /// `weights` has the total of each of `levels`, of which a common one has at `least` so much.
    pub(super) fn fit(levels: &[String], weights: &[f64], least: f64) -> Self {
        let common = levels.iter().zip(weights).filter(|it| *it.1 >= least && it.0 != POOL);
        let mut common = Vec::from_iter(common.map(|(level, _)| level.clone()));
        common.sort_unstable();
        Self(common)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn column(&self, name: String) -> Column {
        Column::categorical(name, self.0.iter().map(String::as_str).chain([POOL]))
    }

    /// The place in the [`column`](Self::column) of each of `cells`, which are places among `levels`.
    pub(super) fn of(&self, levels: &[String], cells: &[f64]) -> Array2<f64> {
        let known = LevelIndex::new(&self.0);
        let places = Vec::from_iter(levels.iter().map(|it| known.find(it).unwrap_or(self.count())));
        let place = |cell: f64| if cell.is_nan() { cell } else { places[cell as usize] as f64 };
        Array2::from_shape_fn((cells.len(), 1), |(row, _)| place(cells[row]))
    }

    /// [`of`](Self::of), in a program.
    pub(super) fn lower(&self, builder: &mut Builder, category: &Category) -> Category {
        builder.pooled(category, &self.0, Some(POOL))
    }
}
