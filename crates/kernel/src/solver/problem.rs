//! A dual problem, and its optimality conditions.

use rayon::prelude::*;

/// The variables that one thread scans at a time.
pub(super) const SCAN: usize = 8192;

/// One row's multiplier β, with `lower` ≤ 0 ≤ `upper`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(super) row: usize,
    pub(super) target: f64,
    pub(super) lower: f64,
    pub(super) upper: f64,
    pub(super) beta: f64,
    /// tᵢ − (Kβ)ᵢ: the bias at which the function would hit this row's target exactly.
    pub(super) residual: f64,
    /// |K(xᵢ, xᵢ)|, which the solver fills in.
    pub(super) size: f64,
}

impl Variable {
    pub(crate) fn new(row: usize, target: f64, (lower, upper): (f64, f64)) -> Self {
        Self { row, target, lower, upper, beta: 0.0, residual: target, size: 0.0 }
    }

    /// How far β can rise before it meets a bound or the kink of |β|.
    pub(super) fn ceiling(&self) -> f64 {
        if self.beta < 0.0 { 0.0 } else { self.upper }
    }

    pub(super) fn floor(&self) -> f64 {
        if self.beta > 0.0 { 0.0 } else { self.lower }
    }

    pub(super) fn is_free(&self) -> bool {
        (self.beta != 0.0) & (self.lower < self.beta) & (self.beta < self.upper)
    }
}

/// What a problem has besides its variables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub(super) epsilon: f64,
    pub(super) has_bias: bool,
}

impl Rules {
    /// Raising β pays while the bias is below the residual plus this. It is −∞ at the bound.
    pub(super) fn up_offset(self, variable: &Variable) -> f64 {
        let offset = if variable.beta < 0.0 { self.epsilon } else { -self.epsilon };
        if variable.beta < variable.upper { offset } else { f64::NEG_INFINITY }
    }

    /// Lowering β pays while the bias is above the residual plus this. It is +∞ at the bound.
    pub(super) fn down_offset(self, variable: &Variable) -> f64 {
        let offset = if variable.beta > 0.0 { -self.epsilon } else { self.epsilon };
        if variable.beta > variable.lower { offset } else { f64::INFINITY }
    }

    /// What one variable asks of the bias.
    pub(super) fn demand(self, variable: &Variable) -> Demand {
        Demand {
            at_least: variable.residual + self.up_offset(variable),
            at_most: variable.residual + self.down_offset(variable),
        }
    }

    /// What the rules alone ask of the bias.
    pub(super) fn own_demand(self) -> Demand {
        let reach = if self.has_bias { f64::INFINITY } else { 0.0 };
        Demand { at_least: -reach, at_most: reach }
    }

    pub(super) fn joint_demand(self, variables: &[Variable]) -> Demand {
        let of_part = |part: &[Variable]| {
            part.iter().fold(self.own_demand(), |joint, variable| joint.and(self.demand(variable)))
        };
        variables.par_chunks(SCAN).map(of_part).reduce(|| self.own_demand(), Demand::and)
    }
}

/// Limits on the bias. β is optimal when some bias meets every variable's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) at_least: f64,
    pub(super) at_most: f64,
}

impl Demand {
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            at_least: self.at_least.max(other.at_least),
            at_most: self.at_most.min(other.at_most),
        }
    }

    /// By how much the limits contradict each other. `tol` bounds this, as in LIBSVM.
    pub(super) fn violation(self) -> f64 {
        self.at_least - self.at_most
    }
}

#[derive(Clone)]
pub(crate) struct Problem {
    /// In ascending order of row.
    pub(crate) variables: Vec<Variable>,
    pub(crate) epsilon: f64,
}
