//! Classical scaling: coordinates from squared distances.
//!
//! They are linear in a point's squared distances to some reference points, which places any other
//! point too.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_linalg::{Lanczos, product};
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Eigenvalues below this share of the largest are rounding error.
const NOISE: f64 = 1e-13;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// Each reference's mean squared distance to them all.
    #[serde(with = "learnable_core::packed")]
    means: Array1<f64>,
    /// References × components.
    #[serde(with = "learnable_core::packed")]
    axes: Array2<f64>,
    pub(crate) eigenvalues: Vec<f64>,
    pub(crate) converged: bool,
}

impl Scaling {
    pub(crate) fn fit(
        squared: ArrayView2<'_, f64>,
        count: usize,
        context: &Context,
    ) -> Result<Self> {
        let size = squared.nrows();
        // Searching at right angles to the constant vector does the centring.
        let solver = Lanczos::new(count).excluding(constant(size));
        let eigen = solver.largest(size, |block| Ok(product(squared, block)? * -0.5), context)?;
        let least = NOISE * eigen.values[0].abs();
        let eigenvalues = eigen.values.mapv(|value| if value > least { value } else { 0.0 });
        let scales = eigenvalues.mapv(|value| if value > 0.0 { -0.5 / value.sqrt() } else { 0.0 });
        let mean = |row| squared.row(row).sum() / size as f64;
        Ok(Self {
            means: (0..size).into_par_iter().map(mean).collect::<Vec<_>>().into(),
            axes: eigen.vectors * scales,
            eigenvalues: eigenvalues.to_vec(),
            converged: eigen.converged,
        })
    }

    pub(crate) fn n_components(&self) -> usize {
        self.eigenvalues.len()
    }

    /// Whether this is a sound scaling of `count` references.
    pub(crate) fn has_references(&self, count: usize) -> bool {
        (1..count).contains(&self.n_components())
            && self.means.len() == count
            && self.axes.dim() == (count, self.n_components())
    }

    /// The coordinates of points, from a row of squared distances to the references for each.
    pub(crate) fn place(&self, squared: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.share(0..self.means.len(), squared)
    }

    /// What some of the references add to [`Scaling::place`].
    pub(crate) fn share(
        &self,
        of: Range<usize>,
        squared: ArrayView2<'_, f64>,
    ) -> Result<Array2<f64>> {
        let axes = self.axes.slice(s![of.clone(), ..]);
        let offsets = product(self.means.slice(s![of]).insert_axis(Axis(0)), axes)?;
        Ok(product(squared, axes)? - offsets)
    }
}

/// The unit vector with equal entries, as a column.
pub(crate) fn constant(size: usize) -> Array2<f64> {
    Array2::from_elem((size, 1), (size as f64).sqrt().recip())
}
