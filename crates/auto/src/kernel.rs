//! Kernel ridge regression on a few landmarks (Williams and Seeger, 2001), and the relevance of each
//! column that such a model shows (Radhakrishnan et al., 2024).
//!
//! The kernel is Matérn's of order 3/2: (1 + r)e⁻ʳ at the distance r. For n rows of d columns and m
//! landmarks, a fit takes O(nm(d + m)) time, and O(m²) memory beside the rows.

use learnable_core::ndarray::{ArrayView2, Axis, s};
use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Reduction, Table, Unary, Value};
use learnable_linalg::running::{Curve, affine};
use learnable_linalg::vector::vectorized;
use learnable_linalg::{product, solve_positive_definite};
use serde::{Deserialize, Serialize};

use crate::goal::{Rows, moments, some_of};

/// The rows whose kernel values are held at a time.
const BLOCK: usize = 1024;
/// The symmetric system is summed in bands of so many landmarks, up to its diagonal.
const BAND: usize = 128;
/// Landmarks may coincide, so this share of the system's mean diagonal is added to it.
const JITTER: f64 = 1e-11;
/// The root mean square of the distance between two rows, once their columns are scaled.
const DISTANCE: f64 = 1.0;

const RELEVANCE_ROUNDS: usize = 2;
const RELEVANCE_ROWS: usize = 3000;
const RELEVANCE_LANDMARKS: usize = 200;
const RELEVANCE_PENALTY: f64 = 0.3;
/// Slopes are noisy, so each column's squared factor gains this share of the mean one.
const BENEFIT_OF_DOUBT: f64 = 0.2;
/// The rows at which slopes are measured.
const SLOPE_ROWS: usize = 300;

/// A mean for each output, plus a weighted sum of kernel values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KernelModel {
    #[serde(with = "learnable_core::packed")]
    landmarks: Array2<f64>,
    /// Landmarks × outputs.
    #[serde(with = "learnable_core::packed")]
    weights: Array2<f64>,
    #[serde(with = "learnable_core::packed")]
    means: Array1<f64>,
}

/// `shape` of the distance r between each of `rows` and each of `landmarks`, and of e⁻ʳ.
fn between(
    rows: ArrayView2<'_, f64>,
    landmarks: ArrayView2<'_, f64>,
    shape: impl Fn(f64, f64) -> f64,
) -> Result<Array2<f64>> {
    let mut values = product(rows, landmarks.t())?;
    let norms = Vec::from_iter(landmarks.outer_iter().map(|it| it.dot(&it)));
    for (mut values, row) in values.outer_iter_mut().zip(rows.outer_iter()) {
        let (values, own) = (values.as_slice_mut().expect("a new array"), row.dot(&row));
        vectorized(
            #[inline(always)]
            |arithmetic| {
                for (value, norm) in values.iter_mut().zip(&norms) {
                    let distance = (own + norm - 2.0 * *value).max(0.0).sqrt();
                    *value = shape(distance, arithmetic.decay(-distance));
                }
            },
        );
    }
    Ok(values)
}

fn kernel(rows: ArrayView2<'_, f64>, landmarks: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    between(rows, landmarks, |distance, decay| (1.0 + distance) * decay)
}

impl KernelModel {
    /// Fits the [truths](Rows::truths) of `rows` by least squares.
    pub(crate) fn fit(
        rows: &Rows,
        n_landmarks: usize,
        penalty: f64,
        context: &Context,
    ) -> Result<Self> {
        let (points, truths) = (rows.features().to_dense()?, rows.truths());
        let weights = Array1::from_shape_fn(rows.n_rows(), |row| rows.weight(row));
        let means = truths.t().dot(&weights) / weights.sum();
        let roots = weights.sqrt().insert_axis(Axis(1));
        let residuals = (truths - &means) * &roots;

        let landmarks = points.select(Axis(0), &some_of(points.nrows(), n_landmarks, context));
        let mut system = kernel(landmarks.view(), landmarks.view())? * penalty;
        let mut sides = Array2::zeros((landmarks.nrows(), means.len()));
        for start in (0..points.nrows()).step_by(BLOCK) {
            context.report("rows", start, Some(points.nrows()))?;
            let block = s![start..points.nrows().min(start + BLOCK), ..];
            let values = kernel(points.slice(block), landmarks.view())? * roots.slice(block);
            sides += &product(values.t(), residuals.slice(block))?;
            for first in (0..landmarks.nrows()).step_by(BAND) {
                let end = landmarks.nrows().min(first + BAND);
                let band =
                    product(values.slice(s![.., first..end]).t(), values.slice(s![.., ..end]));
                system.slice_mut(s![first..end, ..end]).scaled_add(1.0, &band?);
            }
        }
        let jitter = JITTER * system.diag().mean().unwrap_or(0.0);
        system.diag_mut().mapv_inplace(|entry| entry + jitter);
        let weights = solve_positive_definite(system.view(), sides.view())?;
        Ok(Self { landmarks, weights, means })
    }

    pub(crate) fn n_landmarks(&self) -> usize {
        self.landmarks.nrows()
    }

    /// Rows × outputs.
    pub(crate) fn outputs(&self, features: &Features) -> Result<Array2<f64>> {
        features.require_width(self.landmarks.ncols())?;
        if self.weights.dim() != (self.landmarks.nrows(), self.means.len()) {
            return Err(Error::damaged("its landmarks do not match their weights"));
        }
        let values = kernel(features.to_dense()?.view(), self.landmarks.view())?;
        Ok(product(values.view(), self.weights.view())? + &self.means)
    }

    /// [`outputs`](Self::outputs), in a program.
    pub(crate) fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let norms = self.landmarks.outer_iter().map(|it| it.dot(&it));
        let others = affine(builder, rows, (-2.0 * &self.landmarks).t(), norms)?;
        let cells = builder.numbers(rows)?;
        let squares = builder.combine(Binary::Multiply, cells, cells);
        let own = builder.reduce(Reduction::Sum, squares);
        let squared = builder.combine(Binary::Add, others, own);
        let squared = builder.with(Binary::Max, squared, [0.0]);
        let distances = builder.map(Unary::Sqrt, squared);
        let exponents = builder.with(Binary::Multiply, distances, [-1.0]);
        let decays = builder.engine(Curve::Decay(exponents.width()), exponents);
        let factors = builder.with(Binary::Add, distances, [1.0]);
        let values = builder.combine(Binary::Multiply, factors, decays);
        affine(builder, &Table::of(values), self.weights.view(), self.means.iter().copied())
    }

    /// For each column, the root of the sum over `points` and outputs of the squared slope.
    fn slopes(&self, points: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        // The gradient of the kernel at x is e⁻ʳ(z − x).
        let decays = between(points, self.landmarks.view(), |_, decay| decay)?;
        let mut squares = Array1::zeros(points.ncols());
        for weights in self.weights.columns() {
            let pulls = &decays * &weights;
            let totals = pulls.sum_axis(Axis(1)).insert_axis(Axis(1));
            let gradients = product(pulls.view(), self.landmarks.view())? - &points * &totals;
            squares += &gradients.pow2().sum_axis(Axis(0));
        }
        Ok(squares.sqrt())
    }
}

/// A factor for each column, in proportion to how steeply the target changes along it. Columns that
/// mean nothing then no longer push alike rows apart.
pub(crate) fn relevances(rows: &Rows, context: &Context) -> Result<Array1<f64>> {
    let rows = match rows.at_most(RELEVANCE_ROWS, context)? {
        Rows::Measured(sample) => {
            let (mean, spread) = moments(&sample, sample.targets());
            // A few extreme targets would otherwise decide alone.
            let tame = |it: &f64| ((it - mean) / spread.max(f64::MIN_POSITIVE)).asinh();
            sample.with_targets(sample.targets().iter().map(tame).collect())?.into()
        }
        labelled => labelled,
    };
    let points = rows.features().to_dense()?;
    let variances = points.var_axis(Axis(0), 0.0);
    let normalized = |factors: Array1<f64>| {
        let distance = (2.0 * factors.pow2().dot(&variances)).sqrt();
        distance.is_normal().then(|| factors * (DISTANCE / distance))
    };
    let even = Array1::ones(points.ncols());
    let mut factors = normalized(even.clone()).unwrap_or(even);
    for round in 0..RELEVANCE_ROUNDS {
        let (scaled, context) = (&points * &factors, &context.child(round));
        let measured = scaled.select(Axis(0), &some_of(scaled.nrows(), SLOPE_ROWS, context));
        let rows = rows.with_features(Features::new(scaled)?)?;
        let model = KernelModel::fit(&rows, RELEVANCE_LANDMARKS, RELEVANCE_PENALTY, context)?;
        factors = normalized(model.slopes(measured.view())? * &factors).unwrap_or(factors);
    }
    let mean_square = factors.pow2().dot(&variances) / variances.sum();
    Ok(normalized((factors.pow2() + BENEFIT_OF_DOUBT * mean_square).sqrt()).unwrap_or(factors))
}
