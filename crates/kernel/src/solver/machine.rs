//! The solution of one dual problem.

use learnable_core::Summary;
use serde::{Deserialize, Serialize};

use super::problem::{Demand, Rules, Variable};
use crate::expansion::{Function, HasFunction};

/// One function f(x) = Σᵢ βᵢ K(x, xᵢ) + b, and how good a solution it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    function: Function,
    squared_norm: f64,
    dual_objective: f64,
    duality_gap: f64,
    iterations: usize,
    converged: bool,
}

impl Machine {
    pub(super) fn new(
        variables: &[Variable],
        rules: Rules,
        iterations: usize,
        converged: bool,
    ) -> Self {
        let sum = |term: &dyn Fn(&Variable) -> f64| variables.iter().map(term).sum::<f64>();
        let bias = bias(variables, rules);
        let squared_norm = sum(&|v| v.beta * (v.target - v.residual));
        let dual_objective =
            sum(&|v| v.beta * v.target - rules.epsilon * v.beta.abs()) - squared_norm / 2.0;

        // By how much f misses a row's target, on the side where the row has a bound to pay.
        let slack = |v: &Variable| {
            let miss = v.residual - bias;
            let cost = if miss > 0.0 { v.upper } else { -v.lower };
            (if cost > 0.0 { (miss.abs() - rules.epsilon).max(0.0) } else { 0.0 }, cost)
        };
        // A hard margin allows no slack, so f is stretched until it needs none.
        let forbidden = variables.iter().map(slack).filter(|(_, cost)| cost.is_infinite());
        let reach = 1.0 - forbidden.fold(0.0, |most, (slack, _)| slack.max(most));
        let penalty = sum(&|v| match slack(v) {
            (slack, cost) if cost.is_finite() => slack * cost,
            _ => 0.0,
        });
        let primal_objective = squared_norm / (2.0 * reach.max(0.0).powi(2)) + penalty;

        Self {
            function: Function::new(variables.iter().map(|v| (v.row, v.beta)), bias),
            squared_norm,
            dual_objective,
            duality_gap: (primal_objective - dual_objective).max(0.0),
            iterations,
            converged,
        }
    }

    /// The solution for targets that are `origin` + `unit` × those that were solved for.
    pub(crate) fn in_units(mut self, origin: f64, unit: f64) -> Self {
        self.function.coefficients.iter_mut().for_each(|beta| *beta *= unit);
        self.function.intercept = origin + unit * self.function.intercept;
        for figure in [&mut self.squared_norm, &mut self.dual_objective, &mut self.duality_gap] {
            *figure *= unit * unit;
        }
        self
    }

    /// The training rows whose multiplier is not zero, ascending.
    pub fn support(&self) -> &[usize] {
        &self.function.rows
    }

    /// βᵢ for each row of [`support`](Machine::support): yᵢαᵢ in classification, with y = +1 on the
    /// positive side, and αᵢ − αᵢ* in regression.
    pub fn dual_coefficients(&self) -> &[f64] {
        &self.function.coefficients
    }

    /// The bias b: the mean of what the multipliers strictly inside their bounds ask for, or
    /// without such, the middle of the optimal interval.
    pub fn intercept(&self) -> f64 {
        self.function.intercept
    }

    /// 1/‖w‖: the distance in feature space from f = 0 to f = ±1.
    pub fn margin(&self) -> f64 {
        self.squared_norm.max(0.0).sqrt().recip()
    }

    /// The dual objective, as one that is maximised: Σα − ½‖w‖² in classification.
    pub fn dual_objective(&self) -> f64 {
        self.dual_objective
    }

    /// The primal objective ½‖w‖² + Σ Cᵢξᵢ minus the dual one. Both are within this of the optimum.
    /// For a hard margin the primal is taken with f stretched until every row has margin 1.
    pub fn duality_gap(&self) -> f64 {
        self.duality_gap
    }

    /// The solver's steps.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Whether the solver met `tol`, or came as near as rounding allows.
    pub fn converged(&self) -> bool {
        self.converged
    }
}

impl HasFunction for Machine {
    fn function(&self) -> &Function {
        &self.function
    }
}

fn bias(variables: &[Variable], rules: Rules) -> f64 {
    if !rules.has_bias {
        return 0.0;
    }
    let free = variables.iter().filter(|variable| variable.is_free());
    let mut wishes: Vec<f64> = free.map(|variable| rules.demand(variable).at_least).collect();
    if wishes.is_empty() {
        let Demand { at_least, at_most } = rules.joint_demand(variables);
        wishes.extend([at_least, at_most].into_iter().filter(|limit| limit.is_finite()));
    }
    wishes.iter().sum::<f64>() / wishes.len().max(1) as f64
}

/// `summary` with the figures of the dual problems that `machines` solved.
pub(crate) fn with_duals(summary: Summary, machines: &[Machine]) -> Summary {
    let sum = |figure: fn(&Machine) -> f64| machines.iter().map(figure).sum::<f64>();
    let summary = summary
        .real("dual_objective", sum(Machine::dual_objective))
        .real("duality_gap", sum(Machine::duality_gap));
    match machines {
        [only] => summary.real("margin", only.margin()),
        _ => summary.count("machines", machines.len()),
    }
}
