use learnable_core::ndarray::{Axis, concatenate};
use learnable_linear::Perceptron;

use crate::fixtures::geometry::{self, least, norm};
use crate::fixtures::two_classes;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "perceptron",
    title: "The perceptron's mistakes",
    source: "Block 1962; Novikoff 1962",
    summary: "On rows within radius R that a unit vector u separates with margin γ, the perceptron \
        updates at most (R/γ)² times, however many rows there are. After t updates ⟨w,u⟩ ≥ tγ and \
        ‖w‖² ≤ tR², which is the whole proof. The unit axes force exactly that many updates.",
    protocol: "The perceptron runs to convergence on random separable sets, on the 45 pairs of \
        small digits with a constant feature, and on the unit axes. u is the hard-margin SVM's, \
        without a bias. Both invariants are checked after every update.",
    checks: &["perceptron-mistakes", "perceptron-margin", "perceptron-tight"],
    measure,
};

const SIZES: [usize; 5] = [10, 30, 100, 300, 1000];
const AXES: [usize; 4] = [2, 5, 20, 64];

struct Training {
    updates: f64,
    radius: f64,
    gamma: f64,
    /// After each update: ⟨w,u⟩ against tγ, and ‖w‖² against tR².
    invariants: (Vec<Case>, Vec<Case>),
}

impl Training {
    fn on(sample: &Sample<usize>, context: &Context) -> Result<Self> {
        let svm = geometry::unbiased_svm().tol(1e-3).hard_margin().fit_with(sample, context)?;
        let separator = geometry::svm_weights(&svm, sample.n_features())?;
        let (rows, u) = (geometry::signed_rows(sample)?, &separator / norm(separator.view()));
        let (radius, gamma) = (geometry::radius(sample.features())?, least(rows.dot(&u)));

        let perceptron =
            Perceptron::new().fit_intercept(false).keep_updates(true).max_iter(100_000);
        let model = perceptron.fit_with(sample, context)?;
        ensure!(model.converged(), "the perceptron did not converge on a separable set");
        let mut w = Array1::zeros(sample.n_features());
        let replay = (1..).zip(model.updates(0).unwrap_or_default()).map(|(t, &row)| {
            w += &rows.row(row);
            ((w.dot(&u), f64::from(t) * gamma), (w.dot(&w), f64::from(t) * radius * radius))
        });
        Ok(Self { updates: model.mistakes() as f64, radius, gamma, invariants: replay.unzip() })
    }

    fn by_norm(&self) -> Result<Case> {
        Ok((self.updates, bounds::perceptron_mistakes(self.radius, 1.0 / self.gamma)?))
    }

    fn by_margin(&self) -> Result<Case> {
        Ok((self.updates, bounds::perceptron_margin(self.radius, self.gamma)?))
    }
}

fn axes(count: usize) -> Result<Sample<usize>> {
    two_classes(Array2::<f64>::eye(count), (0..count).map(|row| row % 2).collect())
}

fn digit_pairs() -> Result<Vec<Sample<usize>>> {
    let digits = learnable_data::bundled::digits().sample();
    let (pixels, labels) = (digits.features().to_dense()? / 16.0, digits.targets());
    let rows = concatenate![Axis(1), pixels, Array2::ones((labels.len(), 1))];
    each((0..10).flat_map(|b| (0..b).map(move |a| [a, b])), |pair| {
        let kept = Vec::from_iter((0..labels.len()).filter(|&row| pair.contains(&labels[row])));
        let sides = kept.iter().map(|&row| usize::from(labels[row] == pair[1]));
        two_classes(rows.select(Axis(0), &kept), sides.collect())
    })
}

/// The updates in one pass of a perceptron that takes a margin of 0 to be right.
fn lenient_updates(sample: &Sample<usize>) -> Result<f64> {
    let (mut w, mut updates) = (Array1::zeros(sample.n_features()), 0.0);
    for row in geometry::signed_rows(sample)?.outer_iter() {
        if row.dot(&w) < 0.0 {
            w += &row;
            updates += 1.0;
        }
    }
    Ok(updates)
}

fn measure(run: &Run) -> Result<Findings> {
    let random = each(SIZES, |rows| {
        run.draws(&format!("{rows} rows"), run.mean_draws() / 5, |context| {
            Training::on(&geometry::separable((rows, 8), 0.1, context)?, &context.child(0))
        })
    })?;
    let digits = each(digit_pairs()?, |sample| Training::on(&sample, &run.context))?;
    let tight = each(AXES, |count| Training::on(&axes(count)?, &run.context))?;
    let all = || random.iter().flatten().chain(&digits).chain(&tight);

    let progress = Vec::from_iter(all().flat_map(|training| training.invariants.0.clone()));
    let growth = Vec::from_iter(all().flat_map(|training| training.invariants.1.clone()));
    let test = |cases: &[Case]| {
        judge::at_most(cases).and(judge::at_least(&progress)).and(judge::at_most(&growth))
    };
    let check = |id, statement, cases: Vec<Case>| {
        let unsquared =
            Vec::from_iter(cases.iter().map(|&(updates, limit)| (updates, limit.sqrt())));
        Check::new(id, statement, test(&cases)).control("Without the square", test(&unsquared))
    };
    let forced = each(&tight, Training::by_norm)?;
    let lenient = each(AXES, |count| Ok((lenient_updates(&axes(count)?)?, count as f64)))?;
    let (by_norm, by_margin) = (each(all(), Training::by_norm)?, each(all(), Training::by_margin)?);
    Ok(Findings::new()
        .check(check("perceptron-mistakes", "Updates ≤ (RB)²", by_norm))
        .check(check("perceptron-margin", "Updates ≤ (R/γ)²", by_margin))
        .check(
            Check::new(
                "perceptron-tight",
                "The unit axes force (RB)² updates",
                judge::equal(&forced),
            )
            .control("Updating only on a margin below 0", judge::equal(&lenient)),
        )
        .plot(growth_of(&random)?)
        .plot(scatter(&digits, &tight)?))
}

fn growth_of(random: &[Vec<Training>]) -> Result<Plot> {
    let means = each(random, |draws| {
        let (updates, limits): (Vec<_>, Vec<_>) =
            each(draws, Training::by_margin)?.into_iter().unzip();
        Ok((judge::mean(&updates), judge::mean(&limits)))
    })?;
    let (updates, limits): (Vec<_>, Vec<_>) = means.into_iter().unzip();
    Ok(growth_plot("Random separable sets", "mean updates")
        .line("measured", SIZES, updates)
        .dashed("(R/γ)²", SIZES, limits))
}

fn scatter(digits: &[Training], axes: &[Training]) -> Result<Plot> {
    let mut plot = Plot::new("Each set against its bound", "(R/γ)²", "updates").log_x().log_y();
    for (name, sets) in [("digit pairs", digits), ("unit axes", axes)] {
        let (updates, limits): (Vec<_>, Vec<_>) =
            each(sets, Training::by_margin)?.into_iter().unzip();
        plot = plot.points(name, limits, updates);
    }
    Ok(plot.dashed("the bound", [2, 1000], [2, 1000]))
}
