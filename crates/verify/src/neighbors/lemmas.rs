use std::f64::consts::E;

use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "neighbor-lemmas",
    title: "Empty cells and majorities",
    source: "Shalev-Shwartz and Ben-David, 19.2, 19.6 and 19.7",
    summary: "Little probability lies in cells that hold few rows, so most points have near \
        neighbours. A majority of k labels errs little more often than the best guess.",
    protocol: "Every figure is an exact sum. The r cells are equally likely: r = m for the empty \
        ones, and otherwise 20 cells of any mass, with m = 1,000 and k = 10. The majority is of an \
        odd k from 11 to 101, for label chances up to ½.",
    checks: &["nn-missing-mass", "knn-missing-mass", "knn-majority"],
    measure,
};

/// The mean mass of those among `cells` of one `mass` that hold fewer than `k` of the `rows`.
fn thin_mass(cells: u64, mass: f64, k: u64, rows: u64) -> Result<f64> {
    Ok(cells as f64 * mass * Binomial::new(rows, mass)?.at_most(k - 1))
}

fn steps(count: u32, most: f64) -> impl Iterator<Item = f64> {
    (1..=count).map(move |step| most * f64::from(step) / f64::from(count))
}

/// A majority's error over the best guess's, against `factor` of k.
fn majority_test(factor: impl Fn(u64) -> Result<f64>) -> Result<Comparison> {
    let grid = (11..=101).step_by(10).flat_map(|k| steps(100, 0.5).map(move |p| (k, p)));
    let cases = each(grid, |(k, p)| {
        let outvoted = Binomial::new(k, p)?.above(k / 2);
        Ok(((outvoted * (1.0 - p) + (1.0 - outvoted) * p) / p, factor(k)?))
    })?;
    Ok(judge::at_most(&cases))
}

fn measure(_: &Run) -> Result<Findings> {
    let empty = each([10, 100, 1000], |m| {
        Ok((thin_mass(m, 1.0 / m as f64, 1, m)?, bounds::nn_missing_mass(m, m)?))
    })?;
    let thin = each(steps(200, 0.05), |mass| {
        Ok((thin_mass(20, mass, 10, 1000)?, bounds::knn_missing_mass(20, 10, 1000)?))
    })?;

    let sizes = [10, 30, 100, 200, 400];
    let plot = growth_plot("A hundred equal cells", "mass of the empty ones")
        .line("exact", sizes, each(sizes, |m| thin_mass(100, 0.01, 1, m))?)
        .dashed("nn-missing-mass", sizes, each(sizes, |m| Ok(bounds::nn_missing_mass(100, m)?))?);
    Ok(Findings::new()
        .check(
            Check::new("nn-missing-mass", "Empty cells have mass ≤ r/(me)", judge::at_most(&empty))
                .control("3 for e", judge::at_most(&judge::scaled(&empty, E / 3.0))),
        )
        .check(
            Check::new(
                "knn-missing-mass",
                "Those with under k rows, ≤ 2rk/m",
                judge::at_most(&thin),
            )
            .control("¼ for 2", judge::at_most(&judge::scaled(&thin, 0.125))),
        )
        .check(
            Check::new(
                "knn-majority",
                "A majority errs at most 1 + √(8/k) times as often as the best guess",
                majority_test(|k| Ok(bounds::knn_majority(k)?))?,
            )
            .control("1 + 0.2/√k", majority_test(|k| Ok(1.0 + 0.2 / (k as f64).sqrt()))?),
        )
        .plot(plot))
}
