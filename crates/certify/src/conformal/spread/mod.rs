//! How hard a row is to predict.

mod fitting;
mod term;

use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Table, Unary, Value};
use serde::{Deserialize, Serialize};
use term::Term;

/// How wide a row's interval is beside the others, and how it lies round the prediction.
///
/// It is a product of a few factors, each of which depends on the prediction or on one column. They are
/// fitted to out-of-fold residuals of the training rows, so the rows that calibrate have no part in
/// them. A factor is kept only if it is clearly there, so even noise gets intervals of one width, as
/// the default does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Spread(Parts);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Parts {
    terms: Vec<Term>,
    /// The ends of the logarithm of the factors' product. Few training rows have several large ones at once.
    range: (f64, f64),
    /// An interval reaches 1 − `skew` below the prediction, and 1 + `skew` above it.
    skew: f64,
    /// Whether no training target was negative, so that intervals end at 0.
    has_floor: bool,
}

impl TryFrom<Parts> for Spread {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        match parts.skew.abs() < 1.0
            && parts.range.0 <= parts.range.1
            && parts.terms.iter().all(Term::is_sound)
        {
            true => Ok(Self(parts)),
            false => Err(Error::damaged("the spread of its intervals is not sound")),
        }
    }
}

impl Spread {
    /// Whether every interval reaches equally far both ways, but for ending at 0.
    pub fn is_even(&self) -> bool {
        self.0.terms.is_empty() && self.0.skew == 0.0
    }

    /// The names of the columns that it depends on.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.terms.iter().filter_map(|term| term.name.as_deref())
    }

    /// The lower and upper end for each row of `features`, whose predictions are `centres`.
    ///
    /// # Errors
    /// If the rows lack a column that it depends on, or are not as many as the predictions.
    pub fn intervals(
        &self,
        features: &Features,
        centres: &[f64],
        reach: f64,
    ) -> Result<Vec<(f64, f64)>> {
        let scales = self.scales(features, centres)?;
        Ok(centres
            .iter()
            .zip(scales)
            .map(|(&centre, scale)| self.interval(centre, scale * reach))
            .collect())
    }

    /// [`intervals`](Self::intervals) in a program: the lower and the upper end.
    #[doc(hidden)]
    pub fn lower(
        &self,
        builder: &mut Builder,
        rows: &Table,
        centre: Value,
        reach: f64,
    ) -> Result<[Value; 2]> {
        let Parts { terms, range, skew, has_floor } = &self.0;
        let mut log = builder.constant([0.0]);
        for term in terms {
            let own = term.lower(builder, rows, centre)?;
            log = builder.combine(Binary::Add, log, own);
        }
        let log = builder.clamp(log, [range.0], [range.1]);
        let scale = builder.map(Unary::Exp, log);
        let radius = builder.with(Binary::Multiply, scale, [reach]);
        let [below, above] =
            [1.0 - skew, 1.0 + skew].map(|it| builder.with(Binary::Multiply, radius, [it]));
        let mut lower = builder.combine(Binary::Subtract, centre, below);
        if *has_floor && reach.is_finite() {
            let floor = builder.with(Binary::Min, centre, [0.0]);
            lower = builder.combine(Binary::Max, lower, floor);
        }
        Ok([lower, builder.combine(Binary::Add, centre, above)])
    }

    pub(super) fn interval(&self, centre: f64, radius: f64) -> (f64, f64) {
        let floor = if self.0.has_floor && radius.is_finite() {
            centre.min(0.0)
        } else {
            f64::NEG_INFINITY
        };
        ((centre - radius * (1.0 - self.0.skew)).max(floor), centre + radius * (1.0 + self.0.skew))
    }

    pub(super) fn scales(&self, features: &Features, centres: &[f64]) -> Result<Vec<f64>> {
        if centres.len() != features.n_rows() {
            return Err(Error::numerical("the model must give a number for each row"));
        }
        let mut logs = vec![0.0; centres.len()];
        for term in &self.0.terms {
            let positions = term.positions(features, centres)?;
            logs.iter_mut().zip(positions).for_each(|(log, position)| *log += term.log(position));
        }
        Ok(logs
            .into_iter()
            .map(|log: f64| log.clamp(self.0.range.0, self.0.range.1).exp())
            .collect())
    }

    /// For each of `rows`, a reach at which its interval has its target.
    pub(super) fn gaps(&self, rows: &Sample<f64>, centres: &[f64]) -> Result<Vec<f64>> {
        let Parts { skew, has_floor, .. } = self.0;
        let gap = |((&truth, &centre), scale): ((&f64, &f64), f64)| match truth > centre {
            _ if has_floor && truth < 0.0 => f64::INFINITY,
            true => excess(truth, centre) / (scale * (1.0 + skew)),
            false => excess(centre, truth) / (scale * (1.0 - skew)),
        };
        Ok(rows
            .targets()
            .iter()
            .zip(centres)
            .zip(self.scales(rows.features(), centres)?)
            .map(gap)
            .collect())
    }
}

/// `a` − `b`, and enough more that rounding cannot leave a target at that reach outside its interval.
pub(super) fn excess(a: f64, b: f64) -> f64 {
    a - b + 4.0 * f64::EPSILON * (a.abs() + b.abs())
}
