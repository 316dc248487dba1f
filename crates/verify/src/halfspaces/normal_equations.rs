use learnable_core::ndarray::ArrayView1;
use learnable_linear::{LeastSquares, Loss, Rlm};

use crate::fixtures::geometry::{gaussian_rows, gaussian_vector, norm};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "normal-equations",
    title: "Least squares and ridge",
    source: "Shalev-Shwartz and Ben-David, 9.6 and 13.4",
    summary: "With A = Σxxᵀ and b = Σyx, the minimisers of the squared loss are the solutions of \
        Aw = b, which exist even where A is singular. A penalty λ‖w‖² on the halved mean loss adds \
        2λm to A's diagonal.",
    protocol: "30 Gaussian rows of 6 features, of every rank from 1 to 6. The residual of the \
        system is measured at the fitted w, relative to ‖b‖.",
    checks: &["least-squares", "ridge-system"],
    measure,
};

const ROWS: usize = 30;
const WIDTH: usize = 6;
const LAMBDA: f64 = 0.1;

fn problem(rank: usize, context: &Context) -> Result<Sample<f64>> {
    let mut random = context.random();
    let factors = gaussian_rows((ROWS, rank), &mut random);
    let rows = factors.dot(&gaussian_rows((rank, WIDTH), &mut random));
    Ok(Sample::new(rows, gaussian_vector(ROWS, &mut random).to_vec())?)
}

/// ‖(A + shift·I)w − b‖/‖b‖, against 0.
fn residual(sample: &Sample<f64>, w: ArrayView1<'_, f64>, shift: f64) -> Result<Case> {
    let x = sample.features().to_dense()?;
    let b = x.t().dot(&ArrayView1::from(sample.targets()));
    Ok((norm((x.t().dot(&x.dot(&w)) + shift * &w - &b).view()) / norm(b.view()), 0.0))
}

fn measure(run: &Run) -> Result<Findings> {
    let samples = each(1..=WIDTH, |rank| problem(rank, &run.context.child(rank)))?;
    let plain =
        each(&samples, |sample| Ok(LeastSquares::new().fit_intercept(false).fit(sample)?))?;
    let ranks =
        Vec::from_iter((1..).zip(&plain).map(|(rank, fit)| (fit.rank() as f64, rank.into())));
    let solves = |nudge: f64| -> Result<Comparison> {
        let at = |(sample, fit): (_, &learnable_linear::LeastSquaresModel)| {
            residual(sample, (&fit.weights() + nudge).view(), 0.0)
        };
        Ok(judge::equal(&each(samples.iter().zip(&plain), at)?).and(judge::equal(&ranks)))
    };

    let ridge = Rlm::new().loss(Loss::Squared).lambda(LAMBDA);
    let shifted = |shift: f64| -> Result<Comparison> {
        let cases = each(&samples, |sample| residual(sample, ridge.fit(sample)?.weights(), shift))?;
        Ok(judge::equal(&cases))
    };
    let shift = LAMBDA * ROWS as f64;
    Ok(Findings::new()
        .check(
            Check::new("least-squares", "Aw = b, and A has the rank of the rows", solves(0.0)?)
                .control("Each weight moved by 1e−6", solves(1e-6)?),
        )
        .check(
            Check::new("ridge-system", "(2λmI + A)w = b", shifted(2.0 * shift)?)
                .control("λm for 2λm", shifted(shift)?),
        ))
}
