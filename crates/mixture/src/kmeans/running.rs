//! The nearest centre, in a program.
//!
//! For any point m, the nearest centre c has the largest ‖x − m‖² − ‖x − c‖², which is affine in x. That
//! is quick, and takes a category in one look-up. But if some centres lie far closer to each other than
//! to m, their scores differ by little more than rounding, and distances must be summed instead.

use learnable_core::ndarray::{ArrayView1, ArrayView2};
use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Reduction, Table, Value};
use learnable_linalg::running::affine;

/// The most that rounding may move a border, as a share of the distance between two centres.
const MOST_SHIFT: f64 = 1e-10;

/// A score for each of the `centres`, of which the nearest has the largest.
pub(super) fn nearness(
    builder: &mut Builder,
    rows: &Table,
    centres: ArrayView2<'_, f64>,
) -> Result<Value> {
    let (first, offsets) = (centres.row(0), &centres - &centres.row(0));
    let length = |it: ArrayView1<'_, f64>| it.dot(&it).sqrt();
    let furthest = offsets.outer_iter().map(length).fold(0.0, f64::max);
    let rounding = f64::EPSILON * furthest * (furthest + length(first));
    let are_clear = |(a, b): (usize, usize)| {
        let pairs = centres.row(a).into_iter().zip(centres.row(b));
        // Most pairs are clear after a few columns.
        let mut sum = 0.0;
        pairs.into_iter().any(|(a, b)| {
            sum += (a - b) * (a - b);
            MOST_SHIFT * sum > rounding
        })
    };
    if (0..centres.nrows()).flat_map(|a| (0..a).map(move |b| (a, b))).all(are_clear) {
        let intercepts = offsets.outer_iter().map(|it| -2.0 * it.dot(&first) - it.dot(&it));
        return affine(builder, rows, (2.0 * &offsets).t(), intercepts);
    }
    let row = builder.numbers(rows)?;
    let mut scores = Vec::new();
    for centre in centres.outer_iter() {
        let differences = builder.with(Binary::Subtract, row, centre.to_vec());
        let squares = builder.combine(Binary::Multiply, differences, differences);
        let distance = builder.reduce(Reduction::Sum, squares);
        // Unlike a product, this refuses a distance that is not finite.
        scores.push(affine(builder, &Table::of(distance), array![[-1.0]].view(), [0.0])?.cell(0));
    }
    Ok(builder.pick(scores))
}
