use learnable_certify::{Conformal, Questions};
use learnable_core::Target;
use learnable_kernel::{Kernel, Svm};
use learnable_neighbors::Knn;

use super::trials::Trials;
use super::voiding::{copies_ruled_out, tripled};
use crate::fixtures::population::Population;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "sets-and-intervals",
    title: "Certified label sets and intervals",
    source: "Vovk 2012",
    summary: "A conformal certificate bounds how often the sets or intervals of the one model \
        returned miss the truth.",
    protocol: "Files of 200 rows are drawn with replacement, so that true miss rates are exact: \
        from the small digits, 0 to 4 against 5 to 9, for an RBF SVM at α = 0.02 over all rows, and \
        from the 442 diabetes patients for the nearest neighbour at α = 0.1. Each is tried as it \
        is, and with every row tripled and marked as a group.",
    checks: &["certify-label-sets", "certify-intervals"],
    measure,
};

fn check<T: Target + PartialOrd + Copy>(
    id: &str,
    (run, population): (&Run, &Sample<T>),
    certify: impl Fn(&Sample<T>, &Questions, &Context) -> Result<(Vec<bool>, f64)> + Sync,
) -> Result<Check> {
    let trials = Trials { run, population, rows: 200 };
    let case = |file: &Sample<T>, questions: &Questions, context: &Context| {
        let (covered, bound) = certify(file, questions, context)?;
        Ok((
            covered.iter().filter(|&&covered| !covered).count() as f64 / covered.len() as f64,
            bound,
        ))
    };
    let copies = |form: usize, questions| {
        trials.rate(|file, context| case(&tripled(file)?[form], &questions, context))
    };
    let plain = trials.in_both_orders(|file, context| case(file, &Questions::new(), context))?;
    let valid = plain.and(copies(1, Questions::new())?);
    Ok(Check::new(id, "The true miss rate is at most the bound", valid)
        .control("The copies are declared independent", copies(0, copies_ruled_out())?))
}

fn measure(run: &Run) -> Result<Findings> {
    let (digits, svm) = (Population::digits()?.0, Svm::new().kernel(Kernel::rbf(0.25)).c(10.0));
    let sets = check("certify-label-sets", (run, &digits), |file, questions, context| {
        let certified = Conformal::new()
            .alpha(0.02)
            .overall(true)
            .label_sets_asking(&svm, file, questions, context)?;
        let sets = certified.model().predict(digits.features())?;
        let covered = sets.iter().zip(digits.targets()).map(|(set, truth)| set.contains(truth));
        Ok((covered.collect(), certified.certificate().bound()))
    })?;

    let patients = learnable_data::bundled::diabetes().sample();
    let intervals = check("certify-intervals", (run, &patients), |file, questions, context| {
        let certified = Conformal::new().intervals_asking(
            &Knn::new().n_neighbors(1),
            file,
            questions,
            context,
        )?;
        let ends = certified.model().predict(patients.features())?;
        let covered =
            ends.iter().zip(patients.targets()).map(|(&(low, high), y)| (low..=high).contains(y));
        Ok((covered.collect(), certified.certificate().bound()))
    })?;
    Ok(Findings::new().check(sets).check(intervals))
}
