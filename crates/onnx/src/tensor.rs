//! ONNX's operators, as methods of what they work on.

use std::ops::{Add, Div, Mul, Range, Sub};

use ndarray::ArrayView2;

use crate::graph::Graph;
use crate::proto::{Attribute, Element};

/// An input, a constant or the result of a node. Most are matrices with a row for each row of data.
#[derive(Clone, Copy)]
pub(crate) struct Tensor<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) id: usize,
    /// Whether it is a single constant that is 0 or 1 only after rounding to `f32`.
    pub(crate) is_nearly_neutral: bool,
}

/// A tensor, or a number that stands for one.
pub(crate) trait Operand<'g> {
    fn tensor(self, graph: &'g Graph) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn tensor(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn tensor(self, graph: &'g Graph) -> Tensor<'g> {
        graph.scalar(self)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<'g, T: Operand<'g>> $operator<T> for Tensor<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let other = other.tensor(self.graph);
                self.kept_beside(other).with(stringify!($operator), other.kept_beside(self))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<'g> Tensor<'g> {
    /// ONNX Runtime drops a sum with a single 0 or a product with a single 1, and judges that in
    /// `f32`. It keeps one with a constant that takes its shape from the `other` side.
    fn kept_beside(self, other: Self) -> Self {
        if self.is_nearly_neutral { self.with("Expand", other.map("Shape")) } else { self }
    }

    /// An `operator` of one input.
    pub(crate) fn map(self, operator: &str) -> Self {
        self.graph.node(operator, &[self], [])
    }

    /// An `operator` of two inputs.
    pub(crate) fn with(self, operator: &str, other: impl Operand<'g>) -> Self {
        self.graph.node(operator, &[self, other.tensor(self.graph)], [])
    }

    pub(crate) fn cast(self, to: Element) -> Self {
        self.graph.node("Cast", &[self], [Attribute::int("to", to as i64)])
    }

    /// `then` where this is true, and else `otherwise`.
    pub(crate) fn choose(self, then: impl Operand<'g>, otherwise: impl Operand<'g>) -> Self {
        self.graph.node("Where", &[self, then.tensor(self.graph), otherwise.tensor(self.graph)], [])
    }

    /// The same, with `filler` in its gaps.
    pub(crate) fn filled(self, filler: impl Operand<'g>) -> Self {
        self.map("IsNaN").choose(filler, self)
    }

    /// The larger of each pair, or this side's gap. What `Max` makes of a gap differs between runtimes.
    pub(crate) fn at_least(self, least: impl Operand<'g>) -> Self {
        let least = least.tensor(self.graph);
        self.with("Less", least).choose(least, self)
    }

    /// The same, with gaps throughout each row in which `source` has one.
    pub(crate) fn with_gaps_of(self, source: Self) -> Self {
        source.map("Abs").sum(1).map("IsNaN").choose(f64::NAN, self)
    }

    /// The sums along an `axis`, which stays.
    pub(crate) fn sum(self, axis: i64) -> Self {
        self.with("ReduceSum", self.graph.integers(&[axis]))
    }

    /// This matrix times `weights`, plus a row.
    ///
    /// ONNX Runtime would fold a factor beside a `MatMul` into it, as an `f32`.
    pub(crate) fn times(self, weights: ArrayView2<'_, f64>, plus: &[f64]) -> Self {
        self.graph.node("Gemm", &[self, self.graph.matrix(weights), self.graph.row(plus)], [])
    }

    /// In `shape`, 0 keeps a length and −1 takes what is left.
    pub(crate) fn reshape(self, shape: &[i64]) -> Self {
        self.with("Reshape", self.graph.integers(shape))
    }

    /// The cells of a single column, as a list.
    pub(crate) fn flat(self) -> Self {
        self.with("Squeeze", self.graph.integers(&[1]))
    }

    pub(crate) fn slice(self, axis: usize, range: Range<usize>) -> Self {
        let [start, end, axis] = [range.start, range.end, axis].map(|it| self.graph.places(&[it]));
        self.graph.node("Slice", &[self, start, end, axis], [])
    }

    /// The rows of this table at each of `places`.
    pub(crate) fn at(self, places: Self) -> Self {
        self.with("Gather", places)
    }

    /// The columns at some `places` of a matrix that has `width`.
    pub(crate) fn columns(self, width: usize, places: &[usize]) -> Self {
        let run = places[0]..places[0] + places.len();
        if !places.iter().copied().eq(run.clone()) {
            self.graph.node(
                "Gather",
                &[self, self.graph.places(places)],
                [Attribute::int("axis", 1)],
            )
        } else if run.len() < width {
            self.slice(1, run)
        } else {
            self
        }
    }

    /// The number of rows, as a list of one.
    pub(crate) fn n_rows(self) -> Self {
        self.graph.node("Shape", &[self], [Attribute::int("end", 1)])
    }

    /// This row, once for each row of `other`.
    pub(crate) fn for_rows_of(self, other: Self) -> Self {
        self.with("Expand", self.graph.join(0, &[other.n_rows(), self.graph.integers(&[1])]))
    }

    /// In each row, adds the `terms` one after the other to the cells at their `places`.
    pub(crate) fn add_at(self, places: Self, terms: Self) -> Self {
        let how = [Attribute::int("axis", 1), Attribute::string("reduction", "add")];
        self.graph.node("ScatterElements", &[self, places, terms], how)
    }

    /// For a column of codes, a list of places in a table with a row for each of `n_listed` codes, one
    /// for all larger codes, and one for a gap.
    pub(crate) fn code_places(self, n_listed: usize) -> Self {
        let [first, other] = [0, n_listed].map(|place| self.graph.scalar(place as f64));
        let clipped = self.graph.node("Clip", &[self, first, other], []);
        self.map("IsNaN").choose((n_listed + 1) as f64, clipped).cast(Element::Integer).flat()
    }
}
