//! Scalers, which shift and stretch each numeric column on its own.

mod moments;
mod scaling;

use learnable_core::prelude::*;
use learnable_core::setting;
use serde::{Deserialize, Serialize};

pub(crate) use moments::Moments;
pub use scaling::Scaling;

/// Gives each column mean 0 and variance 1, under the rows' weights. A [constant](Scaling) column
/// is only shifted.
///
/// Like the other scalers, it takes time linear in the stored values, and leaves a table's
/// categorical columns and missing cells as they are.
///
/// ```
/// use learnable_core::prelude::*;
///
/// let rows = Features::new(array![[1.0, 7.0], [5.0, 7.0]])?;
/// let scaling = learnable_selection::StandardScaler::new().fit(&rows)?;
/// assert_eq!(scaling.transform(&rows)?.to_dense()?, array![[-1.0, 0.0], [1.0, 0.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StandardScaler {
    with_mean: bool,
    with_std: bool,
}

impl Default for StandardScaler {
    fn default() -> Self {
        Self { with_mean: true, with_std: true }
    }
}

impl StandardScaler {
    /// A scaler that both centres and stretches.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the mean is subtracted. Sparse rows need `false`, or they would turn dense.
    #[must_use]
    pub fn with_mean(self, with_mean: bool) -> Self {
        Self { with_mean, ..self }
    }

    /// Sets whether columns are divided by their standard deviation.
    #[must_use]
    pub fn with_std(self, with_std: bool) -> Self {
        Self { with_std, ..self }
    }
}

impl Unsupervised for StandardScaler {
    type Model = Scaling;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Scaling> {
        Scaling::fit(sample, context, |column| {
            let shift = if self.with_mean { column.mean } else { 0.0 };
            (shift, if self.with_std { column.divisor(column.deviation) } else { 1.0 })
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// Maps each column's least and greatest value to the ends of a range, by default 0 and 1. Rows of
/// weight 0 do not count, and a constant column goes to the lower end.
///
/// Sparse rows are taken only if zero stays zero; [`MaxAbsScaler`] suits the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MinMaxScaler {
    feature_range: (f64, f64),
}

impl Default for MinMaxScaler {
    fn default() -> Self {
        Self { feature_range: (0.0, 1.0) }
    }
}

impl MinMaxScaler {
    /// A scaler to the range from 0 to 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the range.
    #[must_use]
    pub fn feature_range(self, low: f64, high: f64) -> Self {
        Self { feature_range: (low, high) }
    }
}

impl Unsupervised for MinMaxScaler {
    type Model = Scaling;

    /// # Errors
    /// If the range is not finite and ascending.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Scaling> {
        let (low, high) = self.feature_range;
        let length = setting::positive("feature_range", high - low).map_err(|_| {
            Error::setting("feature_range", format!("[{low}, {high}]"), "finite and ascending")
        })?;
        Scaling::fit(sample, context, |column| {
            let scale = column.divisor(column.greatest - column.least) / length;
            (column.least - low * scale, scale)
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// Divides each column by its largest magnitude, so that sparse rows stay sparse. Rows of weight 0
/// do not count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaxAbsScaler {}

impl MaxAbsScaler {
    /// The scaler, which has no setting.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Unsupervised for MaxAbsScaler {
    type Model = Scaling;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Scaling> {
        Scaling::fit(sample, context, |column| {
            (0.0, if column.magnitude() > 0.0 { column.magnitude() } else { 1.0 })
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
