//! Certifies a classifier of MNIST's digits, at δ = 0.01.
//!
//! `cargo run --release -p learnable-certify --example mnist`, with the data in `LEARNABLE_DATA`.
//! With the argument `validate`, it scores the learner within the rows that the certificate trains
//! on. Develop a learner that way, since a choice by the held-out rows voids the certificate.
#![expect(clippy::print_stdout, reason = "a program for the terminal")]

mod gradients;
mod straighten;

use learnable_certify::HoldOut;
use learnable_core::Splitter;
use learnable_core::prelude::*;
use learnable_data::DataFolder;
use learnable_kernel::{Kernel, Svm};
use learnable_selection::{Pipeline, loss};

use gradients::Gradients;
use straighten::{SIDE, Straighten};

fn main() -> Result<()> {
    let (mnist, context) = (DataFolder::from_env().mnist()?, Context::new());
    let svm = Svm::new().kernel(Kernel::rbf(2.0)).c(10.0).cache_mb(1000.0);
    let learner = Pipeline::new(Straighten, Gradients { side: SIDE, cells: 7 }).then(svm);
    let method = HoldOut::new().delta(0.01).share(0.2);

    if std::env::args().nth(1).is_some_and(|argument| argument == "validate") {
        let (train, _) = mnist.train.split(&method.split(&mnist.train, &context)?)?;
        let (fitted, scored) = train.split(&Splitter::new(&train).hold_out(0.25, &context)?)?;
        let error = loss::error_rate(&learner.fit(&fitted)?, &scored)?;
        println!("validation error {:.2}% on {} rows", 100.0 * error, scored.n_rows());
        return Ok(());
    }

    let certified = method.certify_with(&learner, &mnist.train, &context)?;
    let (certificate, evidence) = (certified.certificate(), certified.certificate().evidence());
    println!("{certificate}");
    println!(
        "{} of {} held-out rows are wrong",
        evidence.mistakes.unwrap_or(0),
        evidence.scored_rows
    );
    println!("test error {:.2}%", 100.0 * loss::error_rate(&certified, &mnist.test)?);
    Ok(())
}
