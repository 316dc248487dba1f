//! What a program is made of.

use std::ops::Range;

use super::Engine;

/// The result of one operator: the same number of cells for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) step: usize,
    pub(super) width: usize,
}

impl Value {
    /// The place of its operator in the program.
    pub fn step(self) -> usize {
        self.step
    }

    /// The cells of a row. That of [`Operator::Levels`] is known only to the finished program.
    pub fn width(self) -> usize {
        self.width
    }
}

/// One step for each row. All cells are `f64`, and NaN is a gap.
///
/// Where an operator takes several values cell by cell, one of a single cell stands for as many as
/// the others have.
#[derive(Debug)]
pub enum Operator {
    /// The row's [numeric columns](super::Program::number_columns).
    Numbers,
    /// The [code](super::Levels::code) of each of its [other columns](super::Program::level_columns).
    Levels,
    /// The same cells for every row.
    Constant(Vec<f64>),
    /// Some cells of some values, one after the other. Only this reads [`Operator::Levels`].
    Pick(Vec<(Value, Range<usize>)>),
    /// A function of each cell.
    Map(Unary, Value),
    /// A function of each pair of cells.
    Combine(Binary, Value, Value),
    /// The cell of the second value where that of the first is not 0, and else that of the third.
    Choose(Value, Value, Value),
    /// One cell from all.
    Reduce(Reduction, Value),
    /// The cells that the code in a single cell stands for. All codes have as many.
    Lookup(Value, Codes<Vec<f64>>),
    /// The [`softmax`](crate::softmax) of the cells.
    Softmax(Value),
    /// Work that is heavy enough to have loops of its own.
    Engine(Box<dyn Engine>, Value),
}

impl Operator {
    /// The values that it reads.
    pub fn inputs(&self) -> Vec<Value> {
        match *self {
            Self::Numbers | Self::Levels | Self::Constant(_) => Vec::new(),
            Self::Pick(ref runs) => runs.iter().map(|run| run.0).collect(),
            Self::Combine(_, a, b) => vec![a, b],
            Self::Choose(a, b, c) => vec![a, b, c],
            Self::Map(_, a)
            | Self::Reduce(_, a)
            | Self::Lookup(a, _)
            | Self::Softmax(a)
            | Self::Engine(_, a) => vec![a],
        }
    }
}

/// A function of a cell x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// eˣ.
    Exp,
    /// ln x.
    Ln,
    /// √x.
    Sqrt,
    /// tanh x.
    Tanh,
    /// 1 / (1 + e⁻ˣ).
    Logistic,
    /// ln(x + √(x² + 1)).
    Asinh,
    /// The largest whole number up to x.
    Floor,
    /// The nearest `f32`.
    Single,
    /// 1 for a gap, and else 0.
    IsGap,
}

/// A function of two cells a and b. Unless it says otherwise, a gap in a gives a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// a + b.
    Add,
    /// a − b.
    Subtract,
    /// a · b.
    Multiply,
    /// a / b.
    Divide,
    /// The larger. b must be no gap.
    Max,
    /// The smaller. b must be no gap.
    Min,
    /// 1 if a = b, and 0 if not or if either is a gap.
    Equals,
    /// 1 if a > b, and 0 if not or if either is a gap.
    Exceeds,
    /// 1 if a ≥ b, and 0 if not or if either is a gap.
    Reaches,
    /// a, or b where a is a gap.
    Fill,
}

/// One cell from a row's cells, none of which is a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Their sum.
    Sum,
    /// The largest.
    Max,
    /// The place of the first largest.
    ArgMax,
}

/// What each code in a cell stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Codes<T> {
    /// For the codes from 0 on.
    pub listed: Vec<T>,
    /// For all larger ones.
    pub other: T,
    /// For a gap.
    pub gap: T,
}

impl<T> Codes<T> {
    /// What `code` stands for.
    #[inline]
    pub fn get(&self, code: f64) -> &T {
        if code.is_nan() {
            &self.gap
        } else {
            self.listed.get(code as usize).unwrap_or(&self.other)
        }
    }

    /// The same codes, standing for something else.
    pub fn map<U>(&self, mut new: impl FnMut(&T) -> U) -> Codes<U> {
        let listed = self.listed.iter().map(&mut new).collect();
        Codes { listed, other: new(&self.other), gap: new(&self.gap) }
    }
}
