use learnable_neighbors::Knn;

use crate::fixtures::{on_a_line, two_classes};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "neighbor-risk",
    title: "The risk of nearest neighbours",
    source: "Cover and Hart 1967; Shalev-Shwartz and Ben-David, 19.1, 19.3 and 19.5",
    summary: "If the chance η(x) of label 1 is Lipschitz, the nearest neighbour errs at most about \
        twice as often as the best rule, whose risk is L*. A vote of k comes closer to L*.",
    protocol: "x is uniform from 0 to 1. η is 0.1 throughout for the first check, with 1,000 rows. \
        It is x for the others, so that L* = ¼: one neighbour has 10,000 rows, and eleven have \
        100,000. Each fit's risk is estimated from η at 2,000 fresh points.",
    checks: &["nn1-reduction", "nn1-risk", "knn-risk"],
    measure,
};

const QUERIES: usize = 2000;

#[derive(Clone, Copy)]
struct Law {
    eta: fn(f64) -> f64,
    bayes: f64,
}

const NOISE: Law = Law { eta: |_| 0.1, bayes: 0.1 };
const LINE: Law = Law { eta: |x| x, bayes: 0.25 };

impl Law {
    fn risks(self, run: &Run, k: usize, rows: usize) -> Result<Vec<f64>> {
        run.draws(&format!("{k} of {rows}"), run.mean_draws(), |context| {
            let mut random = context.random();
            let points = Vec::from_iter((0..rows + QUERIES).map(|_| random.random::<f64>()));
            let (train, queries) = points.split_at(rows);
            let labels = train.iter().map(|&x| random.random_bool((self.eta)(x)).into()).collect();
            let sample = two_classes(on_a_line(train.iter().copied())?, labels)?;
            let model = Knn::new().n_neighbors(k).fit_with(&sample, context)?;
            let answers = model.predict(&on_a_line(queries.iter().copied())?)?;
            let excess = queries.iter().zip(answers).map(|(&x, answer)| {
                let lead = 2.0 * (self.eta)(x) - 1.0;
                (-crate::fixtures::sign(answer) * lead).max(0.0)
            });
            Ok(self.bayes + excess.sum::<f64>() / QUERIES as f64)
        })
    }
}

fn measure(run: &Run) -> Result<Findings> {
    let nn1 = |bayes, rows: usize| anyhow::Ok(bounds::nn1_risk(bayes, 1.0, 1, rows as u64)?);
    let knn = |rows: usize| anyhow::Ok(bounds::knn_risk(LINE.bayes, 1.0, 1, 11, rows as u64)?);
    let sizes = [100, 1000, 10_000, 100_000];
    let one = each(sizes, |rows| LINE.risks(run, 1, rows))?;
    let eleven = each(sizes, |rows| LINE.risks(run, 11, rows))?;
    let means = |sweep: &[Vec<f64>]| Vec::from_iter(sweep.iter().map(|risks| judge::mean(risks)));
    let plot = growth_plot("η(x) = x, where the best risk is ¼", "mean risk")
        .line("k = 1", sizes, means(&one))
        .dashed("nn1-risk", sizes, each(sizes, |rows| nn1(LINE.bayes, rows))?)
        .line("k = 11", sizes, means(&eleven))
        .dashed("knn-risk", sizes, each(sizes, knn)?);

    let noisy = NOISE.risks(run, 1, 1000)?;
    // With c = 0 the distance to the nearest row, which is at most 1, costs nothing.
    let reduction = bounds::nn1_reduction(NOISE.bayes, 0.0, 1.0)?;
    Ok(Findings::new()
        .check(
            Check::new(
                "nn1-reduction",
                "E L ≤ 2L* + c·E distance",
                judge::mean_at_most(&noisy, reduction),
            )
            .control("1.5L* for 2L*", judge::mean_at_most(&noisy, 0.75 * reduction)),
        )
        .check(
            Check::new(
                "nn1-risk",
                "E L ≤ 2L* + 4c√d·m^(−1/(d+1))",
                judge::mean_at_most(&one[2], nn1(LINE.bayes, sizes[2])?),
            )
            .control("L* for 2L*", judge::mean_at_most(&one[2], nn1(LINE.bayes / 2.0, sizes[2])?)),
        )
        .check(
            Check::new(
                "knn-risk",
                "E L ≤ (1 + √(8/k))L* + (6c√d + k)·m^(−1/(d+1))",
                judge::mean_at_most(&eleven[3], knn(sizes[3])?),
            )
            .control("L* alone", judge::mean_at_most(&eleven[3], LINE.bayes)),
        )
        .plot(plot))
}
