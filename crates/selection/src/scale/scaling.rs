//! What every scaler fits.

use learnable_core::prelude::*;
use learnable_core::{Rows, Storage};
use serde::{Deserialize, Serialize};

use super::Moments;

/// Maps each value x of column j to (x − shiftⱼ) / scaleⱼ, keeping the rows' storage and schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Scaling {
    shifts: Vec<f64>,
    scales: Vec<f64>,
}

#[derive(Deserialize)]
struct Stored {
    shifts: Vec<f64>,
    scales: Vec<f64>,
}

impl Scaling {
    /// `rule` gives a numeric column's shift and scale.
    pub(super) fn fit(sample: &Sample<()>, rule: impl Fn(&Moments) -> (f64, f64)) -> Result<Self> {
        let features = sample.features();
        let mut pairs: Vec<_> = Moments::of_columns(sample).iter().map(rule).collect();
        for (index, pair) in pairs.iter_mut().enumerate() {
            let column = features.schema().map(|schema| &schema.columns()[index]);
            if column.is_some_and(|column| column.levels().is_some()) {
                *pair = (0.0, 1.0);
            } else if !is_usable(*pair) {
                let name =
                    column.map_or(index.to_string(), |column| format!("`{}`", column.name()));
                return Err(Error::numerical(format!(
                    "the spread of column {name} is beyond the range of f64; change its unit"
                )));
            }
        }
        let (shifts, scales) = pairs.into_iter().unzip();
        let scaling = Self { shifts, scales };
        scaling.require_suitable(features).map(|()| scaling)
    }

    /// What is subtracted from each column.
    pub fn shifts(&self) -> &[f64] {
        &self.shifts
    }

    /// What each column is then divided by. All are positive.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    fn require_suitable(&self, features: &Features) -> Result<()> {
        features.require_width(self.shifts.len())?;
        match self.shifts.iter().position(|&shift| shift != 0.0) {
            Some(column) if features.storage() == Storage::Sparse => {
                Err(Error::unsupported(format!(
                    "shifting column {column} would make sparse rows dense; \
                 use `StandardScaler::with_mean(false)` or `MaxAbsScaler`, or dense rows"
                )))
            }
            _ => Ok(()),
        }
    }

    fn map(&self, column: usize, value: f64) -> f64 {
        (value - self.shifts[column]) / self.scales[column]
    }

    fn dense<T>(&self, rows: Rows<'_>, narrow: impl Fn(f64) -> T) -> Result<Array2<T>> {
        let mut values = Vec::with_capacity(rows.n_rows() * rows.n_features());
        for row in rows.iter() {
            values.extend(row.entries().map(|(column, value)| narrow(self.map(column, value))));
        }
        Array2::from_shape_vec((rows.n_rows(), rows.n_features()), values).map_err(Error::other)
    }
}

impl Transform for Scaling {
    /// # Errors
    /// Also [`Error::Unsupported`] if the rows are sparse and some shift is not zero.
    fn transform(&self, features: &Features) -> Result<Features> {
        self.require_suitable(features)?;
        let rows = features.cells();
        match (features.storage(), features.schema()) {
            (_, Some(schema)) => Features::table(self.dense(rows, |value| value)?, schema.clone()),
            (Storage::F32, _) => Features::new(self.dense(rows, |value| value as f32)?),
            (Storage::Sparse, _) => {
                let mut matrix = rows.to_sparse();
                for mut row in matrix.outer_iterator_mut() {
                    row.iter_mut().for_each(|(column, value)| *value = self.map(column, *value));
                }
                Features::new(matrix)
            }
            _ => Features::new(self.dense(rows, |value| value)?),
        }
    }
}

fn is_usable((shift, scale): (f64, f64)) -> bool {
    shift.is_finite() && scale.is_finite() && scale > 0.0
}

impl TryFrom<Stored> for Scaling {
    type Error = Error;

    fn try_from(Stored { shifts, scales }: Stored) -> Result<Self> {
        let mut pairs = shifts.iter().copied().zip(scales.iter().copied());
        if shifts.len() != scales.len() || !pairs.all(is_usable) {
            return Err(Error::data(
                "a scaling needs a finite shift and a positive scale for each column",
            ));
        }
        Ok(Self { shifts, scales })
    }
}
