//! Runs wide work on a few rows at a time, so that its memory does not grow with the batch.

use crate::proto::Attribute;
use crate::tensor::Tensor;

/// The most rows of a block, and the most cells of one of its matrices.
const ROWS: usize = 1024;
const CELLS: usize = 1 << 20;

/// What `body` makes of `rows`. `widths` are those of the rows and of the result, and `widest` that of
/// the widest matrix between them.
///
/// `Scan` wants at least one block, and all of one size, so `body` may be given some rows of zeros.
pub(crate) fn by_blocks<'g>(
    rows: Tensor<'g>,
    widths: [usize; 2],
    widest: usize,
    body: impl FnOnce(Tensor<'g>) -> Tensor<'g>,
) -> Tensor<'g> {
    let graph = rows.graph;
    let number = |it: usize| graph.places(&[it]);
    let (zero, one, width) = (number(0), number(1), number(widths[0]));
    let n_rows = rows.n_rows();
    let last = n_rows.with("Max", one) - one;
    let count = last / number((CELLS / widest.max(1)).clamp(1, ROWS)) + one;
    let size = last / count + one;

    let padding = graph.scalar(0.0).with("Expand", graph.join(0, &[count * size - n_rows, width]));
    let blocks =
        graph.join(0, &[rows, padding]).with("Reshape", graph.join(0, &[count, size, width]));
    let how =
        [Attribute::graph("body", graph.inner(widths, body)), Attribute::int("num_scan_inputs", 1)];
    let results = graph.node("Scan", &[blocks], how).reshape(&[-1, widths[1] as i64]);
    graph.node("Slice", &[results, zero, n_rows, zero], [])
}
