//! How much of the paths' lengths an embedding leaves unexplained.

use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;

/// 1 − r² between the pairs' geodesic distances and their distances on the first 1, 2, … axes.
pub(super) fn by_dimension(squared: ArrayView2<'_, f64>, points: ArrayView2<'_, f64>) -> Vec<f64> {
    let (size, axes) = (points.nrows(), points.t().as_standard_layout().into_owned());
    // For geodesics g and embedded distances e, the sums of g, g², e, e² and ge.
    let row_sums = |row: usize| {
        let geodesics = squared.slice(s![row, ..row]).sqrt();
        let (mut apart, mut sums) = (Array1::<f64>::zeros(row), Array2::zeros((axes.nrows(), 5)));
        let own = [geodesics.sum(), geodesics.dot(&geodesics)];
        for (axis, mut sums) in axes.outer_iter().zip(sums.rows_mut()) {
            let here = axis[row];
            apart.zip_mut_with(&axis.slice(s![..row]), |sum, x| *sum += (x - here) * (x - here));
            let embedded = apart.sqrt();
            let all = [own[0], own[1], embedded.sum(), apart.sum(), embedded.dot(&geodesics)];
            sums.assign(&ndarray::aview1(&all));
        }
        sums
    };
    let sums: Vec<_> = (0..size).into_par_iter().map(row_sums).collect();
    let totals = sums.iter().fold(Array2::<f64>::zeros((axes.nrows(), 5)), |sum, row| sum + row);
    let means = totals / (size * (size - 1) / 2) as f64;
    let unexplained = |[g, gg, e, ee, ge]: [f64; 5]| {
        let (geodesic, embedded, shared) = (gg - g * g, ee - e * e, ge - g * e);
        match (geodesic > 0.0, embedded > 0.0) {
            (false, _) => 0.0,
            (_, false) => 1.0,
            _ => (1.0 - shared / geodesic * (shared / embedded)).clamp(0.0, 1.0),
        }
    };
    means.outer_iter().map(|means| unexplained(std::array::from_fn(|at| means[at]))).collect()
}
