use learnable_linalg::pairwise::{Panel, Points, Shape, Strip};

use crate::fixtures::geometry::{gaussian_rows, largest, least};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "kernels",
    title: "Mercer's condition",
    source: "Mercer 1909",
    summary: "A kernel is a dot product in some space exactly if its matrices have no negative \
        eigenvalue. They may have zeros, as a polynomial kernel's do. The sigmoid is no such kernel.",
    protocol: "The library's linear, cubic and RBF matrices on 40 Gaussian rows of 3 features, one \
        of them 0. The least eigenvalue is divided by the largest in size.",
    checks: &["mercer-psd"],
    measure,
};

const ROWS: usize = 40;

fn least_eigenvalue(shape: Shape, context: &Context) -> Result<Case> {
    let mut rows = gaussian_rows((ROWS, 3), &mut context.random());
    rows.row_mut(0).fill(0.0);
    let (features, all) = (Features::new(rows)?, Vec::from_iter(0..ROWS));
    let (points, mut strips) =
        (Points::<f64>::new(features.rows()?)?, vec![Strip::default(); ROWS]);
    Panel::new(&points, &all).pair(shape, &points, &all, &mut strips);
    let gram = Array2::from_shape_fn((ROWS, ROWS), |(i, j)| strips[i][j]);
    let values = learnable_linalg::symmetric_eigen(gram.view())?.values;
    Ok((least(values.iter().copied()) / largest(values.abs()), 0.0))
}

fn measure(run: &Run) -> Result<Findings> {
    let test = |shapes: &[Shape]| -> Result<Comparison> {
        let cases = each(shapes, |&shape| run.draws("rows", 10, |c| least_eigenvalue(shape, c)))?;
        Ok(judge::at_least(&cases.concat()))
    };
    let cubic = Shape::Polynomial { degree: 3, gamma: 1.0, coef0: 1.0 };
    let kernels = test(&[Shape::Product, cubic, Shape::Gaussian { gamma: 0.5 }])?;
    Ok(Findings::new().check(
        Check::new("mercer-psd", "No eigenvalue is negative", kernels)
            .control("tanh(⟨x,x′⟩ − 1)", test(&[Shape::Tanh { gamma: 1.0, coef0: -1.0 }])?),
    ))
}
