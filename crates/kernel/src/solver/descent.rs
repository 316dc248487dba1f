//! The outer loop: rounds on working sets, and shrinking.

use std::mem;

use learnable_core::{Context, Error, Result};
use learnable_linalg::vector::Real;
use rayon::prelude::*;

use super::blur::{Blur, rounding};
use super::cache::Cache;
use super::problem::{Demand, Problem, Rules, SCAN, Variable};
use super::working_set::{self, WorkingSet};
use super::{Machine, Options, smo};
use crate::matrix::{Matrix, Tile, not_finite};

/// A working set is solved until its violation is this share of the whole problem's. More would be
/// wasted, as the next newcomers upset it.
const ROUND_GOAL: f64 = 0.1;
/// The same for a shrunk problem.
const SHRUNK_GOAL: f64 = 0.01;
/// Shrinking empties the cache, so it pays only in a run that is longer than this.
const ROUNDS_BEFORE_SHRINKING: usize = 20;
/// The kernel columns of so many changes stay in the processor's cache, a tile at a time.
const CHANGES_AT_ONCE: usize = 512;
/// Caps a round, so that the observer is heard and the working set renewed.
const STEPS_PER_MEMBER: usize = 20;
/// The share of the targets' size that rounding may reach before the solution is distrusted.
const ROUNDING_ALLOWED: f64 = 1e-2;
/// The most that a variable takes beside the cache, with its copies in shrunk problems.
const BYTES_PER_VARIABLE: usize = 256;
/// A problem's transposed rows may take one part in so many of the budget.
const TILES_ONE_IN: usize = 8;

/// The memory that one thread reuses from problem to problem.
pub(super) struct Workspace<T> {
    budget: usize,
    working_set: WorkingSet<T>,
    cache: Cache<T>,
}

impl<T: Real> Workspace<T> {
    pub(super) fn new(budget: usize) -> Self {
        Self { budget, working_set: WorkingSet::default(), cache: Cache::default() }
    }
}

pub(super) fn solve<T: Real>(
    matrix: &Matrix<'_, T>,
    problem: Problem,
    options: &Options,
    workspace: &mut Workspace<T>,
    context: &Context,
) -> Result<Machine> {
    let Problem { mut variables, epsilon } = problem;
    let rules = Rules { epsilon, has_bias: options.fit_intercept };
    let mut largest = (0.0f64, 0.0f64);
    for variable in &mut variables {
        variable.size = T::nearest(matrix.diagonal(variable.row)).into().abs();
        if !variable.size.is_finite() {
            return Err(not_finite(variable.row));
        }
        largest = (largest.0.max(variable.size), largest.1.max(variable.target.abs()));
    }
    let bookkeeping = working_set::MOST_BYTES + BYTES_PER_VARIABLE * variables.len();
    let room = workspace.budget.saturating_sub(bookkeeping);
    // Each shrunk problem is at most half of the one above, so all their tiles take twice this.
    let tile_bytes = matrix.tile_bytes(variables.len()).unwrap_or(0).min(room / TILES_ONE_IN);
    let mut descent = Descent {
        matrix,
        workspace,
        context,
        rules,
        largest,
        step_cap: options.step_cap(variables.len()),
        cache_bytes: room - 2 * tile_bytes,
        tile_bytes,
        steps: 0,
    };
    descent.reset(variables.len());
    let (mut converged, mut blur) = (descent.run(&mut variables, options.tol)?, Blur::default());
    while converged && blur.sharpen(matrix, &mut variables, rules, options.tol)? {
        converged = descent.run(&mut variables, options.tol)?;
    }
    if !converged && options.c.is_infinite() {
        return Err(Error::data(format!(
            "no hard margin was found in {} steps, so the classes are probably not separable \
             with this kernel; set a finite `c`, or raise `max_iter`",
            descent.steps
        )));
    }
    Ok(Machine::new(&variables, rules, descent.steps, converged))
}

struct Descent<'a, T: Real> {
    matrix: &'a Matrix<'a, T>,
    workspace: &'a mut Workspace<T>,
    context: &'a Context,
    rules: Rules,
    /// The largest |K(x, x)| and the largest |target|.
    largest: (f64, f64),
    step_cap: usize,
    cache_bytes: usize,
    /// The room for one problem's transposed rows.
    tile_bytes: usize,
    steps: usize,
}

impl<T: Real> Descent<'_, T> {
    /// Whether the violation came within `tolerance`, or within what rounding allows.
    fn run(&mut self, variables: &mut [Variable], tolerance: f64) -> Result<bool> {
        let rows: Vec<_> = variables.iter().map(|variable| variable.row).collect();
        let tiles = self.matrix.kept_tiles(&rows, self.tile_bytes);
        let (mut rounds, mut moved) = (0, variables.len());
        loop {
            let tolerance = tolerance.max(self.resolution(variables)?);
            let demand = self.rules.joint_demand(variables);
            if demand.violation() <= tolerance {
                return Ok(true);
            }
            rounds += 1;
            let steps_before = self.steps;
            match (rounds > ROUNDS_BEFORE_SHRINKING).then(|| self.unsettled(variables, demand)) {
                Some(Some(unsettled)) => {
                    let goal = tolerance.max(SHRUNK_GOAL * demand.violation());
                    self.solve_shrunk(variables, tiles.as_deref(), &unsettled, goal)?;
                }
                _ => moved = self.round(variables, tiles.as_deref(), tolerance, demand, moved),
            }
            if self.steps == steps_before {
                return Ok(false);
            }
            self.context.report("solver steps", self.steps, None)?;
        }
    }

    fn reset(&mut self, n_variables: usize) {
        self.workspace.working_set.reset(n_variables);
        self.workspace.cache.reset(n_variables, self.cache_bytes);
    }

    /// Gives the number of variables that moved.
    fn round(
        &mut self,
        variables: &mut [Variable],
        tiles: Option<&[Tile<'_, T>]>,
        tolerance: f64,
        joint: Demand,
        last_moved: usize,
    ) -> usize {
        let Workspace { working_set, cache, .. } = &mut *self.workspace;
        working_set.renew((self.matrix, cache), variables, self.rules, joint, last_moved);
        let members = working_set.members();
        let mut part: Vec<_> = members.iter().map(|&member| variables[member]).collect();

        let is_whole = part.len() == variables.len();
        let goal = if is_whole { tolerance } else { tolerance.max(ROUND_GOAL * joint.violation()) };
        let most_steps = (STEPS_PER_MEMBER * part.len()).min(self.step_cap - self.steps);
        self.steps += smo::solve(&mut part, working_set.block(), self.rules, goal, most_steps);

        let changes = adopt(variables, members, &part);
        cache.apply(self.matrix, tiles, variables, &changes);
        changes.len()
    }

    /// Marks the variables that are free or violate the conditions, if they are at most half.
    fn unsettled(&self, variables: &[Variable], joint: Demand) -> Option<Vec<bool>> {
        let is_unsettled = |variable: &Variable| {
            let own = self.rules.demand(variable);
            variable.is_free() | (own.at_least >= joint.at_most) | (own.at_most <= joint.at_least)
        };
        let count = variables.iter().filter(|variable| is_unsettled(variable)).count();
        (2 * count <= variables.len()).then(|| variables.iter().map(is_unsettled).collect())
    }

    /// Solves for the `unsettled` variables with the rest fixed, then catches the rest up.
    fn solve_shrunk(
        &mut self,
        variables: &mut [Variable],
        tiles: Option<&[Tile<'_, T>]>,
        unsettled: &[bool],
        goal: f64,
    ) -> Result<()> {
        let active = Vec::from_iter((0..variables.len()).filter(|&at| unsettled[at]));
        let mut part: Vec<_> = active.iter().map(|&at| variables[at]).collect();
        // Costly columns are set aside, if that leaves room for the shrunk problem's whole matrix.
        let (held, whole) = (self.workspace.cache.bytes(), part.len().saturating_pow(2));
        let has_room = whole <= self.cache_bytes.saturating_sub(held) / size_of::<T>();
        let aside =
            (self.matrix.is_costly() && has_room).then(|| mem::take(&mut self.workspace.cache));
        let budget = self.cache_bytes;
        self.cache_bytes -= aside.as_ref().map_or(0, Cache::bytes);
        self.reset(part.len());
        self.run(&mut part, goal)?;
        self.cache_bytes = budget;
        self.reset(variables.len());
        if let Some(aside) = aside {
            self.workspace.cache = aside;
        }
        for changes in adopt(variables, &active, &part).chunks(CHANGES_AT_ONCE) {
            self.workspace.cache.apply(self.matrix, tiles, variables, changes);
        }
        Ok(())
    }

    /// The least violation that `f64` sums can tell from none.
    ///
    /// # Errors
    /// If rounding in the kernel values swamps the residuals, or one is not finite.
    fn resolution(&self, variables: &[Variable]) -> Result<f64> {
        let (kernel, target) = self.largest;
        let of_part = |part: &[Variable]| {
            part.iter().try_fold(0.0, |sum, variable| match variable.residual.is_finite() {
                true => Ok(sum + variable.beta * (variable.beta * variable.size)),
                false => Err(variable.row),
            })
        };
        let parts: Vec<_> = variables.par_chunks(SCAN).map(of_part).collect();
        let spread = parts.into_iter().sum::<Result<f64, _>>().map_err(not_finite)?;
        if rounding::<T>(kernel, spread) <= ROUNDING_ALLOWED * target {
            return Ok(rounding::<f64>(kernel, spread) + 8.0 * f64::EPSILON * target);
        }
        let is_hard = variables.iter().any(|variable| variable.upper.is_infinite());
        Err(Error::numerical(if is_hard {
            "the classes are not separable with this kernel, to within rounding; \
             set a finite `c`, or scale the features"
        } else {
            "the kernel values are so large that rounding swamps the solution; \
             scale the features, or lower `c`, `gamma` or `degree`"
        }))
    }
}

/// Takes over the β of `part`, which are the variables at `places`, and lists the changes.
fn adopt(variables: &mut [Variable], places: &[usize], part: &[Variable]) -> Vec<(usize, f64)> {
    let change = |(&at, solved): (&usize, &Variable)| {
        (at, solved.beta - mem::replace(&mut variables[at].beta, solved.beta))
    };
    places.iter().zip(part).map(change).filter(|&(_, change)| change != 0.0).collect()
}
