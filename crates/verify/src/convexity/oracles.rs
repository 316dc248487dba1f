use learnable_linear::{Loss, Ridge};

use crate::fixtures::basis::Basis;
use crate::fixtures::{flat, geometry, on_a_line};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "oracles",
    title: "What the penalty costs",
    source: "Shalev-Shwartz and Ben-David, 13.1, 13.8, 13.10, 13.11 and 15.7",
    summary: "Regularised loss minimisation competes with any fixed u, at the price of λ‖u‖² and a \
        term for stability. For a smooth loss, a λ that is set from ε brings the excess risk to ε.",
    protocol: "y·x is always 1, so every sample is the same and one fit gives the mean. u = 1 has \
        risk 0. The oracle bounds take λ = 1 and m = 100, and the sample sizes B = 1 and ε = 0.1.",
    checks: &[
        "rlm-oracle",
        "soft-svm-oracle",
        "smooth-oracle",
        "smooth-lambda",
        "smooth-samples",
        "ridge-samples",
    ],
    measure,
};

const ROWS: usize = 100;
const EPS: f64 = 0.1;

type Oracle = fn(f64, f64, f64, f64, u64) -> bounds::Result<f64>;

fn rlm_risk(loss: Loss, lambda: f64, rows: usize) -> Result<f64> {
    Ok(loss.value(flat::fit(loss, lambda, rows, rows)?))
}

fn svm_risk(run: &Run) -> Result<f64> {
    let svm = geometry::unbiased_svm().c(bounds::svm_c(1.0, ROWS as u64)?);
    let model = svm.fit(&Basis { axes: 1, rows: ROWS }.sample(&run.context)?)?;
    Ok(Loss::Hinge.value(geometry::svm_weights(&model, 1)?[0]))
}

fn ridge_risk(lambda: f64, rows: usize) -> Result<f64> {
    let sample = Sample::new(on_a_line(vec![1.0; rows])?, vec![1.0; rows])?;
    let ridge = Ridge::new().fit_intercept(false).alpha(2.0 * lambda * rows as f64);
    Ok(Loss::Squared.value(ridge.fit(&sample)?.weights()[0]))
}

fn oracle_check(id: &str, statement: &str, risk: f64, oracle: Oracle) -> Result<Check> {
    let test =
        |norm| anyhow::Ok(judge::at_most(&[(risk, oracle(0.0, norm, 1.0, 1.0, ROWS as u64)?)]));
    Ok(Check::new(id, statement, test(1.0)?).control("Without λ‖u‖²", test(0.0)?))
}

/// Whether the `risk` for some λ is within ε, at the theorem's λ and at 1.
fn excess_check(id: &str, statement: String, risk: impl Fn(f64) -> Result<f64>) -> Result<Check> {
    let test = |lambda| anyhow::Ok(judge::at_most(&[(risk(lambda)?, EPS)]));
    Ok(Check::new(id, statement, test(bounds::smooth_lambda(1.0, EPS)?)?)
        .control("λ = 1", test(1.0)?))
}

fn measure(run: &Run) -> Result<Findings> {
    let (hinge, squared) = (rlm_risk(Loss::Hinge, 1.0, ROWS)?, rlm_risk(Loss::Squared, 1.0, ROWS)?);
    let lipschitz = "E L ≤ L(u) + λ‖u‖² + 2ρ²/(λm)";
    let smooth = "E L ≤ (1 + 48β/(λm))(L(u) + λ‖u‖²)";
    let smooth_rows = bounds::smooth_samples(1.0, 1.0, EPS)? as usize;
    let ridge_rows = bounds::ridge_samples(1.0, EPS)? as usize;
    let smooth_risk = |lambda| rlm_risk(Loss::Squared, lambda, smooth_rows);
    let checks = [
        oracle_check("rlm-oracle", lipschitz, hinge, bounds::rlm_oracle)?,
        oracle_check(
            "soft-svm-oracle",
            "The same of the SVM",
            svm_risk(run)?,
            bounds::soft_svm_oracle,
        )?,
        oracle_check("smooth-oracle", smooth, squared, bounds::smooth_oracle)?,
        excess_check("smooth-lambda", "With λ = ε/(3B²), the excess is ≤ ε".into(), smooth_risk)?,
        excess_check(
            "smooth-samples",
            format!("{smooth_rows} rows suffice for that"),
            smooth_risk,
        )?,
        excess_check("ridge-samples", format!("{ridge_rows} rows suffice for ridge"), |lambda| {
            ridge_risk(lambda, ridge_rows)
        })?,
    ];

    let targets = [0.8, 0.4, 0.2, EPS, 0.05];
    let sizes = each(targets, |eps| Ok(bounds::smooth_samples(1.0, 1.0, eps)? as usize))?;
    let risks = each(targets.into_iter().zip(&sizes), |(eps, &rows)| {
        rlm_risk(Loss::Squared, bounds::smooth_lambda(1.0, eps)?, rows)
    })?;
    let plot = growth_plot("Squared loss, with the theorem's λ", "excess risk")
        .line("measured", &sizes, risks)
        .dashed("smooth-samples", &sizes, targets);
    Ok(checks.into_iter().fold(Findings::new(), Findings::check).plot(plot))
}
