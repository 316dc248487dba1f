use learnable_certify::{Compression, Margin};
use learnable_kernel::{Kernel, KernelPerceptron, Svm};
use learnable_linear::Perceptron;
use learnable_selection::loss;

use super::trials::{Trials, case, tumours};
use super::voiding::target_encoded;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "separators",
    title: "Certificates from an SVM's or a perceptron's own training rows",
    source: "Campi and Garatti 2023; Hanneke and Kontorovich 2021; Langford 2005",
    summary: "Compression and margin certificates hold no row out. They are slack, but false as \
        soon as anything but the learner has seen the rows.",
    protocol: "Files of 200 rows are drawn with replacement from the 569 tumours, so that true \
        errors are exact. The SVM has an RBF kernel (γ = 1/60, C = 3), and so has the perceptron.",
    checks: &["certify-svm-compression", "certify-perceptron-compression", "certify-margin"],
    measure,
};

fn measure(run: &Run) -> Result<Findings> {
    let (all, kernel) = (tumours()?, Kernel::rbf(1.0 / 60.0));
    let (trials, svm) =
        (Trials { run, population: &all, rows: 200 }, Svm::new().kernel(kernel).c(3.0));
    let (compression, statement) = (Compression::new(), "The model of all rows has L ≤ its bound");
    let leak = "An encoding that was fitted on all rows";

    let supported = trials.in_both_orders(|file, context| {
        case(compression.certify_with(&svm, file, context)?, &all)
    })?;
    let truncated = trials.rate(|file, _| {
        let model = svm.clone().fit_intercept(false).max_iter(1).fit(file)?;
        let bound =
            bounds::preferent_upper(model.support().len() as u64, file.n_rows() as u64, DELTA)?;
        Ok((loss::error_rate(&model, &all)?, bound))
    })?;

    let perceptron = KernelPerceptron::new().kernel(kernel).max_iter(100_000);
    let updated = trials.in_both_orders(|file, context| {
        case(compression.certify_with(&perceptron, file, context)?, &all)
    })?;
    let leaked_updates = trials.rate(|file, context| {
        let [file, truth] = target_encoded(file, &all)?;
        case(compression.certify_with(&Perceptron::new(), &file, context)?, &truth)
    })?;

    let margins = trials.in_both_orders(|file, context| {
        case(Margin::new().certify_with(&svm, file, context)?, &all)
    })?;
    let leaked_margins = trials.rate(|file, context| {
        let [file, truth] = target_encoded(file, &all)?;
        case(
            Margin::new().certify_with(&svm.clone().kernel(Kernel::rbf(1.0)), &file, context)?,
            &truth,
        )
    })?;
    Ok(Findings::new()
        .check(
            Check::new("certify-svm-compression", statement, supported)
                .control("Counting the support vectors of a solver that was cut short", truncated),
        )
        .check(
            Check::new("certify-perceptron-compression", statement, updated)
                .control(leak, leaked_updates),
        )
        .check(Check::new("certify-margin", statement, margins).control(leak, leaked_margins)))
}
