//! The functions of cells, from operators that ONNX Runtime has in double precision.

use std::f64::consts::LN_2;

use learnable_core::program::{Binary, Reduction, Unary};

use crate::proto::{Attribute, Element};
use crate::tensor::Tensor;

pub(crate) fn map(function: Unary, x: Tensor<'_>) -> Tensor<'_> {
    match function {
        Unary::Exp => x.map("Exp"),
        Unary::Ln => x.map("Log"),
        Unary::Sqrt => x.map("Sqrt"),
        Unary::Tanh => x.map("Tanh"),
        // `Sigmoid` loses the digits of small probabilities.
        Unary::Logistic => (x.map("Neg").map("Exp") + 1.0).map("Reciprocal"),
        Unary::Asinh => asinh(x),
        // Only recent versions have `Floor`.
        Unary::Floor => {
            let nearest = x.map("Round");
            nearest - nearest.with("Greater", x).cast(Element::Double)
        }
        Unary::Single => x.cast(Element::Single).cast(Element::Double),
        Unary::IsGap => x.map("IsNaN").cast(Element::Double),
    }
}

/// The definition loses the digits of a small `x`, and overflows for a large one.
fn asinh(x: Tensor<'_>) -> Tensor<'_> {
    let (size, square) = (x.map("Abs"), x * x);
    let small = size * ((square * (3.0 / 40.0) - 1.0 / 6.0) * square + 1.0);
    let middling = (size + (square + 1.0).map("Sqrt")).map("Log");
    let large = size.map("Log") + LN_2;
    let of_size = size.with("Greater", 1e8).choose(large, middling);
    let of_size = size.with("Less", 5e-3).choose(small, of_size);
    x.with("Less", 0.0).choose(of_size.map("Neg"), of_size)
}

pub(crate) fn combine<'g>(function: Binary, a: Tensor<'g>, b: Tensor<'g>) -> Tensor<'g> {
    match function {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Max => a.at_least(b),
        Binary::Min => a.with("Greater", b).choose(b, a),
        Binary::Equals => a.with("Equal", b).cast(Element::Double),
        Binary::Exceeds => a.with("Greater", b).cast(Element::Double),
        Binary::Reaches => a.with("GreaterOrEqual", b).cast(Element::Double),
        Binary::Fill => a.filled(b),
    }
}

/// A row that the program would have refused has NaN here, and must not come out as the first class.
pub(crate) fn reduce(reduction: Reduction, x: Tensor<'_>) -> Tensor<'_> {
    let place = || x.graph.node("ArgMax", &[x], [Attribute::int("axis", 1)]);
    match reduction {
        Reduction::Sum => x.sum(1),
        Reduction::Max => {
            x.graph.node("ReduceMax", &[x], [Attribute::ints("axes", vec![1])]).with_gaps_of(x)
        }
        Reduction::ArgMax => place().cast(Element::Double).with_gaps_of(x),
    }
}
