//! Operators that the crate of a model family runs, and what they compute in plain terms.

use std::any::Any;
use std::fmt::Debug;

use ndarray::Array2;

use super::{Codes, Unary};

/// An operator with loops of its own.
pub trait Engine: Debug + Send + Sync {
    /// The cells that it makes of a row.
    fn n_outputs(&self) -> usize;

    /// Sets the `outputs` of one or more rows from their `inputs`. Both are row by row.
    ///
    /// A single row takes no lock, enters no pool, and after the first call with this `room` allocates
    /// nothing.
    fn run(&self, inputs: &[f64], outputs: &mut [f64], room: &mut Room) -> Result<(), NotFinite>;

    /// What it computes, for another program to do the same.
    fn formula(&self) -> Formula<'_>;
}

/// A row has a gap that the model does not take, or is so large that its score overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotFinite;

impl NotFinite {
    /// This error, unless all `cells` are finite.
    #[inline]
    pub fn among(cells: &[f64]) -> Result<(), Self> {
        if cells.iter().fold(true, |all, cell| all & cell.is_finite()) { Ok(()) } else { Err(Self) }
    }
}

/// Working memory that one engine keeps from call to call.
#[derive(Debug, Default)]
pub struct Room(Option<Box<dyn Any + Send>>);

impl Room {
    /// What the last call left, or else the default.
    ///
    /// # Panics
    /// If that call asked for another type.
    #[inline]
    pub fn get<T: Any + Default + Send>(&mut self) -> &mut T {
        let kept = self.0.get_or_insert_with(|| Box::new(T::default()));
        kept.downcast_mut().expect("an engine keeps to one type")
    }
}

/// What an [`Engine`] computes.
#[derive(Clone, Debug)]
pub enum Formula<'a> {
    /// A function of each cell.
    Map(Unary),
    /// An affine map.
    Affine(&'a Affine),
    /// Sums over trees.
    Trees(Trees),
    /// Sums of kernel values.
    KernelSums(KernelSums),
    /// Probabilities p of this many classes, from pairwise ones (Wu, Lin and Weng, 2004).
    ///
    /// The input has, for each pair a < b by a and then b, the probability r of b given a or b, strictly
    /// between 0 and 1. The result sums to 1, and minimises Σ (r pₐ − (1 − r) p_b)² over the pairs.
    Coupling(usize),
}

/// The intercepts, plus what each cell of a row adds.
#[derive(Clone, Debug)]
pub struct Affine {
    /// One for each cell.
    pub terms: Vec<Term>,
    /// It has a column for each output.
    pub weights: Array2<f64>,
    /// One for each output.
    pub intercepts: Vec<f64>,
}

/// What one cell adds to an [`Affine`] map.
#[derive(Clone, Debug)]
pub enum Term {
    /// Itself, times this row of the weights.
    Number(usize),
    /// The row of the weights that its code stands for, if any.
    Code(Codes<Option<usize>>),
}

/// For each output, its start plus what the row's leaf in each tree adds, tree by tree.
#[derive(Clone, Debug)]
pub struct Trees {
    /// One for each output.
    pub start: Vec<f64>,
    /// The nodes of each tree. The root is the first, and children come after their parent.
    pub trees: Vec<Vec<TreeNode>>,
}

/// A node of one of some [`Trees`].
#[derive(Clone, Debug)]
pub enum TreeNode {
    /// Some outputs, each with what is added to it.
    Leaf(Vec<(usize, f64)>),
    /// A test, and the place of the child for rows that pass it. The other child follows that.
    Fork(TreeTest, usize),
}

/// What a row must pass to go left.
#[derive(Clone, Debug)]
pub enum TreeTest {
    /// A cell is at most a threshold.
    AtMost {
        /// Its place in the row.
        cell: usize,
        /// The largest that passes.
        threshold: f64,
        /// Whether a gap passes.
        gap_passes: bool,
    },
    /// A cell is one of some [codes](super::Levels::code).
    Among {
        /// Its place in the row.
        cell: usize,
        /// Those that pass, ascending.
        codes: Vec<u32>,
        /// Whether a gap passes.
        gap_passes: bool,
    },
    /// The row, which has no gap, lies on or below a hyperplane.
    Below {
        /// One for each cell.
        weights: Vec<f64>,
        /// The largest dot product with the weights that passes.
        threshold: f64,
    },
}

/// For each output, its intercept plus a weighted sum of the row's kernel values with some vectors.
#[derive(Clone, Debug)]
pub struct KernelSums {
    /// K.
    pub kernel: Kernel,
    /// Whether K(u, v) is divided by √(K(u, u) K(v, v)), or is 0 unless both of those are positive.
    pub is_normalized: bool,
    /// One in each row.
    pub vectors: Array2<f64>,
    /// For each output, some rows of `vectors`, ascending, each with its coefficient.
    pub sums: Vec<Vec<(usize, f64)>>,
    /// One for each output.
    pub intercepts: Vec<f64>,
}

/// A function K(u, v).
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the formulas name the fields")]
pub enum Kernel {
    /// u·v.
    Linear,
    /// (`gamma` u·v + `coef0`) to the power `degree`.
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    /// exp(−`gamma` ‖u − v‖²).
    Gaussian { gamma: f64 },
    /// tanh(`gamma` u·v + `coef0`).
    Sigmoid { gamma: f64, coef0: f64 },
}
