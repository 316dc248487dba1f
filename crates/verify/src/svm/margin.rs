use crate::fixtures::basis::Basis;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "margin",
    title: "A margin in place of a dimension",
    source: "Shalev-Shwartz and Ben-David, 15.4 and 26.12 to 26.15",
    summary: "The error of a linear classifier is bounded by its norm and the radius of the data, \
        whatever the dimension. The norm must be fixed beforehand, or paid for if it is the one \
        that was learned.",
    protocol: "y·x is one of d unit axes, and m = 10,000. The hard-margin SVM has no training loss, \
        and both its error and its ramp loss are the share of axes unseen. The figures are for \
        d = 100, or 5 for the ℓ1 bound, where no draw errs at all; the bounds are also tested at \
        each size plotted. The controls claim a small norm for d = 10,000.",
    checks: &["hard-svm-margin", "hard-svm-norm", "hard-svm-observed", "linear-l2", "linear-l1"],
    measure,
};

const ROWS: usize = 10_000;
const SIZES: [usize; 6] = [10, 30, 100, 300, 1000, 3000];
const WIDE: Basis = Basis { axes: 10_000, rows: ROWS };

struct Theorem {
    id: &'static str,
    statement: &'static str,
    axes: usize,
    /// Whether the bound takes the learned w, which has a 1 for each axis seen, or the best w.
    is_observed: bool,
    control: &'static str,
    /// The bound for a w of this many ones.
    bound: fn(f64, Basis) -> bounds::Result<f64>,
}

const THEOREMS: [Theorem; 5] = [
    Theorem {
        id: "hard-svm-margin",
        statement: "L ≤ √(4(ρ/γ)²/m) + √(2·ln(2/δ)/m)",
        axes: 100,
        is_observed: false,
        control: "γ = 1",
        bound: |ones, on| bounds::hard_svm_margin(1.0, 1.0 / ones.sqrt(), on.rows as u64, DELTA),
    },
    Theorem {
        id: "hard-svm-norm",
        statement: "L ≤ 2RB/√m + √(2·ln(2/δ)/m)",
        axes: 100,
        is_observed: false,
        control: "B = 1",
        bound: |ones, on| bounds::hard_svm_norm(1.0, ones.sqrt(), on.rows as u64, DELTA),
    },
    Theorem {
        id: "hard-svm-observed",
        statement: "L ≤ 4R‖w‖/√m + √(4·ln(4·log₂‖w‖/δ)/m)",
        axes: 100,
        is_observed: true,
        control: "‖w‖ = 2",
        bound: |ones, on| {
            bounds::hard_svm_observed(1.0, ones.sqrt().max(2.0), on.rows as u64, DELTA)
        },
    },
    Theorem {
        id: "linear-l2",
        statement: "L − L̂ ≤ 2ρBR/√m + c√(2·ln(2/δ)/m)",
        axes: 100,
        is_observed: false,
        control: "B = 1",
        bound: |ones, on| bounds::linear_l2(1.0, ones.sqrt(), 1.0, 1.0, on.rows as u64, DELTA),
    },
    Theorem {
        id: "linear-l1",
        statement: "L − L̂ ≤ 2ρBR√(2·ln(2d)/m) + c√(2·ln(2/δ)/m)",
        axes: 5,
        is_observed: false,
        control: "B = 1",
        bound: |ones, on| {
            bounds::linear_l1(1.0, ones, 1.0, 1.0, on.axes as u64, on.rows as u64, DELTA)
        },
    },
];

impl Theorem {
    fn test(&self, basis: Basis, run: &Run) -> Result<Comparison> {
        let cases = each(basis.hard_svm_errors(run)?, |error| {
            let share = if self.is_observed { 1.0 - error } else { 1.0 };
            Ok((error, (self.bound)(share * basis.axes as f64, basis)?))
        })?;
        Ok(judge::rate(&cases, DELTA))
    }
}

fn measure(run: &Run) -> Result<Findings> {
    let (mut findings, wide_errors) = (Findings::new(), WIDE.hard_svm_errors(run)?);
    let percentiles = each(SIZES, |rows| {
        Ok(judge::percentile_95(&Basis { axes: 100, rows }.hard_svm_errors(run)?))
    })?;
    let mut plot =
        growth_plot("A hundred axes", "error").line("95th percentile", SIZES, percentiles);
    for theorem in &THEOREMS {
        let at = |rows| theorem.test(Basis { axes: theorem.axes, rows }, run);
        let sweep = each(SIZES, at)?;
        if ["hard-svm-margin", "hard-svm-observed"].contains(&theorem.id) {
            plot =
                plot.dashed(theorem.id, SIZES, Vec::from_iter(sweep.iter().map(Comparison::bound)));
        }
        let outcome =
            sweep.into_iter().fold(at(ROWS)?.and(theorem.test(WIDE, run)?), Comparison::and);
        let control =
            judge::rate(&judge::against(&wide_errors, (theorem.bound)(1.0, WIDE)?), DELTA);
        let check = Check::new(theorem.id, theorem.statement, outcome);
        findings = findings.check(check.control(theorem.control, control));
    }
    Ok(findings.plot(plot).note(Basis { axes: 100, rows: ROWS }.audit(run)?))
}
