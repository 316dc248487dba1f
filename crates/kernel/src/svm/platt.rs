//! Platt's sigmoid (1999), from a machine's output to the probability of its positive side.

use learnable_core::program::{Binary, Builder, Unary, Value};
use serde::{Deserialize, Serialize};

const MOST_STEPS: usize = 100;
const MOST_HALVINGS: i32 = 40;

#[derive(Clone, Copy, Debug)]
pub(super) struct Observation {
    pub(super) output: f64,
    pub(super) is_positive: bool,
    pub(super) weight: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Sigmoid {
    slope: f64,
    offset: f64,
}

impl Sigmoid {
    pub(super) fn probability(self, output: f64) -> f64 {
        1.0 / (1.0 + (-self.logit(output)).exp())
    }

    /// The [`probability`](Self::probability) of each of `sigmoids`, in a program.
    pub(super) fn lower(sigmoids: &[Self], builder: &mut Builder, outputs: Value) -> Value {
        let (slopes, offsets): (Vec<_>, Vec<_>) =
            sigmoids.iter().map(|it| (it.slope, it.offset)).unzip();
        let sloped = builder.with(Binary::Multiply, outputs, slopes);
        let logits = builder.with(Binary::Add, sloped, offsets);
        builder.map(Unary::Logistic, logits)
    }

    pub(super) fn is_finite(self) -> bool {
        self.slope.is_finite() && self.offset.is_finite()
    }

    fn logit(self, output: f64) -> f64 {
        self.slope * output + self.offset
    }

    /// Maximises the likelihood by damped Newton steps, with Platt's targets just inside 0 and 1,
    /// which keep the slope finite on separable outputs. The slope is never negative.
    pub(super) fn fit(observations: &[Observation]) -> Self {
        let total = |side| -> f64 {
            observations.iter().filter(|o| o.is_positive == side).map(|o| o.weight).sum()
        };
        let (positives, negatives) = (total(true), total(false));
        let targets = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
        let target = |o: &Observation| targets[usize::from(o.is_positive)];
        let loss = |sigmoid: Self| -> f64 {
            let each = |o: &Observation| {
                let logit = sigmoid.logit(o.output);
                o.weight * (logit.max(0.0) + (-logit.abs()).exp().ln_1p() - target(o) * logit)
            };
            observations.iter().map(each).sum()
        };

        let mean = (negatives * targets[0] + positives * targets[1]) / (negatives + positives);
        let flat = Self { slope: 0.0, offset: (mean / (1.0 - mean)).ln() };
        let mut best = flat;
        for _ in 0..MOST_STEPS {
            let (step, before) = (best.newton_step(observations, target), loss(best));
            let shortened = |halvings| Self {
                slope: best.slope + step.slope * 0.5f64.powi(halvings),
                offset: best.offset + step.offset * 0.5f64.powi(halvings),
            };
            match (0..MOST_HALVINGS).map(shortened).find(|&next| loss(next) < before) {
                Some(next) => best = next,
                None => break,
            }
        }
        if best.slope > 0.0 { best } else { flat }
    }

    fn newton_step(
        self,
        observations: &[Observation],
        target: impl Fn(&Observation) -> f64,
    ) -> Self {
        let (mut by_slope, mut by_offset) = (0.0, 0.0);
        let (mut squares, mut cross, mut constant) = (0.0, 0.0, 0.0);
        for observation @ &Observation { output, weight, .. } in observations {
            let p = self.probability(output);
            let (error, curvature) = (weight * (target(observation) - p), weight * p * (1.0 - p));
            by_slope += error * output;
            by_offset += error;
            squares += curvature * output * output;
            cross += curvature * output;
            constant += curvature;
        }
        let determinant = squares * constant - cross * cross;
        Self {
            slope: (constant * by_slope - cross * by_offset) / determinant,
            offset: (squares * by_offset - cross * by_slope) / determinant,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn observe(output: f64, is_positive: bool, weight: f64) -> Observation {
        Observation { output, is_positive, weight }
    }

    #[test]
    fn the_sigmoid_that_made_the_frequencies_is_recovered() {
        let truth = Sigmoid { slope: 1.7, offset: -0.4 };
        let both = |output: f64| {
            let p = truth.probability(output);
            [observe(output, true, 1e7 * p), observe(output, false, 1e7 * (1.0 - p))]
        };
        let found = Sigmoid::fit(&[-2.0, -0.5, 0.3, 1.0].map(both).concat());
        assert!((found.slope - 1.7).abs() < 1e-5 && (found.offset + 0.4).abs() < 1e-5, "{found:?}");
    }

    #[test]
    fn outputs_that_mislead_or_never_vary_give_the_base_rate() {
        for output in [-1.0, 1.0] {
            let found = Sigmoid::fit(&[observe(output, true, 8.0), observe(1.0, false, 8.0)]);
            assert_eq!(found.slope, 0.0);
            assert!((found.probability(3.0) - 0.5).abs() < 1e-12);
        }
    }
}
