//! Finds the weights of least bound, by exponentiated gradient descent on the bound itself. Any
//! weights are valid, so stopping early costs only tightness.

use learnable_bounds::Result;
use learnable_core::prelude::Array1;

use super::record::{Moments, Record};

const MOST_STEPS: usize = 100;
const LEAST_GAIN: f64 = 1e-6;
/// The step of the difference quotients of the bound.
const NUDGE: f64 = 1e-6;

pub(super) fn minimising(
    record: &Record,
    bound: &impl Fn(Moments) -> Result<f64>,
) -> Result<Array1<f64>> {
    let mut weights = record.equal_weights();
    let (mut least, mut rate) = (bound(record.moments(&weights))?, 10.0);
    for _ in 0..MOST_STEPS {
        let mut gradient = Array1::zeros(weights.len());
        for (moment, own) in record.gradients(&weights).iter().enumerate() {
            let mut nudged = record.moments(&weights);
            nudged[moment] += NUDGE;
            gradient.scaled_add((bound(nudged)? - least) / NUDGE, own);
        }
        let floor = gradient.fold(f64::INFINITY, |floor, &slope| floor.min(slope));
        let mut trial = &weights * &gradient.mapv(|slope| (rate * (floor - slope)).exp());
        trial /= trial.sum();
        let value = if trial.iter().all(|weight| weight.is_finite()) {
            bound(record.moments(&trial))?
        } else {
            least
        };
        let gain = least - value;
        if gain <= 0.0 {
            rate /= 4.0;
            continue;
        }
        (weights, least, rate) = (trial, value, 2.0 * rate);
        if gain < LEAST_GAIN {
            break;
        }
    }
    Ok(weights)
}
