use learnable_kernel::{Kernel, Svm};

use crate::fixtures::basis::Basis;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "leave-one-out",
    title: "Counting support vectors",
    source: "Cortes and Vapnik 1995",
    summary: "Leaving out a row that is no support vector changes nothing, so the share of support \
        vectors bounds the leave-one-out error. That makes it a bound on the mean error with one \
        row fewer, and not on the error of the machine at hand.",
    protocol: "An RBF SVM is refitted without each of 60 rows of two noisy moons. For the mean, y·x \
        is one of 10,000 unit axes and m = 1,000; each axis seen needs one support vector, and the \
        law of their number is exact.",
    checks: &["svm-loo"],
    measure,
};

const ROWS: usize = 1000;
const AXES: usize = 10 * ROWS;

fn leave_one_out(context: &Context) -> Result<Case> {
    let (rows, svm) = (60, Svm::new().kernel(Kernel::rbf(1.0)).c(10.0).tol(1e-6));
    let sample = learnable_data::generate::moons(rows, 0.3, context)?;
    let mistakes = each(0..rows, |left_out| {
        let others = sample.select(&Vec::from_iter((0..rows).filter(|&row| row != left_out)))?;
        let answer = svm.fit(&others)?.predict(&sample.features().select(&[left_out])?)?;
        Ok(f64::from(answer[0] != sample.targets()[left_out]))
    })?;
    let support = svm.fit(&sample)?.support().len();
    Ok((judge::mean(&mistakes), bounds::svm_loo(support as u64, rows as u64)?))
}

/// The mean error with one row fewer, against the mean share of support vectors.
fn means(rows: usize) -> Result<Case> {
    // `chances[k]` is the chance of having seen k axes.
    let (mut chances, axes) = (vec![1.0], AXES as f64);
    chances.resize(rows + 1, 0.0);
    for drawn in 1..=rows {
        for seen in (0..drawn).rev() {
            chances[seen + 1] += chances[seen] * (1.0 - seen as f64 / axes);
            chances[seen] *= seen as f64 / axes;
        }
    }
    let terms =
        each(
            (0..).zip(chances),
            |(seen, chance)| Ok(chance * bounds::svm_loo(seen, rows as u64)?),
        )?;
    Ok(((1.0 - 1.0 / axes).powi(rows as i32 - 1), terms.into_iter().sum()))
}

fn measure(run: &Run) -> Result<Findings> {
    let refits = run.draws("moons", run.mean_draws() / 5, leave_one_out)?;
    let mean = [means(ROWS)?];
    // A model that flags all above the 50th largest of its uniform rows rests on 50 of them.
    let share = bounds::svm_loo(50, ROWS as u64)?;
    let as_certificate = judge::chance(
        share,
        bounds::binomial_upper(49, ROWS as u64, DELTA)?,
        bounds::Binomial::new(ROWS as u64, share)?.at_most(49),
    );

    let sizes = [100, 300, ROWS, 3000, 10_000];
    let (errors, shares): (Vec<_>, Vec<_>) = each(sizes, means)?.into_iter().unzip();
    let plot = growth_plot("Ten thousand axes", "mean error")
        .line("with m − 1 rows", sizes, errors)
        .dashed("svm-loo", sizes, shares);
    let statement = "E L with m − 1 rows ≤ E sv/m, and leave-one-out errors ≤ sv";
    Ok(Findings::new()
        .check(
            Check::new("svm-loo", statement, judge::at_most(&mean).and(judge::at_most(&refits)))
                .control("Half of that", judge::at_most(&judge::scaled(&mean, 0.5)))
                .control("As a certificate, for a model of 50 rows in 1,000", as_certificate),
        )
        .plot(plot)
        .note(Basis { axes: AXES, rows: ROWS }.audit(run)?))
}
