//! The checks that a table is read by its names, and in any units.

use ndarray::{Axis, concatenate};

use super::Battery;
use super::checks::{close, ensure, table};
use super::fixture::{self, CLUSTERS};
use crate::prelude::*;
use crate::{Column, Schema, Target};

/// About 1e8. Powers of two change a unit without any rounding, which could break a tie.
const LARGE: f64 = (1 << 27) as f64;
const TIMESTAMP: f64 = 1.7e9;

/// Sums of values near [`TIMESTAMP`] keep fewer digits than other sums do.
const UNIT_TOLERANCE: f64 = 1e-3;

impl<L: Sync, M, T: Target> Battery<L, M, T> {
    pub(super) fn reordered_columns(&self) -> Result<()> {
        let model = self.model_of(table(self.fixture.train.clone())?)?;
        let unseen = table(self.fixture.unseen.clone())?;
        let reordered = unseen.select_columns(&[1, 2, 4, 0, 3])?;
        close(&self.output(&model, reordered)?, &self.output(&model, unseen)?, 0.0)
    }

    pub(super) fn absent_column(&self) -> Result<()> {
        let model = self.model_of(table(self.fixture.train.clone())?)?;
        let columns = ["x0", "x1", "x2", "other", "x4"].map(Column::numeric);
        let renamed = Features::table(self.fixture.unseen.clone(), Schema::new(columns.into())?)?;
        let names_it = |output: &super::Output<M>| {
            output(&model, &renamed).is_err_and(|error| error.to_string().contains("`x3`"))
        };
        ensure(self.outputs.iter().all(names_it), "rows without `x3` were not refused by its name")
    }

    pub(super) fn unused_levels(&self) -> Result<()> {
        // The shop tells the cluster and the numbers do not, so a model must go by its levels.
        let with_shops = |x: &Array2<f64>, shops: &[Option<&str>], levels: &[&str]| {
            let cell = |(row, _): (usize, usize)| {
                let place = levels.iter().position(|&it| Some(it) == shops[row % shops.len()]);
                place.map_or(f64::NAN, |place| place as f64)
            };
            let noise = x.select(Axis(1), &[CLUSTERS]);
            let cells = concatenate![Axis(1), noise, Array2::from_shape_fn((x.nrows(), 1), cell)];
            let columns = vec![Column::numeric("x"), Column::categorical("shop", levels.to_vec())];
            Features::table(cells, Schema::new(columns)?)
        };
        let train = [Some("b"), Some("d"), None, Some("b"), Some("e"), Some("f")];
        let fit = |levels| self.model_of(with_shops(&self.fixture.train, &train, levels)?);
        // Refusing categories is sound, and so is a refusal of data that cannot be separated.
        let Ok(plain) = fit(&["b", "d", "e", "f"]) else { return Ok(()) };
        let padded = fit(&["a", "b", "B", "c", "d", "e", "f", "g"])?;

        let new = [Some("b"), Some("B"), Some("c"), Some("d"), None, Some("f"), Some("z")];
        let answer =
            |model, levels| self.output(model, with_shops(&self.fixture.unseen, &new, levels)?);
        let expected = answer(&plain, &["b", "d", "e", "f", "B", "c", "z"])?;
        close(&answer(&padded, &["z", "f", "y", "d", "c", "B", "b"])?, &expected, 0.0)
    }

    pub(super) fn column_units(&self) -> Result<()> {
        self.unchanged_in(|x| x * &array![LARGE, 1.0 / LARGE, 1.0, 1.0 / LARGE, LARGE])?;
        self.unchanged_in(|x| x * LARGE)?;
        self.unchanged_in(|x| x / LARGE)
    }

    pub(super) fn column_origins(&self) -> Result<()> {
        self.unchanged_in(|x| x + &array![TIMESTAMP, 0.0, 2000.0, TIMESTAMP, 0.0])
    }

    fn unchanged_in(&self, convert: fn(&Array2<f64>) -> Array2<f64>) -> Result<()> {
        let rows = concatenate![Axis(0), self.fixture.unseen, fixture::probes()];
        let answer = |convert: fn(&Array2<f64>) -> Array2<f64>| {
            let model = self.model_of(table(convert(&self.fixture.train))?)?;
            self.output(&model, table(convert(&rows))?)
        };
        close(&answer(convert)?, &answer(Array2::clone)?, self.tolerance.max(UNIT_TOLERANCE))
    }

    pub(super) fn model_of(&self, features: Features) -> Result<M> {
        self.model(&self.sample()?.with_features(features)?)
    }
}

impl<L: Sync, M> Battery<L, M, f64> {
    pub(super) fn target_units(&self) -> Result<()> {
        let answer = |factor: f64, origin: f64| -> Result<Array2<f64>> {
            // Targets with few binary digits stay exact beside the origin.
            let convert = |y: &f64| (y * 1024.0).round() / 1024.0 * factor + origin;
            let targets = self.fixture.targets.iter().map(convert).collect();
            let model = self.model(&Sample::new(table(self.fixture.train.clone())?, targets)?)?;
            Ok((self.output(&model, table(self.fixture.unseen.clone())?)? - origin) / factor)
        };
        let (expected, tolerance) = (answer(1.0, 0.0)?, self.tolerance.max(UNIT_TOLERANCE));
        [(LARGE, 0.0), (1.0 / LARGE, 0.0), (1.0, TIMESTAMP)]
            .into_iter()
            .try_for_each(|(factor, origin)| close(&answer(factor, origin)?, &expected, tolerance))
    }
}
