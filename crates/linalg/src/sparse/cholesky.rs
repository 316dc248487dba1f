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
use rayon::prelude::*;

/// A factor with up to this many times the matrix's entries is quicker than iterating.
const LIGHT_FILL: usize = 24;

/// One triangle of a matrix, and the shape of its factor.
pub(super) struct CholeskyAnalysis {
    /// The rows as they are ordered here: breadth first, which keeps neighbours near in memory.
    order: Vec<usize>,
    /// Each column ends with its diagonal entry.
    pattern: SymbolicSparseColMat<usize>,
    values: Vec<f64>,
    symbolic: SymbolicCholesky<usize>,
}

pub(super) struct Factor<'a> {
    analysis: &'a CholeskyAnalysis,
    values: Vec<f64>,
}

impl CholeskyAnalysis {
    pub(super) fn new(matrix: CsMatView<'_, f64>) -> Result<Self> {
        let (order, places) = breadth_first(matrix);
        let band = |originals: &[usize]| {
            let (mut entries, mut ends) = (Vec::new(), Vec::new());
            for &original in originals {
                let (start, column) = (entries.len(), places[original]);
                let all = matrix.outer_view(original).expect("a row of the matrix");
                let moved = all.iter().map(|(row, &value)| (places[row], value));
                entries.extend(moved.filter(|entry| entry.0 < column));
                entries[start..].sort_unstable_by_key(|entry| entry.0);
                entries.push((column, *all.get(original).unwrap_or(&0.0)));
                ends.push(entries.len());
            }
            (entries, ends)
        };
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        for (entries, ends) in order.par_chunks(super::BAND).map(band).collect::<Vec<_>>() {
            starts.extend(ends.iter().map(|end| rows.len() + end));
            rows.extend(entries.iter().map(|entry| entry.0));
            values.extend(entries.iter().map(|entry| entry.1));
        }
        let size = matrix.rows();
        let pattern = SymbolicSparseColMat::new_checked(size, size, starts, None, rows);
        let symbolic = factorize_symbolic_cholesky(
            pattern.as_ref(),
            Side::Upper,
            SymmetricOrdering::Amd,
            <_>::default(),
        )
        .map_err(Error::other)?;
        Ok(Self { order, pattern, values, symbolic })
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
        Some(Factor { analysis: self, values })
    }
}

impl Factor<'_> {
    pub(super) fn solve(&self, b: ArrayView2<'_, f64>) -> Array2<f64> {
        let CholeskyAnalysis { order, symbolic, .. } = self.analysis;
        let mut x = Mat::from_fn(b.nrows(), b.ncols(), |place, column| b[(order[place], column)]);
        let room = symbolic.solve_in_place_scratch::<f64>(b.ncols(), Par::Seq);
        LltRef::new(symbolic, &self.values).solve_in_place_with_conj(
            Conj::No,
            x.as_mut(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(room)),
        );
        let mut solution = Array2::zeros(b.dim().f());
        for (mut out, found) in solution.columns_mut().into_iter().zip(x.col_iter()) {
            order.iter().zip(found.iter()).for_each(|(&row, &value)| out[row] = value);
        }
        solution
    }
}

/// The rows in breadth-first order, and each row's place in that.
fn breadth_first(matrix: CsMatView<'_, f64>) -> (Vec<usize>, Vec<usize>) {
    const UNSEEN: usize = usize::MAX;
    let (mut order, mut places) = (Vec::with_capacity(matrix.rows()), vec![UNSEEN; matrix.rows()]);
    let mut roots = 0..matrix.rows();
    for next in 0..matrix.rows() {
        if next == order.len() {
            let root = roots.find(|&row| places[row] == UNSEEN).expect("a row is left");
            places[root] = next;
            order.push(root);
        }
        for &other in &matrix.indices()[matrix.indptr().outer_inds_sz(order[next])] {
            if places[other] == UNSEEN {
                places[other] = order.len();
                order.push(other);
            }
        }
    }
    (order, places)
}
