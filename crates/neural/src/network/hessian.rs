//! Second derivatives of the error, and what their eigenvalues say.

use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;
use learnable_core::setting;
use learnable_linalg::symmetric_eigen;

use super::bishop::Bishop;
use super::{Network, Pass, Patterns};
use crate::Loss;

/// The second derivatives of a [`Network`]'s error by each pair of parameters.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_neural::{Activation, Curvature, Layer, Loss, Network, Patterns, Shape};
///
/// // E = ½(uv − 1)² + …, which has a saddle where both weights are 0.
/// let chain = Network::new(Shape::flat(1), vec![Layer::dense(1, Activation::Identity); 2])?;
/// let patterns = Patterns::new(&array![[1.0], [-1.0]], &array![[1.0], [-1.0]])?;
/// let hessian = chain.hessian(Loss::Squared, &patterns, &Context::new())?;
/// assert_eq!(hessian.curvature(1e-9)?, Curvature::Indefinite);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hessian {
    matrix: Array2<f64>,
    work: usize,
}

/// The signs of a [`Hessian`]'s eigenvalues. They tell the kind of a point only if its gradient is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Curvature {
    /// All are positive: a minimum.
    Positive,
    /// All are negative: a maximum.
    Negative,
    /// There are both signs: a saddle.
    Indefinite,
    /// Some are zero and the others have one sign, so second derivatives do not decide.
    Degenerate,
}

impl Hessian {
    /// The matrix, in the order of the network's parameters.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.matrix.view()
    }

    /// The multiply-adds that it took. A gradient counts as one for each connection and pattern.
    pub fn work(&self) -> usize {
        self.work
    }

    /// The eigenvalues, descending.
    ///
    /// # Errors
    /// If an entry has overflowed.
    pub fn eigenvalues(&self) -> Result<Array1<f64>> {
        Ok(symmetric_eigen(self.matrix())?.values)
    }

    /// The eigenvalue test, in which those within `tolerance` of 0 count as 0.
    ///
    /// # Errors
    /// If `tolerance` is negative, or as [`Hessian::eigenvalues`].
    pub fn curvature(&self, tolerance: f64) -> Result<Curvature> {
        let (tolerance, values) =
            (setting::non_negative("tolerance", tolerance)?, self.eigenvalues()?);
        let count = |sign: f64| values.iter().filter(|&value| sign * value > tolerance).count();
        Ok(match (count(1.0), count(-1.0)) {
            (1.., 1..) => Curvature::Indefinite,
            (positive, _) if positive == values.len() => Curvature::Positive,
            (_, negative) if negative == values.len() => Curvature::Negative,
            _ => Curvature::Degenerate,
        })
    }
}

impl Network {
    /// The exact Hessian of a network of dense layers, by the recursions of Bishop (1992).
    ///
    /// For W parameters it takes O(W²) memory, and O(W²) time for each pattern.
    ///
    /// # Errors
    /// As [`Network::gradient`], if a layer is not dense, or if the matrix exceeds the memory budget.
    pub fn hessian(&self, loss: Loss, patterns: &Patterns, context: &Context) -> Result<Hessian> {
        let (mut matrix, batch) = (self.square(context)?, patterns.batch_for(&self.architecture)?);
        let mut bishop = Bishop::new(self, loss)?;
        let inputs = batch.inputs.chunks_exact(self.input().n_values());
        for (done, pattern) in
            inputs.zip(batch.targets.chunks_exact(self.output().n_values())).enumerate()
        {
            bishop.add(pattern, &mut matrix);
            context.report("patterns", done + 1, Some(patterns.n_rows()))?;
        }
        Ok(Hessian { work: bishop.finish(&mut matrix), matrix })
    }

    /// The Hessian of any network, by central differences of its gradient, `step` to either side.
    ///
    /// It takes two gradients for each parameter. Its error is of the order of `step`², and rounding
    /// leaves it slightly unsymmetric.
    ///
    /// # Errors
    /// As [`Network::gradient`], if `step` is not positive, or if the matrix exceeds the memory budget.
    pub fn hessian_by_differences(
        &self,
        loss: Loss,
        patterns: &Patterns,
        step: f64,
        context: &Context,
    ) -> Result<Hessian> {
        let (step, batch) =
            (setting::positive("step", step)?, patterns.batch_for(&self.architecture)?);
        let (mut matrix, mut pass, mut work) = (self.square(context)?, Pass::default(), 0);
        let (mut moved, mut gradient) = (self.parameters.clone(), self.parameters.clone());
        for (at, mut row) in matrix.rows_mut().into_iter().enumerate() {
            for side in [step, -step] {
                moved[at] = self.parameters[at] + side;
                pass.differentiate(&self.architecture, &moved, loss, &batch, &mut gradient);
                row.iter_mut()
                    .zip(&gradient)
                    .for_each(|(entry, slope)| *entry += slope / (2.0 * side));
                work += self.n_connections() * patterns.n_rows();
            }
            moved[at] = self.parameters[at];
            context.report("parameters", at + 1, Some(moved.len()))?;
        }
        Ok(Hessian { matrix, work })
    }

    fn square(&self, context: &Context) -> Result<Array2<f64>> {
        self.architecture.require_slopes()?;
        let shape = (self.parameters.len(), self.parameters.len());
        context.allow_table(shape, "the Hessian", "use a smaller network")?;
        Ok(Array2::zeros(shape))
    }
}
