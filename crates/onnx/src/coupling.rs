//! Probabilities of classes from those of their pairs, by a linear system for each row.

use ndarray::Array2;

use crate::blocks::by_blocks;
use crate::proto::Attribute;
use crate::tensor::Tensor;

/// The loss is pᵀQp, so its least on Σp = 1 has Qp ∝ 1. Q is singular where the pairs agree, but
/// Q + 11ᵀ is positive definite and has the same solution, up to a factor.
pub(crate) fn probabilities(n_classes: usize, pairs: Tensor<'_>) -> Tensor<'_> {
    let graph = pairs.graph;
    if n_classes == 1 {
        return graph.row(&[1.0]).for_rows_of(pairs);
    }
    let n_pairs = n_classes * (n_classes - 1) / 2;
    by_blocks(pairs, [n_pairs, n_classes], n_classes * (n_classes + 1), |pairs| {
        let losing = chances_of_losing(n_classes, pairs);
        let winning = graph.node("Transpose", &[losing], [Attribute::ints("perm", vec![0, 2, 1])]);
        let identity = graph.matrix(Array2::eye(n_classes).view());
        let matrix = identity * (losing * losing).sum(2) - losing * winning + 1.0;
        let solution = solve_for_ones(n_classes, matrix).at_least(0.0);
        solution / solution.sum(1)
    })
}

/// For each row, a matrix with the probability of b given a or b at (a, b), and 0 on its diagonal.
fn chances_of_losing(n_classes: usize, pairs: Tensor<'_>) -> Tensor<'_> {
    let (graph, n_pairs) = (pairs.graph, n_classes * (n_classes - 1) / 2);
    let all = [pairs, graph.scalar(1.0) - pairs, graph.row(&[0.0]).for_rows_of(pairs)];
    let mut places = vec![2 * n_pairs; n_classes * n_classes];
    let in_order = (0..n_classes).flat_map(|a| (a + 1..n_classes).map(move |b| (a, b)));
    for (pair, (a, b)) in in_order.enumerate() {
        places[a * n_classes + b] = pair;
        places[b * n_classes + a] = n_pairs + pair;
    }
    let side = n_classes as i64;
    graph.join(1, &all).columns(2 * n_pairs + 1, &places).reshape(&[0, side, side])
}

/// Gauss-Jordan elimination, which needs no pivoting on positive definite `matrices`.
fn solve_for_ones(size: usize, matrices: Tensor<'_>) -> Tensor<'_> {
    let graph = matrices.graph;
    let ones = graph.scalar(1.0).with("Expand", matrices.slice(2, 0..1).map("Shape"));
    let mut system = graph.join(2, &[matrices, ones]);
    // Each step drops the column that it clears.
    for step in 0..size {
        let (column, rest) = (system.slice(2, 0..1), system.slice(2, 1..size + 1 - step));
        let row = rest.slice(1, step..step + 1) / column.slice(1, step..step + 1);
        let unit = Vec::from_iter((0..size).map(|place| f64::from(place == step)));
        system = rest - (column - graph.doubles(&[size, 1], &unit)) * row;
    }
    system.reshape(&[0, size as i64])
}
