//! faer's sparse Cholesky factorisation, in an order of approximately minimum degree.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, Mat, Par, Side};
use learnable_core::sprs::CsMatView;
use learnable_core::{Context, Error, Result};
use ndarray::{Array2, ArrayView2, ShapeBuilder};

/// A factor with up to this many times the matrix's entries is quicker than iterating.
const LIGHT_FILL: usize = 24;

/// One triangle of a matrix, and the shape of its factor.
pub(super) struct Plan {
    /// Each column ends with its diagonal entry.
    pattern: SymbolicSparseColMat<usize>,
    values: Vec<f64>,
    symbolic: SymbolicCholesky<usize>,
}

pub(super) struct Factor<'a> {
    symbolic: &'a SymbolicCholesky<usize>,
    values: Vec<f64>,
}

impl Plan {
    pub(super) fn new(matrix: CsMatView<'_, f64>) -> Result<Self> {
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        for (column, entries) in matrix.outer_iterator().enumerate() {
            let diagonal = (column, entries.get(column).unwrap_or(&0.0));
            for (row, &value) in entries.iter().filter(|entry| entry.0 < column).chain([diagonal]) {
                rows.push(row);
                values.push(value);
            }
            starts.push(rows.len());
        }
        let size = matrix.rows();
        let pattern = SymbolicSparseColMat::new_checked(size, size, starts, None, rows);
        let order = SymmetricOrdering::Amd;
        let symbolic =
            factorize_symbolic_cholesky(pattern.as_ref(), Side::Upper, order, <_>::default())
                .map_err(Error::other)?;
        Ok(Self { pattern, values, symbolic })
    }

    /// Whether to factor at once, without trying to iterate.
    pub(super) fn is_light(&self, context: &Context) -> bool {
        self.symbolic.len_val() <= 2 * LIGHT_FILL * self.values.len() && self.fits(context).is_ok()
    }

    pub(super) fn fits(&self, context: &Context) -> Result<()> {
        let entries = (self.symbolic.len_val(), 1);
        context.allow_table(entries, "the sparse Cholesky factor", "use fewer rows or neighbours")
    }

    /// The factor of the matrix plus `shift` times the identity, if that is positive definite.
    pub(super) fn factor(&self, shift: f64) -> Option<Factor<'_>> {
        let mut shifted = self.values.clone();
        self.pattern.col_ptr()[1..].iter().for_each(|&end| shifted[end - 1] += shift);
        let mut values = vec![0.0; self.symbolic.len_val()];
        let room = self.symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, <_>::default());
        self.symbolic
            .factorize_numeric_llt(
                &mut values,
                SparseColMatRef::new(self.pattern.as_ref(), &shifted),
                Side::Upper,
                <_>::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(room)),
                <_>::default(),
            )
            .ok()?;
        Some(Factor { symbolic: &self.symbolic, values })
    }
}

impl Factor<'_> {
    pub(super) fn solve(&self, b: ArrayView2<'_, f64>) -> Array2<f64> {
        let mut x = Mat::from_fn(b.nrows(), b.ncols(), |row, column| b[(row, column)]);
        let room = self.symbolic.solve_in_place_scratch::<f64>(b.ncols(), Par::Seq);
        LltRef::new(self.symbolic, &self.values).solve_in_place_with_conj(
            Conj::No,
            x.as_mut(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(room)),
        );
        Array2::from_shape_fn(b.dim().f(), |place| x[place])
    }
}
