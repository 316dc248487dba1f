//! Certifies a classifier of MNIST's digits, at δ = 0.01.
//!
//! `cargo run --release -p learnable-certify --example mnist`, with the data in `LEARNABLE_DATA`.
//!
//! Straightening and augmentation are parts of the learner. So the held-out rows are chosen first,
//! and no shifted copy of one can reach the training side.
#![expect(clippy::print_stdout, reason = "a program for the terminal")]

mod image;
mod learner;

use std::time::Instant;

use learnable_certify::HoldOut;
use learnable_core::prelude::*;
use learnable_data::DataFolder;
use learnable_kernel::{Kernel, Svm};
use learnable_selection::{Pipeline, loss};

use learner::{Straighten, VirtualVectors};

fn main() -> Result<()> {
    let start = Instant::now();
    let mnist = DataFolder::from_env().mnist()?;

    // On rows of length 1, this is the customary γ = 0.03 for a digit of squared length 75.
    let svm = Svm::new().kernel(Kernel::rbf(2.25)).c(10.0).cache_mb(2000.0);
    let learner = Pipeline::new(Straighten, VirtualVectors(svm));
    let certified = HoldOut::new().delta(0.01).share(0.2).certify(&learner, &mnist.train)?;

    let (certificate, evidence) = (certified.certificate(), certified.certificate().evidence());
    println!("{certificate}");
    println!(
        "{} of {} held-out rows are wrong",
        evidence.mistakes.unwrap_or(0),
        evidence.scored_rows
    );
    println!("test error {:.2}%", 100.0 * loss::error_rate(&certified, &mnist.test)?);
    println!("{:.0} s", start.elapsed().as_secs_f64());
    Ok(())
}
