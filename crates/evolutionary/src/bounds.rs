//! A box of real vectors.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use serde::{Deserialize, Serialize};

/// The share of a side, at each end, within which [`Bounds::fold`] bends.
const MARGIN: f64 = 0.05;

/// A lowest and a highest value for each coordinate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>", into = "Vec<(f64, f64)>")]
pub struct Bounds(Vec<(f64, f64)>);

impl Bounds {
    /// A box with these sides.
    ///
    /// # Errors
    /// If there is no side, or one is empty, reversed or not finite.
    pub fn new(sides: impl Into<Vec<(f64, f64)>>) -> Result<Self> {
        let sides = sides.into();
        if sides.is_empty() {
            return Err(Error::data("the bounds are empty; they need a side for each coordinate"));
        }
        for (coordinate, &(low, high)) in sides.iter().enumerate() {
            let fault = match high - low {
                width if !width.is_finite() => "not finite",
                0.0 => "empty",
                ..0.0 => "reversed",
                _ => continue,
            };
            return Err(Error::data(format!(
                "the bounds of coordinate {coordinate}, from {low} to {high}, are {fault}"
            )));
        }
        Ok(Self(sides))
    }

    /// The same side for each of `dimension` coordinates.
    ///
    /// # Errors
    /// As [`Bounds::new`].
    pub fn cube(dimension: usize, low: f64, high: f64) -> Result<Self> {
        Self::new(vec![(low, high); dimension])
    }

    /// The lowest and the highest value of each coordinate.
    pub fn sides(&self) -> &[(f64, f64)] {
        &self.0
    }

    pub(crate) fn sample(&self, random: &mut Random) -> Vec<f64> {
        self.0.iter().map(|&(low, high)| random.random_range(low..=high)).collect()
    }

    /// Maps all of space onto the box, smoothly, and leaving its inside as it is. A search that
    /// adapts its steps can then reach an optimum on a face as fast as any other.
    fn fold(&self, point: &mut [f64]) {
        for (x, &(low, high)) in point.iter_mut().zip(&self.0) {
            let margin = MARGIN * (high - low);
            if (low + margin..=high - margin).contains(x) {
                continue;
            }
            let span = high - low + 2.0 * margin;
            let around = (*x - (low - margin)).rem_euclid(2.0 * span);
            let along = around.min(2.0 * span - around);
            let bent = |gap: f64| {
                if gap < 2.0 * margin { gap * (gap / (4.0 * margin)) } else { gap - margin }
            };
            *x = if along < span / 2.0 { low + bent(along) } else { high - bent(span - along) };
        }
    }
}

/// Where a search that moves freely is evaluated.
pub(crate) fn folded(bounds: Option<&Bounds>, mut point: Vec<f64>) -> Vec<f64> {
    if let Some(bounds) = bounds {
        bounds.fold(&mut point);
    }
    point
}

/// Checks a starting point, and gives the point that is folded onto it.
pub(crate) fn unfolded(bounds: Option<&Bounds>, start: &[f64]) -> Result<Vec<f64>> {
    if start.is_empty() || !start.iter().all(|x| x.is_finite()) {
        return Err(Error::setting("start", format!("{start:?}"), "one or more finite numbers"));
    }
    let Some(Bounds(sides)) = bounds else { return Ok(start.to_vec()) };
    if sides.len() != start.len() {
        return Err(Error::data(format!(
            "the bounds have {} coordinates, but the start has {}",
            sides.len(),
            start.len()
        )));
    }
    let unfold = |(coordinate, (&x, &(low, high))): (usize, (&f64, &(f64, f64)))| {
        let margin = MARGIN * (high - low);
        match (x - low, high - x) {
            (..0.0, _) | (_, ..0.0) => Err(Error::data(format!(
                "coordinate {coordinate} starts at {x}, outside its bounds from {low} to {high}"
            ))),
            (gap, _) if gap < margin => Ok(low - margin + 2.0 * margin * (gap / margin).sqrt()),
            (_, gap) if gap < margin => Ok(high + margin - 2.0 * margin * (gap / margin).sqrt()),
            _ => Ok(x),
        }
    };
    start.iter().zip(sides).enumerate().map(unfold).collect()
}

impl TryFrom<Vec<(f64, f64)>> for Bounds {
    type Error = Error;

    fn try_from(sides: Vec<(f64, f64)>) -> Result<Self> {
        Self::new(sides)
    }
}

impl From<Bounds> for Vec<(f64, f64)> {
    fn from(bounds: Bounds) -> Self {
        bounds.0
    }
}
