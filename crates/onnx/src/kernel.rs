//! Sums of kernel values. ONNX's own operators for SVMs hold their vectors in `f32`.

use learnable_core::program::{Kernel, KernelSums};
use ndarray::{Array2, Axis};

use crate::blocks::by_blocks;
use crate::proto::Data;
use crate::tensor::Tensor;

/// Past this γ‖v‖², expanding ‖u − v‖² would leave a kernel value fewer than ten digits.
const MOST_EXPANDED: f64 = 1e5;
/// Coefficients are written as a matrix unless it has this many times as many cells.
const MOST_SPARSE: usize = 32;

pub(crate) fn sums(mut model: KernelSums, rows: Tensor<'_>) -> Tensor<'_> {
    let graph = rows.graph;
    let n_terms: usize = model.sums.iter().map(Vec::len).sum();
    if n_terms == 0 {
        return graph.row(&model.intercepts).for_rows_of(rows);
    }
    let (n_vectors, n_outputs) = (model.vectors.nrows(), model.intercepts.len());
    if model.vectors.is_empty() {
        model.vectors = Array2::zeros((n_vectors, 1));
    }
    let mean = model.vectors.mean_axis(Axis(0)).expect("a term has a vector");
    let centred = &model.vectors - &mean;
    let is_spread = matches!(model.kernel, Kernel::Gaussian { gamma }
        if squares(&centred).iter().any(|square| gamma * square > MOST_EXPANDED));
    let is_sparse = n_vectors * n_outputs > MOST_SPARSE * n_terms;

    let widest = if is_spread { centred.len() } else { n_vectors };
    let widest = widest.max(if is_sparse { n_terms } else { n_outputs });
    by_blocks(rows, [centred.ncols(), n_outputs], widest, |rows| {
        let values = match model.kernel {
            Kernel::Gaussian { gamma } if is_spread => {
                (distances(rows, &model.vectors) * -gamma).map("Exp")
            }
            Kernel::Gaussian { gamma } => {
                let rows = rows - graph.row(&mean.to_vec());
                (expanded_distances(rows, &centred) * -gamma).map("Exp")
            }
            _ => of_vectors(&model, rows),
        };
        if is_sparse { sparse_sums(&model, values) } else { dense_sums(&model, values) }
    })
}

fn squares(vectors: &Array2<f64>) -> Vec<f64> {
    vectors.rows().into_iter().map(|vector| vector.iter().map(|cell| cell * cell).sum()).collect()
}

/// ‖u − v‖², cell by cell.
fn distances<'g>(rows: Tensor<'g>, vectors: &Array2<f64>) -> Tensor<'g> {
    let differences = rows.reshape(&[0, 1, -1]) - rows.graph.matrix(vectors.view());
    (differences * differences).sum(2).reshape(&[0, -1])
}

/// ‖u‖² − 2 u·v + ‖v‖², which is much faster.
fn expanded_distances<'g>(rows: Tensor<'g>, vectors: &Array2<f64>) -> Tensor<'g> {
    rows.times((vectors * -2.0).t(), &squares(vectors)) + (rows * rows).sum(1)
}

/// The values of a kernel that is a function of u·v.
fn of_vectors<'g>(model: &KernelSums, rows: Tensor<'g>) -> Tensor<'g> {
    let of = |products: Tensor<'g>| match model.kernel {
        Kernel::Polynomial { degree, gamma, coef0 } => {
            (products * gamma + coef0).with("Pow", f64::from(degree))
        }
        Kernel::Sigmoid { gamma, coef0 } => (products * gamma + coef0).map("Tanh"),
        Kernel::Linear | Kernel::Gaussian { .. } => products,
    };
    let values = of(rows.times(model.vectors.t(), &[0.0]));
    if !model.is_normalized {
        return values;
    }
    let scale = |squares| {
        let own = of(squares);
        own.with("LessOrEqual", 0.0).choose(0.0, own.map("Sqrt").map("Reciprocal"))
    };
    values * scale((rows * rows).sum(1)) * scale(rows.graph.row(&squares(&model.vectors)))
}

/// The vector, the output and the coefficient of each term.
fn terms(model: &KernelSums) -> impl Iterator<Item = (usize, usize, f64)> {
    let sums = model.sums.iter().enumerate();
    sums.flat_map(|(output, sum)| sum.iter().map(move |&(vector, weight)| (vector, output, weight)))
}

fn dense_sums<'g>(model: &KernelSums, values: Tensor<'g>) -> Tensor<'g> {
    let mut weights = Array2::zeros((model.vectors.nrows(), model.intercepts.len()));
    terms(model).for_each(|(vector, output, weight)| weights[[vector, output]] += weight);
    values.times(weights.view(), &model.intercepts)
}

/// For the many pairs of many classes, of which each vector serves few.
fn sparse_sums<'g>(model: &KernelSums, values: Tensor<'g>) -> Tensor<'g> {
    let graph = values.graph;
    let (vectors, outputs, weights): (Vec<_>, Vec<_>, Vec<_>) = terms(model).collect();
    let outputs = Data::integers(&[1, outputs.len()], outputs.iter().map(|&output| output as i64));
    let terms = values.columns(model.vectors.nrows(), &vectors) * graph.row(&weights);
    let start = graph.row(&model.intercepts).for_rows_of(values);
    start.add_at(graph.constant(outputs).for_rows_of(values), terms)
}
