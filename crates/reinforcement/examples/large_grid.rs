//! Value iteration on a slippery grid of a million states, whose goal is the far corner.
//!
//! `cargo run --release -p learnable-reinforcement --example large_grid`
#![expect(clippy::print_stdout)]

use learnable_core::Result;
use learnable_reinforcement::{Mdp, Outcome, Planner};

const SIDE: usize = 1000;

fn main() -> Result<()> {
    let towards = |state: usize, direction: usize| {
        let (down, right) = [(-1, 0), (0, 1), (1, 0), (0, -1)][direction % 4];
        let shift = |at: usize, by| at.saturating_add_signed(by).min(SIDE - 1);
        let next = SIDE * shift(state / SIDE, down) + shift(state % SIDE, right);
        if next == SIDE * SIDE - 1 { Outcome::end().with_reward(1.0) } else { Outcome::to(next) }
    };
    let grid = Mdp::from_fn(SIDE * SIDE, 4, |state, action| {
        [(0, 0.8), (1, 0.1), (3, 0.1)]
            .map(|(turn, p)| towards(state, action + turn).with_probability(p))
    })?;
    let plan = Planner::new().discount(0.999).tol(1e-6).value_iteration(&grid)?;
    println!(
        "After {} sweeps (converged: {}), the start is worth {:.6}.",
        plan.iterations(),
        plan.converged(),
        plan.values()[0]
    );
    Ok(())
}
