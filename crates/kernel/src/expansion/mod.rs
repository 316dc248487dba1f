//! What all kernel models are: functions f(x) = Σᵢ cᵢ K(x, xᵢ) + b over shared training rows.

mod precision;
mod running;
mod stored;
mod sums;

use learnable_core::ndarray::{Array2, ArrayView2, Axis};
use learnable_core::{ColumnNames, Error, Features, Result, Rows};
use learnable_linalg::InTasks;
use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::Real;
pub(crate) use precision::Precision;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub(crate) use sums::{Terms, add_sums, weighted_sum};

use crate::kernel::{AnyKernel, Form, Kernel};
use crate::matrix::{Matrix, ROWS_AT_ONCE, Tile, not_finite};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    /// Training rows, ascending.
    #[serde(with = "learnable_core::packed")]
    pub(crate) rows: Vec<usize>,
    #[serde(with = "learnable_core::packed")]
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercept: f64,
}

impl Function {
    /// Keeps the `terms`, each a row and a coefficient, that are not zero.
    pub(crate) fn new(terms: impl Iterator<Item = (usize, f64)>, intercept: f64) -> Self {
        let (rows, coefficients) = terms.filter(|term| term.1 != 0.0).unzip();
        Self { rows, coefficients, intercept }
    }
}

/// A function, or a type that shows one with more beside it.
pub(crate) trait HasFunction {
    fn function(&self) -> &Function;
}

impl HasFunction for Function {
    fn function(&self) -> &Function {
        self
    }
}

/// Turns the functions' values for one row into that row's outputs.
pub(crate) type Finish<'a> = &'a (dyn Fn(&[f64], &mut [f64]) + Sync);

/// A way to find the functions' values from a tile's kernel values against the support.
pub(crate) trait TileValues: Sync {
    /// `values` has a strip of zeros for each function.
    fn find<T: Real>(&self, tile: &Tile<'_, T>, columns: &[usize], values: &mut [Strip<f64>]);
}

/// The usual way: each function's terms, and its intercept.
struct Sums<'a>(&'a [Terms], &'a [f64]);

impl TileValues for Sums<'_> {
    fn find<T: Real>(&self, tile: &Tile<'_, T>, columns: &[usize], values: &mut [Strip<f64>]) {
        add_sums(tile, columns, self.0, values);
        for (strip, intercept) in values.iter_mut().zip(self.1) {
            strip.iter_mut().for_each(|value| *value += intercept);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expansion<K, F = Function> {
    pub(crate) kernel: K,
    pub(crate) functions: Vec<F>,
    /// A copy of the rows in `support`, unless the kernel is precomputed.
    pub(crate) vectors: Option<Features>,
    n_features: usize,
    precision: Precision,
    names: ColumnNames,
    /// The training rows that some function uses, ascending.
    pub(crate) support: Vec<usize>,
    /// Each function's terms, by place in `support`.
    sums: Vec<Terms>,
}

impl<K: AnyKernel, F: HasFunction> Expansion<K, F> {
    pub(crate) fn new(
        kernel: K,
        functions: Vec<F>,
        train: &Features,
        precision: Precision,
    ) -> Result<Self> {
        let (support, sums) = index(&functions);
        let vectors = match kernel.form()? {
            Form::Precomputed => None,
            _ => Some(train.select(&support)?.compact()),
        };
        let (n_features, names) = (train.n_features(), ColumnNames::of(train));
        Ok(Self { kernel, functions, vectors, n_features, precision, names, support, sums })
    }

    /// A rows × functions matrix.
    pub(crate) fn values(&self, features: &Features) -> Result<Array2<f64>> {
        self.outputs(features, self.functions.len(), &|values, out| out.copy_from_slice(values))
    }

    /// A rows × `width` matrix, which `finish` fills from zeros. The functions' values are held
    /// for only a tile at a time.
    pub(crate) fn outputs(
        &self,
        features: &Features,
        width: usize,
        finish: Finish<'_>,
    ) -> Result<Array2<f64>> {
        self.outputs_of(&Sums(&self.sums, &self.intercepts()), features, width, finish)
    }

    /// The same, with the functions' values found in another way.
    pub(crate) fn outputs_of(
        &self,
        values: &impl TileValues,
        features: &Features,
        width: usize,
        finish: Finish<'_>,
    ) -> Result<Array2<f64>> {
        let features = &*self.names.arrange(features, self.n_features)?;
        let (form, rows) = (self.kernel.form()?, features.rows()?);
        let job = Evaluation {
            n_vectors: self.support.len(),
            n_functions: self.functions.len(),
            values,
            width,
            finish,
        };
        let (support, vectors) = (&self.support[..], self.vectors.as_ref());
        let double = |rows: Rows<'_>| {
            let matrix = Matrix::<f64>::against(form, rows, support, vectors)?;
            job.run(&matrix, &Vec::from_iter(0..rows.n_rows()))
        };
        let is_large = |matrix: &Matrix<'_, f32>, row: usize| match self.precision {
            Precision::SingleUpTo(limit) => matrix.diagonal(row).abs() > limit,
            _ => false,
        };
        let single = || {
            let matrix = Matrix::<f32>::against(form, rows, support, vectors)?;
            let (large, small): (Vec<_>, Vec<_>) =
                (0..rows.n_rows()).partition(|&row| is_large(&matrix, row));
            let rough = job.run(&matrix, &small)?;
            if large.is_empty() {
                return Ok(rough);
            }
            let sharp = double(features.select(&large)?.cells())?;
            let mut outputs = Array2::zeros((rows.n_rows(), width));
            for (&row, found) in
                small.iter().zip(rough.rows()).chain(large.iter().zip(sharp.rows()))
            {
                outputs.row_mut(row).assign(&found);
            }
            Ok(outputs)
        };
        Ok(self.precision.for_rows(features).run(single, || double(rows))?.0)
    }

    /// A rows × `width` matrix, which `map` makes block by block from the rows' kernel values
    /// against the support.
    pub(crate) fn in_blocks(
        &self,
        features: &Features,
        width: usize,
        map: impl Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>>,
    ) -> Result<Array2<f64>> {
        let features = &*self.names.arrange(features, self.n_features)?;
        let (form, vectors) = (self.kernel.form()?, self.vectors.as_ref());
        let matrix = Matrix::<f64>::against(form, features.rows()?, &self.support, vectors)?;
        let columns = Vec::from_iter(0..self.support.len());
        let mut outputs = Array2::zeros((features.n_rows(), width));
        for (number, mut block) in outputs.axis_chunks_iter_mut(Axis(0), ROWS_AT_ONCE).enumerate() {
            let rows = Vec::from_iter((number * ROWS_AT_ONCE..).take(block.nrows()));
            block.assign(&map(matrix.block(&rows, &columns)?.view())?);
        }
        Ok(outputs)
    }

    fn intercepts(&self) -> Vec<f64> {
        self.functions.iter().map(|f| f.function().intercept).collect()
    }
}

impl<K: AnyKernel> Expansion<K> {
    /// A function for each of the training `rows`: its kernel value.
    pub(crate) fn of_each(kernel: K, rows: &[usize], train: &Features) -> Result<Self> {
        let functions = rows.iter().map(|&row| Function::new([(row, 1.0)].into_iter(), 0.0));
        Self::new(kernel, functions.collect(), train, Precision::Double)
    }

    /// Other `functions`, which use only rows of this one's support.
    pub(crate) fn with_functions(&self, functions: Vec<Function>) -> Result<Self> {
        let (support, sums) = index(&functions);
        let place = |row: &usize| self.support.partition_point(|other| other < row);
        let places = Vec::from_iter(support.iter().map(place));
        let vectors = self.vectors.as_ref().map(|all| all.select(&places)).transpose()?;
        let vectors = vectors.as_ref().map(Features::compact);
        let (kernel, names) = (self.kernel.clone(), self.names.clone());
        Ok(Self { kernel, functions, vectors, names, support, sums, ..*self })
    }
}

impl<F> Expansion<Kernel, F> {
    /// Functions × features: each function's w, if the kernel is u·v.
    pub(crate) fn linear_weights(&self) -> Option<Array2<f64>> {
        let rows = self.vectors.as_ref().filter(|_| self.kernel.is_linear())?.cells();
        let mut weights = Array2::zeros((self.sums.len(), self.n_features));
        for (weights, terms) in weights.outer_iter_mut().zip(&self.sums) {
            let weights = weights.into_slice()?;
            terms.iter().for_each(|&(place, factor)| rows.row(place).add_to(weights, factor));
        }
        Some(weights)
    }
}

/// For checks on a stored model.
pub(crate) fn require(holds: bool, part: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::damaged(format!("its {part} are inconsistent")))
}

fn index<F: HasFunction>(functions: &[F]) -> (Vec<usize>, Vec<Terms>) {
    let functions = || functions.iter().map(F::function);
    let mut support: Vec<usize> = functions().flat_map(|f| &f.rows).copied().collect();
    support.sort_unstable();
    support.dedup();
    let place = |row: &usize| support.partition_point(|other| other < row);
    let terms = |f: &Function| f.rows.iter().map(place).zip(f.coefficients.clone()).collect();
    let sums = functions().map(terms).collect();
    (support, sums)
}

struct Evaluation<'a, V> {
    n_vectors: usize,
    n_functions: usize,
    values: &'a V,
    width: usize,
    finish: Finish<'a>,
}

impl<V: TileValues> Evaluation<'_, V> {
    fn run<T: Real>(&self, matrix: &Matrix<'_, T>, rows: &[usize]) -> Result<Array2<f64>> {
        let columns: Vec<_> = (0..self.n_vectors).collect();
        let mut outputs = vec![0.0; rows.len() * self.width];
        let tiles = rows.par_chunks(TILE).zip(outputs.par_chunks_mut(TILE * self.width.max(1)));
        let tiles = tiles.in_tasks_of(matrix.tiles_per_task(columns.len()));
        let failed = tiles.find_map_first(|(rows, outputs)| {
            let mut totals = vec![Strip::default(); self.n_functions];
            self.values.find(&matrix.tile(rows), &columns, &mut totals);
            for (lane, outputs) in outputs.chunks_mut(self.width).enumerate() {
                let values = Vec::from_iter(totals.iter().map(|strip| strip[lane]));
                if !values.iter().all(|value| value.is_finite()) {
                    return Some(rows[lane]);
                }
                (self.finish)(&values, outputs);
            }
            None
        });
        match failed {
            Some(row) => Err(not_finite(row)),
            None => Array2::from_shape_vec((rows.len(), self.width), outputs).map_err(Error::other),
        }
    }
}

/// The methods of a model whose first field has an `expansion`.
macro_rules! support_accessors {
    () => {
        /// The kernel, with `gamma` as the number that was used.
        pub fn kernel(&self) -> &K {
            &self.0.expansion.kernel
        }

        /// The training rows that the model depends on, ascending.
        pub fn support(&self) -> &[usize] {
            &self.0.expansion.support
        }

        /// The features of those rows, unless the kernel is precomputed.
        pub fn support_vectors(&self) -> Option<&Features> {
            self.0.expansion.vectors.as_ref()
        }
    };
}

pub(crate) use support_accessors;
