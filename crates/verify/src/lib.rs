//! The bounds of learning theory, held against measurement.
//!
//! Each topic is a module, and each experiment a file in it. An experiment measures something whose
//! true value it can know, and applies one test both to a theorem and to a wrong statement, the
//! negative control. The theorem must pass, and the control must not.
//!
//! ```
//! use learnable_core::Context;
//! use learnable_verify::Verification;
//!
//! let report = Verification::matching(&["binomial-upper"])?.run(&Context::new(), |_| {})?;
//! assert!(report.passed());
//! # Ok::<(), learnable_core::Error>(())
//! ```

mod certificates;
mod certified;
mod convexity;
mod ensembles;
mod fixtures;
mod frame;
mod halfspaces;
mod neighbors;
mod rademacher;
mod reinforcement;
mod svm;
mod vc;
mod watching;

pub use frame::Verification;
pub use learnable_core::{self, prelude};

/// The topics, in order.
const TOPICS: &[frame::Topic] = &[
    certificates::TOPIC,
    certified::TOPIC,
    watching::TOPIC,
    halfspaces::TOPIC,
    vc::TOPIC,
    rademacher::TOPIC,
    convexity::TOPIC,
    ensembles::TOPIC,
    svm::TOPIC,
    neighbors::TOPIC,
    reinforcement::TOPIC,
];
