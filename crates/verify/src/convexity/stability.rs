use learnable_linear::{LeastSquares, Loss};

use crate::fixtures::{binomial_mean, flat, on_a_line};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "stability",
    title: "Stable learners do not overfit",
    source: "Shalev-Shwartz and Ben-David, 12.8 and 13.2 to 13.7",
    summary: "The mean gap between true and training risk equals the mean effect of replacing one \
        row, and the penalty λ‖w‖² keeps that effect small. Convexity alone does not: without a \
        penalty, the squared loss on a line cannot be learned.",
    protocol: "x = 1, y is a fair sign, λ = 1 and m = 100. The learner is fitted to every possible \
        count of positive labels, so each mean is an exact sum. For the last check, one law puts \
        mass μ on (1, 0) and the rest on (μ, −1), and the other puts all of it on (μ, −1).",
    checks: &[
        "stability-identity",
        "rlm-stability",
        "smooth-stability",
        "smooth-stability-sharp",
        "convex-unlearnable",
    ],
    measure,
};

const LAMBDA: f64 = 1.0;
const ROWS: usize = 100;
const SIZES: [usize; 5] = [3, 10, 30, ROWS, 300];

/// The learned w for each count of positive labels.
struct Fits {
    loss: Loss,
    rows: usize,
    weights: Vec<f64>,
}

impl Fits {
    fn new(loss: Loss, rows: usize) -> Result<Self> {
        let weights = each(0..=rows, |positives| flat::fit(loss, LAMBDA, rows, positives))?;
        Ok(Self { loss, rows, weights })
    }

    fn training_risk(&self) -> Result<f64> {
        let share = |positives| positives as f64 / self.rows as f64;
        binomial_mean(self.rows, 0.5, |k| flat::risk(self.loss, self.weights[k], share(k)))
    }

    fn gap(&self) -> Result<f64> {
        let risk = binomial_mean(self.rows, 0.5, |k| flat::risk(self.loss, self.weights[k], 0.5))?;
        Ok(risk - self.training_risk()?)
    }

    /// The change in the loss on the label `scored`, when `old` is replaced by the other label.
    fn change(&self, other_positives: usize, old: usize, scored: usize) -> f64 {
        let loss =
            |own: usize| flat::risk(self.loss, self.weights[other_positives + own], scored as f64);
        loss(1 - old) - loss(old)
    }

    /// The mean change, given which label is scored for each old one. Half of all replacements
    /// bring the same label, and change nothing.
    fn mean_change(&self, scored: fn(usize) -> usize) -> Result<f64> {
        let both = |others| self.change(others, 0, scored(0)) + self.change(others, 1, scored(1));
        Ok(binomial_mean(self.rows - 1, 0.5, both)? / 4.0)
    }

    /// The gap against a factor times the training risk.
    fn smooth_case(&self, factor: fn(f64, f64, u64) -> bounds::Result<f64>) -> Result<Case> {
        Ok((self.gap()?, factor(1.0, LAMBDA, self.rows as u64)? * self.training_risk()?))
    }
}

fn measure(_: &Run) -> Result<Findings> {
    let (hinge, squared) = (Fits::new(Loss::Hinge, ROWS)?, Fits::new(Loss::Squared, ROWS)?);
    let identity = |scored| anyhow::Ok(judge::equal(&[(hinge.gap()?, hinge.mean_change(scored)?)]));
    let changes = (0..ROWS).flat_map(|others| [0, 1].map(|old| hinge.change(others, old, old)));
    let effects = Vec::from_iter(changes.chain([hinge.gap()?]));
    let stable = judge::against(&effects, bounds::rlm_stability(1.0, LAMBDA, ROWS as u64)?);
    let smooth = |id, constant: f64, factor| {
        let case = [squared.smooth_case(factor)?];
        let check =
            Check::new(id, format!("E(L − L̂) ≤ ({constant}β/(λm))·E L̂"), judge::at_most(&case));
        let control = judge::at_most(&judge::scaled(&case, 0.5 / constant));
        anyhow::Ok(check.control(format!("½ for {constant}"), control))
    };
    Ok(Findings::new()
        .check(
            Check::new(
                "stability-identity",
                "E(L − L̂) is the mean change in the loss on a row that is replaced",
                identity(|old| old)?,
            )
            .control("On the row that replaces it", identity(|old| 1 - old)?),
        )
        .check(
            Check::new(
                "rlm-stability",
                "Each change, and E(L − L̂), is ≤ 2ρ²/(λm)",
                judge::at_most(&stable),
            )
            .control("¼ for 2", judge::at_most(&judge::scaled(&stable, 0.125))),
        )
        .check(smooth("smooth-stability", 48.0, bounds::smooth_stability)?)
        .check(smooth("smooth-stability-sharp", 20.0, bounds::smooth_stability_sharp)?)
        .check(
            Check::new(
                "convex-unlearnable",
                "Both laws give the same sample 99 times in 100, and any w is 0.01 off under one",
                unlearnable(bounds::convex_unlearnable(ROWS as u64)?)?,
            )
            .control("μ = ½", unlearnable(0.5)?),
        )
        .plot(growth()?))
}

fn unlearnable(mu: f64) -> Result<Comparison> {
    // Under each law the excess risk is (slope·(w − best))².
    let curvature = mu + (1.0 - mu) * mu * mu;
    let laws = [(curvature.sqrt(), -(1.0 - mu) * mu / curvature), (mu, -1.0 / mu)];
    let worse =
        |w: f64| laws.iter().fold(0.0_f64, |most, law| most.max((law.0 * (w - law.1)).powi(2)));
    let compromise = (laws[0].0 * laws[0].1 + laws[1].0 * laws[1].1) / (laws[0].0 + laws[1].0);

    let shared = Sample::new(on_a_line([mu; ROWS])?, vec![-1.0; ROWS])?;
    let fitted = LeastSquares::new().fit_intercept(false).fit(&shared)?.weights()[0];
    let chance_of_shared = bounds::Binomial::new(ROWS as u64, mu)?.exactly(0);
    Ok(judge::at_least(&[(chance_of_shared, 0.99)])
        .and(judge::at_least(&[(worse(compromise), 0.01), (worse(fitted), 0.01)])))
}

fn growth() -> Result<Plot> {
    let squared = each(SIZES, |rows| Fits::new(Loss::Squared, rows))?;
    let smooth = |factor| each(&squared, |fits| Ok(fits.smooth_case(factor)?.1));
    let lipschitz = each(SIZES, |rows| Ok(bounds::rlm_stability(1.0, LAMBDA, rows as u64)?))?;
    Ok(growth_plot("The mean gap", "E(L − L̂)")
        .line("hinge", SIZES, each(SIZES, |rows| Fits::new(Loss::Hinge, rows)?.gap())?)
        .dashed("rlm-stability", SIZES, lipschitz)
        .line("squared", SIZES, each(&squared, Fits::gap)?)
        .dashed("smooth-stability", SIZES, smooth(bounds::smooth_stability)?)
        .dashed("smooth-stability-sharp", SIZES, smooth(bounds::smooth_stability_sharp)?))
}
