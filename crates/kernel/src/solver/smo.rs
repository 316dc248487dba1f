//! Sequential minimal optimisation on a stored kernel block.
//!
//! With a bias, a step moves the worst violator and the partner that gains most from a Newton step
//! (Fan, Chen and Lin, 2005). Without one, it moves the worst violator alone.

use learnable_linalg::vector::{Extremes, Padded, best_gain, extremes, subtract_scaled};

use super::problem::{Demand, Rules, Variable};
use super::working_set::Block;

/// Improves `variables` until their violation is within `tolerance`, and counts the steps.
/// Only their β is updated.
pub(super) fn solve(
    variables: &mut [Variable],
    block: Block<'_>,
    rules: Rules,
    tolerance: f64,
    most_steps: usize,
) -> usize {
    let mut smo = Smo::new(variables, block, rules);
    for steps in 0..most_steps {
        let found = extremes(&smo.residuals, &smo.up, &smo.down);
        let demand = Demand { at_least: found.highest.1, at_most: found.lowest.1 };
        let violation = demand.and(rules.own_demand()).violation();
        if !violation.is_finite() || violation <= tolerance {
            return steps;
        }
        let moved = if rules.has_bias { smo.move_pair(found) } else { smo.move_one(found) };
        if moved.is_none() {
            return steps;
        }
    }
    most_steps
}

struct Smo<'a> {
    variables: &'a mut [Variable],
    block: Block<'a>,
    rules: Rules,
    residuals: Padded,
    up: Padded,
    down: Padded,
    diagonal: Padded,
    /// Stands in for a curvature that is zero or negative, so that the step goes to a bound.
    least_curvature: f64,
}

impl<'a> Smo<'a> {
    fn new(variables: &'a mut [Variable], block: Block<'a>, rules: Rules) -> Self {
        let diagonal = Padded::new((0..variables.len()).map(|at| block.row(at)[at]), 0.0);
        let largest = diagonal.iter().fold(0.0, |largest, own| own.abs().max(largest));
        Self {
            residuals: Padded::new(variables.iter().map(|v| v.residual), 0.0),
            up: Padded::new(variables.iter().map(|v| rules.up_offset(v)), f64::NEG_INFINITY),
            down: Padded::new(variables.iter().map(|v| rules.down_offset(v)), f64::INFINITY),
            least_curvature: (largest * f64::EPSILON).max(1e-150),
            diagonal,
            variables,
            block,
            rules,
        }
    }

    /// Gives `None` if nothing moves.
    fn move_pair(&mut self, Extremes { highest: (i, top), .. }: Extremes) -> Option<()> {
        let rising = *self.variables.get(i)?;
        let (row, own) = (self.block.row(i), self.diagonal[i]);
        let scanned = [&*self.residuals, &self.down, &self.diagonal, row];
        let j = best_gain(scanned, top, own, self.least_curvature);
        let falling = *self.variables.get(j)?;

        let curvature = (own + self.diagonal[j] - 2.0 * row[j]).max(self.least_curvature);
        let newton = (top - self.residuals[j] - self.down[j]) / curvature;
        let step = newton.min(rising.ceiling() - rising.beta).min(falling.beta - falling.floor());
        let changes = (self.shift(i, step), self.shift(j, -step));
        subtract_scaled(&mut self.residuals, [(changes.0, row), (changes.1, self.block.row(j))]);
        (changes != (0.0, 0.0)).then_some(())
    }

    fn move_one(&mut self, Extremes { highest, lowest, .. }: Extremes) -> Option<()> {
        let (at, slope) = if highest.1 >= -lowest.1 { highest } else { lowest };
        self.variables.get(at)?;
        let change = self.shift(at, slope / self.diagonal[at].max(self.least_curvature));
        subtract_scaled(&mut self.residuals, [(change, self.block.row(at))]);
        (change != 0.0).then_some(())
    }

    /// Moves β by up to `step`, landing exactly on a bound that it reaches, and gives the change.
    fn shift(&mut self, at: usize, step: f64) -> f64 {
        let variable = &mut self.variables[at];
        let before = variable.beta;
        let limit = if step > 0.0 { variable.ceiling() } else { variable.floor() };
        variable.beta = if step.abs() >= (limit - before).abs() { limit } else { before + step };
        self.up[at] = self.rules.up_offset(variable);
        self.down[at] = self.rules.down_offset(variable);
        variable.beta - before
    }
}
