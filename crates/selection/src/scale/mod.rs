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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["StandardScaler"])]
pub struct StandardScaler {
    /// Whether the mean is subtracted. Sparse rows need `false`, or they would turn dense.
    #[setting(default = true)]
    with_mean: bool,
    /// Whether columns are divided by their standard deviation.
    #[setting(default = true)]
    with_std: bool,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["MinMaxScaler"])]
pub struct MinMaxScaler {
    /// The least and the greatest value of each column.
    #[setting(default = (0.0, 1.0), no_setter)]
    feature_range: (f64, f64),
}

impl MinMaxScaler {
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[settings(sklearn = ["MaxAbsScaler"])]
pub struct MaxAbsScaler {}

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
