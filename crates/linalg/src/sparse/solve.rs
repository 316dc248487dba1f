//! Sparse positive-definite systems.

use learnable_core::sprs::CsMatView;
use learnable_core::{Context, Error, Result};
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};

use super::cholesky::CholeskyAnalysis;
use super::{by_rows, sparse_product};
use crate::dense::{magnitude, require_conformable, require_finite};

const TOLERANCE: f64 = 1e-13;
const MOST_STEPS: usize = 2000;

/// Solves `A X = B` for a sparse, symmetric, positive-definite `A`, of which both triangles are given.
///
/// It uses Cholesky's method if the factor is sparse. Otherwise it first tries conjugate gradients,
/// to a relative residual of 1e-13.
///
/// # Errors
/// [`Error::Numerical`] if `a` is found not to be positive definite, or an entry or the solution is
/// not finite;
/// [`Error::Memory`] if the factor is needed and over budget; [`Error::Data`] if shapes do not fit.
pub fn solve_sparse(
    a: CsMatView<'_, f64>,
    b: ArrayView2<'_, f64>,
    context: &Context,
) -> Result<Array2<f64>> {
    context.install(|| {
        let a = by_rows(a)?;
        require_conformable(a.shape(), b.dim())?;
        require_finite(b)?;
        if b.is_empty() {
            return Ok(b.to_owned());
        }
        let analysis = CholeskyAnalysis::new(a)?;
        if !analysis.is_light(context)
            && let Some(solution) = conjugate_gradients(a, b, context)?
        {
            return Ok(solution);
        }
        analysis.fits(context)?;
        let solution = analysis.factor(0.0).map(|factor| factor.solve(b));
        solution.filter(|x| x.iter().all(|value| value.is_finite())).ok_or_else(|| {
            Error::numerical("the matrix is not positive definite; add a little to its diagonal")
        })
    })
}

/// All columns at once, preconditioned by the diagonal. `None` if that does not converge.
fn conjugate_gradients(
    a: CsMatView<'_, f64>,
    b: ArrayView2<'_, f64>,
    context: &Context,
) -> Result<Option<Array2<f64>>> {
    let diagonal = Array2::from_shape_fn((a.rows(), 1), |(i, _)| *a.get(i, i).unwrap_or(&0.0));
    if diagonal.iter().any(|&value| value <= 0.0) {
        return Ok(None);
    }
    let dots = |a: &Array2<f64>, b: &Array2<f64>| (a * b).sum_axis(Axis(0));
    // A column that is solved exactly has 0 over 0, and stays as it is.
    let ratios = |a: &Array1<f64>, b: &Array1<f64>| {
        Zip::from(a).and(b).map_collect(|&a, &b| if a == 0.0 { 0.0 } else { a / b })
    };
    // The sizes below are squares, which would underflow or overflow unless they start near 1.
    let scales = (&b / &diagonal.sqrt()).map_axis(Axis(0), magnitude);
    let (mut solution, mut residual) = (Array2::<f64>::zeros(b.dim()), &b / &scales);
    let mut direction = &residual / &diagonal;
    let mut sizes = dots(&residual, &direction);
    let goals = &sizes * TOLERANCE.powi(2);
    for step in 0..MOST_STEPS {
        if !sizes.iter().all(|size| size.is_finite()) {
            break;
        }
        if sizes.iter().zip(&goals).all(|(size, goal)| size <= goal) {
            solution *= &scales;
            return Ok(solution.iter().all(|value| value.is_finite()).then_some(solution));
        }
        context.report("solver steps", step, None)?;
        let image = sparse_product(a, direction.view())?;
        let lengths = ratios(&sizes, &dots(&direction, &image));
        solution += &(&direction * &lengths);
        residual -= &(image * &lengths);
        let scaled = &residual / &diagonal;
        let next = dots(&residual, &scaled);
        direction = direction * ratios(&next, &sizes) + scaled;
        sizes = next;
    }
    Ok(None)
}
