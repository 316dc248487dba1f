//! The learners against their mathematics, and on inputs that trip libraries up.

mod co_training;
mod conformance;
mod nb_em;
mod propagation;

use learnable_core::prelude::*;

#[track_caller]
fn assert_refused<M>(outcome: Result<M>, words: &str) {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
