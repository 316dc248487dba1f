//! An expansion as an operator of a program.

use std::sync::{Arc, OnceLock};

use learnable_core::ndarray::ArrayView2;
use learnable_core::program::{
    Builder, Engine, Formula, Kernel, KernelSums, NotFinite, Room, Table, Value, no_running_form,
};
use learnable_core::{Error, Features, Result};
use learnable_linalg::pairwise::{Points, Query, Shape, Tiled};

use super::{Evaluation, Expansion, HasFunction, Sums, Terms};
use crate::kernel::{AnyKernel, Form};
use crate::matrix::{Matrix, Side, cosine_scale};

/// So few rows are done sooner one by one than in a tile.
const FEW_ROWS: usize = 8;

impl<K: AnyKernel, F: HasFunction> Expansion<K, F> {
    /// The functions' values.
    pub(crate) fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let (Form::Builtin { shape, cosine }, Some(vectors)) = (self.kernel.form()?, &self.vectors)
        else {
            return Err(no_running_form("a precomputed kernel"));
        };
        let input = builder.numbers(&self.names.arrange_table(rows, self.n_features)?)?;
        let intercepts = self.intercepts();
        if vectors.n_rows() == 0 {
            return Ok(builder.constant(intercepts));
        }
        let side = Side::new(Points::for_queries(vectors.rows()?, 1)?.into_owned(), shape, cosine);
        let (vectors, sums, tiled) = (vectors.clone(), self.sums.clone(), OnceLock::new());
        Ok(builder.engine(Running { shape, vectors, sums, intercepts, side, tiled }, input))
    }
}

#[derive(Debug)]
struct Running {
    shape: Shape,
    vectors: Features,
    sums: Vec<Terms>,
    intercepts: Vec<f64>,
    /// The vectors again, for many rows and for one.
    side: Arc<Side<'static, f64>>,
    tiled: OnceLock<Tiled>,
}

impl Running {
    fn one(&self, row: &[f64], values: &mut [f64], query: &mut Query) {
        let tiled = self.tiled.get_or_init(|| Tiled::new(&self.side.points));
        tiled.pair(self.shape, self.vectors.cells(), row, query);
        if let Some(scales) = &self.side.scales {
            let own = cosine_scale(self.shape, query.squared_norm());
            query.scale(scales.iter().map(|scale| own * scale));
        }
        query.add_up(&self.sums, values);
        values.iter_mut().zip(&self.intercepts).for_each(|(value, intercept)| *value += intercept);
    }

    fn many(&self, inputs: &[f64], values: &mut [f64]) -> Result<()> {
        let (n_rows, width) = (values.len() / self.n_outputs(), self.n_outputs());
        let rows = ArrayView2::from_shape((n_rows, self.vectors.n_features()), inputs);
        let rows = Features::new(rows.map_err(Error::other)?)?;
        let points = Points::for_queries(rows.rows()?, 1)?;
        let rows = Side::new(points, self.shape, self.side.scales.is_some());
        let job = Evaluation {
            n_vectors: self.vectors.n_rows(),
            n_functions: width,
            values: &Sums(&self.sums, &self.intercepts),
            width,
            finish: &|values, out| out.copy_from_slice(values),
        };
        let matrix = Matrix::Builtin { shape: self.shape, rows, columns: self.side.clone() };
        let found = job.run(&matrix, &Vec::from_iter(0..n_rows))?;
        values.copy_from_slice(found.as_slice().expect("a new array"));
        Ok(())
    }
}

impl Engine for Running {
    fn n_outputs(&self) -> usize {
        self.sums.len()
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], room: &mut Room) -> Result<(), NotFinite> {
        if outputs.len() > FEW_ROWS * self.n_outputs() {
            return self.many(inputs, outputs).map_err(|_| NotFinite);
        }
        // A Gaussian kernel would take a gap for no distance.
        NotFinite::among(inputs)?;
        let rows = inputs.chunks(self.vectors.n_features());
        rows.zip(outputs.chunks_mut(self.n_outputs()))
            .for_each(|(row, values)| self.one(row, values, room.get()));
        NotFinite::among(outputs)
    }

    fn formula(&self) -> Formula<'_> {
        let kernel = match self.shape {
            Shape::Polynomial { degree, gamma, coef0 } => {
                Kernel::Polynomial { degree, gamma, coef0 }
            }
            Shape::Gaussian { gamma } => Kernel::Gaussian { gamma },
            Shape::Tanh { gamma, coef0 } => Kernel::Sigmoid { gamma, coef0 },
            _ => Kernel::Linear,
        };
        Formula::KernelSums(KernelSums {
            kernel,
            is_normalized: self.side.scales.is_some(),
            vectors: self.vectors.cells().to_dense(),
            sums: self.sums.clone(),
            intercepts: self.intercepts.clone(),
        })
    }
}
