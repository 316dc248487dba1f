//! The running form of a model: a short list of operators, from raw columns to the answer.
//!
//! A fitted model and its steps are *lowered* once, through a [`Builder`]. The resulting [`Program`]
//! runs one row without allocating, runs many in blocks that stay in cache, and is what the ONNX
//! writer reads. It serves learnable's own crates, and may change in any release.
//!
//! ```
//! use learnable_core::prelude::*;
//! use learnable_core::program::{Binary, Builder};
//!
//! let (mut builder, table) = Builder::of_array(2);
//! let row = builder.numbers(&table)?;
//! let doubled = builder.with(Binary::Multiply, row, [2.0, -2.0]);
//! let rows = Features::new(array![[1.0, 3.0]])?;
//! let outputs = builder.finish().apply(&rows, &[doubled]).expect("the rows are dense");
//! assert_eq!(outputs[0], array![[2.0, -6.0]]);
//! # Ok::<(), Error>(())
//! ```

mod arithmetic;
mod batch;
mod builder;
mod engine;
mod levels;
mod operator;
mod run;
mod table;

pub use builder::Builder;
pub use engine::{
    Affine, Engine, Formula, Kernel, KernelSums, NotFinite, Room, Term, TreeNode, TreeTest, Trees,
};
pub use levels::Levels;
pub use operator::{Binary, Codes, Operator, Reduction, Unary, Value};
pub use run::{Route, Scratch};
pub use table::{Category, Cell, Field, Table, misfit};

use crate::{Column, Error};

/// Operators, each of which makes one [`Value`] from earlier ones.
#[derive(Debug)]
pub struct Program {
    /// Those of a table, without their levels.
    columns: Option<Vec<Column>>,
    n_columns: usize,
    number_columns: Vec<usize>,
    level_columns: Vec<(usize, Levels)>,
    operators: Vec<(Value, Operator)>,
}

/// What a model makes of a row.
#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    /// A class or a cluster.
    Classes {
        /// One for each class, of which the first largest wins. They are the model's
        /// [`Scores`](crate::Scores), if it has any.
        scores: Value,
        /// One for each class, if the model has any.
        probabilities: Option<Value>,
    },
    /// A number.
    Number(Value),
}

/// The error of a model or a step that cannot be lowered. `part` names the cause, as in
/// `a precomputed kernel`, and is empty if nothing of its kind can be.
pub fn no_running_form(part: &str) -> Error {
    Error::unsupported(part)
}

impl Program {
    /// The names and kinds of the columns that it takes, unless it takes an array.
    pub fn columns(&self) -> Option<&[Column]> {
        self.columns.as_deref()
    }

    /// The number of columns that it takes.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    /// The column of each cell of [`Operator::Numbers`].
    pub fn number_columns(&self) -> &[usize] {
        &self.number_columns
    }

    /// The column of each cell of [`Operator::Levels`], and the levels that its text is found among.
    /// A column may stand here several times, or not at all.
    pub fn level_columns(&self) -> &[(usize, Levels)] {
        &self.level_columns
    }

    /// The operators on a `route`, in order, each with the value that it makes.
    pub fn operators(&self, route: &Route) -> impl Iterator<Item = (Value, &Operator)> {
        route.steps().iter().map(|&step| (self.operators[step].0, &self.operators[step].1))
    }
}
