use learnable_reinforcement::{Mdp, Outcome, Planner};

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "horizons",
    title: "Distant steps, and nearby processes",
    source: "Watkins and Dayan, 1992",
    summary: "Two lemmas carry the proof that Q-learning converges. Cutting a discounted return short loses only a \
        geometric tail. And two processes whose rewards and transitions are close have close values over a \
        fixed number of steps, though the gap grows with the square of that number.",
    protocol: "Exact best values of random processes with six states, two actions and rewards within ±1, and of \
        the processes that make each lemma tight: a constant reward, and a slow leak into a state of opposite reward.",
    checks: &["discount-tail", "value-continuity"],
    measure,
};

const STATES: usize = 6;
const HORIZONS: [usize; 6] = [1, 2, 4, 8, 16, 32];
const DISCOUNT: f64 = 0.9;
const ETA: f64 = 0.01;

/// A random process, whose rewards are then lowered by `eta`, and of whose rows `eta`/2 leaks to state 0.
fn random_process(eta: f64, context: &Context) -> Result<Mdp> {
    let mut random = context.random();
    Ok(Mdp::from_fn(STATES, 2, |_, _| {
        let (reward, odds) =
            (random.random_range(ETA - 1.0..1.0) - eta, random.random::<[f64; STATES]>());
        let kept = (1.0 - eta / 2.0) / odds.iter().sum::<f64>();
        let chances = odds.map(|odds| odds * kept).into_iter().enumerate().chain([(0, eta / 2.0)]);
        chances.map(move |(next, p)| Outcome::to(next).with_probability(p).with_reward(reward))
    })?)
}

/// State 1 pays 1 − `eta`, and leaks into state 0, which pays −1 for good.
fn leaking(eta: f64) -> Result<Mdp> {
    Ok(Mdp::from_fn(2, 1, |state, _| {
        let (stays, reward) = if state == 1 { (1.0 - eta / 2.0, 1.0 - eta) } else { (0.0, -1.0) };
        [(0, 1.0 - stays), (1, stays)]
            .map(|(next, p)| Outcome::to(next).with_probability(p).with_reward(reward))
    })?)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn measure(run: &Run) -> Result<Findings> {
    let mut pairs = run.draws("processes", run.mean_draws(), |context| {
        Ok((random_process(0.0, context)?, random_process(ETA, context)?))
    })?;
    pairs.push((leaking(0.0)?, leaking(ETA)?));
    let (discounted, plain) =
        (Planner::new().discount(DISCOUNT).tol(1e-12), Planner::new().discount(1.0));
    let tails = each(&pairs, |(mdp, _)| {
        let whole = discounted.value_iteration(mdp)?;
        each(HORIZONS, |steps| Ok(distance(whole.values(), &discounted.values_within(mdp, steps)?)))
    })?;
    let gaps = each(&pairs, |(mdp, near)| {
        each(HORIZONS, |steps| {
            Ok(distance(&plain.values_within(mdp, steps)?, &plain.values_within(near, steps)?))
        })
    })?;

    let test = |found: &[Vec<f64>], limits: &[f64]| {
        judge::at_most(&Vec::from_iter(
            found.iter().flat_map(|row| row.iter().copied().zip(limits.iter().copied())),
        ))
    };
    let tail = |extra: u64| {
        each(HORIZONS, |steps| Ok(bounds::discount_tail(1.0, DISCOUNT, steps as u64 + extra)?))
    };
    let continuity = each(HORIZONS, |steps| Ok(bounds::value_continuity(ETA, steps as u64)?))?;
    let linear = HORIZONS.map(|steps| ETA * steps as f64);
    Ok(Findings::new()
        .check(
            Check::new(
                "discount-tail",
                "Steps after the s-th add at most γˢR/(1 − γ)",
                test(&tails, &tail(0)?),
            )
            .control("With s + 1", test(&tails, &tail(1)?)),
        )
        .check(
            Check::new(
                "value-continuity",
                "Values over s steps differ by at most ηs(s+1)/2",
                test(&gaps, &continuity),
            )
            .control("By at most ηs", test(&gaps, &linear)),
        )
        .plot(
            Plot::new("The gap between close processes", "steps", "largest gap")
                .log_x()
                .log_y()
                .line("a random pair", HORIZONS, &gaps[0])
                .line("the leak", HORIZONS, &gaps[gaps.len() - 1])
                .dashed("value-continuity", HORIZONS, continuity),
        ))
}
