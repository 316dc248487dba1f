//! Kernel principal component analysis (Schölkopf, Smola and Müller, 1998).

use learnable_core::ndarray::{ArrayView1, Axis};
use learnable_core::prelude::*;
use learnable_core::setting;
use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::symmetric_eigen;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::expansion::{Expansion, Function, Precision, require};
use crate::kernel::{AnyKernel, Kernel};
use crate::matrix::{Matrix, not_finite};

/// The matrix, its eigenvectors and the decomposition's work space.
const SQUARE_TABLES: usize = 4;

/// Settings for kernel PCA: the directions of most variance of φ(x), about its mean.
///
/// It decomposes the centred kernel matrix, in O(n³) time and O(n²) memory for n rows. Each
/// component's sign makes its largest training score positive.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_kernel::{Kernel, KernelPca};
///
/// let line = Features::new(array![[0.0, 0.0], [3.0, 4.0], [9.0, 12.0]])?;
/// let model = KernelPca::new().kernel(Kernel::linear()).n_components(1).fit(&line)?;
/// let scores = model.transform(&line)?.to_dense()?;
/// assert!((scores[(1, 0)] - scores[(0, 0)] - 5.0).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelPca<K = Kernel> {
    #[serde(flatten)]
    kernel: K,
    #[serde(default = "default_components")]
    n_components: usize,
}

fn default_components() -> usize {
    2
}

impl Default for KernelPca {
    fn default() -> Self {
        Self { kernel: Kernel::default(), n_components: default_components() }
    }
}

impl KernelPca {
    /// The default [`Kernel`], and two components.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<K> KernelPca<K> {
    /// The kernel K(u, v) = φ(u)·φ(v).
    pub fn kernel<L: AnyKernel>(self, kernel: L) -> KernelPca<L> {
        KernelPca { kernel, n_components: self.n_components }
    }

    /// The number of outputs. Those beyond the rank of the centred matrix are zero.
    #[must_use]
    pub fn n_components(self, n_components: usize) -> Self {
        Self { n_components, ..self }
    }
}

impl<K: AnyKernel> Unsupervised for KernelPca<K> {
    type Model = KernelPcaModel<K>;

    /// # Errors
    /// If `n_components` is 0 or above the number of rows, the sample has weights, the kernel
    /// overflows, or the matrix does not fit the memory budget.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<KernelPcaModel<K>> {
        sample.refuse_weights("kernel PCA")?;
        let n = sample.n_rows();
        if setting::at_least("n_components", self.n_components, 1)? > n {
            let expected = format!("at most the number of rows, {n}");
            return Err(Error::setting("n_components", self.n_components, expected));
        }
        let alternative = "fit on a subset of the rows and transform the rest";
        context.allow_table((n, SQUARE_TABLES * n), "kernel PCA", alternative)?;
        let kernel = self.kernel.resolve(sample)?;
        let mut gram = gram(&Matrix::square(kernel.form()?, sample.features())?, n)?;

        // Centring cancels digits, so eigenvalues count as zero relative to the uncentred values.
        let noise = gram.fold(0.0, |most, value| value.abs().max(most)) * n as f64 * f64::EPSILON;
        let means = gram.sum_axis(Axis(1)) / n as f64;
        let mean = means.sum() / n as f64;
        gram.indexed_iter_mut().for_each(|((i, j), value)| *value += mean - (means[i] + means[j]));
        let eigen = symmetric_eigen(gram.view())?;

        let leading = eigen.values.iter().take(self.n_components);
        let eigenvalues: Vec<_> =
            leading.map(|&value| if value > noise { value } else { 0.0 }).collect();
        let components = eigenvalues.iter().zip(eigen.vectors.columns());
        let functions =
            components.map(|(&value, vector)| component(value, vector, &means)).collect();
        let expansion = Expansion::new(kernel, functions, sample.features(), Precision::Double)?;
        Ok(KernelPcaModel(Parts { expansion, eigenvalues }))
    }
}

fn gram(matrix: &Matrix<'_, f64>, n: usize) -> Result<Array2<f64>> {
    let all: Vec<_> = (0..n).collect();
    let mut values = vec![0.0; n * n];
    all.par_chunks(TILE).zip(values.par_chunks_mut(TILE * n)).for_each(|(rows, values)| {
        let mut strips = vec![Strip::default(); n];
        matrix.tile(rows)(&all, &mut strips);
        for (lane, row) in values.chunks_mut(n).enumerate() {
            row.iter_mut().zip(&strips).for_each(|(value, strip)| *value = strip[lane]);
        }
    });
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(not_finite((at / n).max(at % n))),
        None => Array2::from_shape_vec((n, n), values).map_err(Error::other),
    }
}

/// With coefficients that sum to zero, centring a new row's kernel values only adds a constant.
fn component(eigenvalue: f64, vector: ArrayView1<'_, f64>, means: &Array1<f64>) -> Function {
    let largest = vector.fold(0.0f64, |best, &x| if x.abs() > best.abs() { x } else { best });
    let scale = if eigenvalue > 0.0 { largest.signum() / eigenvalue.sqrt() } else { 0.0 };
    let coefficients = (&vector - vector.sum() / vector.len() as f64) * scale;
    Function::new(coefficients.iter().copied().enumerate(), -coefficients.dot(means))
}

/// Fitted kernel PCA, which maps any row to its scores.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts<K>", bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
pub struct KernelPcaModel<K = Kernel>(Parts<K>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
struct Parts<K> {
    expansion: Expansion<K>,
    eigenvalues: Vec<f64>,
}

impl<K> TryFrom<Parts<K>> for KernelPcaModel<K> {
    type Error = Error;

    fn try_from(parts: Parts<K>) -> Result<Self> {
        let count = parts.eigenvalues.len();
        require(count > 0 && count == parts.expansion.functions.len(), "components")?;
        Ok(Self(parts))
    }
}

impl<K: AnyKernel> KernelPcaModel<K> {
    /// The kernel, with `gamma` as the number that was used.
    pub fn kernel(&self) -> &K {
        &self.0.expansion.kernel
    }

    /// Each component's eigenvalue, descending: the sum of its squared training scores.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.0.eigenvalues
    }
}

impl<K: AnyKernel> Transform for KernelPcaModel<K> {
    fn transform(&self, features: &Features) -> Result<Features> {
        Features::new(self.0.expansion.values(features)?)
    }
}
