use learnable_reinforcement::environments::slippery_chain;
use learnable_reinforcement::{Planner, QLearning, Schedule, Step, Td, Trajectory, Updates};

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "temporal-differences",
    title: "TD(0) and Q-learning converge",
    source: "Sutton, 1988; Watkins and Dayan, 1992",
    summary: "With independent feature vectors, the mean prediction of TD(0) tends to the true value. With a \
        table, and step sizes whose sum is infinite and whose squares' sum is not, Q-learning tends to the \
        best values. Neither theorem gives a rate.",
    protocol: "TD(0) is iterated on the steps of the five-state walk, each as often as an episode takes it on \
        average, which is its mean update. Q-learning acts at random on the slippery chain, with α = 0.9/n^0.7, \
        and its largest error is taken after 10⁴ and after 10⁶ steps.",
    checks: &["td0-mean", "q-learning"],
    measure,
};

/// An episode of the chain under random actions takes nine steps on average.
const STEPS: [usize; 3] = [10_000, 100_000, 1_000_000];
const STEPS_PER_EPISODE: usize = 9;

fn mean_predictions(features: fn(usize) -> Vec<f64>) -> Result<Comparison> {
    let mut steps = Vec::new();
    for (state, visits) in [1, 2, 3, 2, 1].into_iter().enumerate() {
        let left = Step::new(state.max(1) - 1, 0.0).terminated(state == 0);
        let right = Step::new(state + 1, f64::from(state == 4)).terminated(state == 4);
        let both = [left, right].repeat(visits).into_iter();
        steps.extend(both.map(|step| Trajectory::new(state).then(0, step).map(|&at| features(at))));
    }
    let values = Td::new().alpha(0.05).updates(Updates::Batch).tol(1e-13).fit(&steps)?;
    Ok(judge::equal(&each(0..5, |state| {
        Ok((values.predict(&features(state))?, (state + 1) as f64 / 6.0))
    })?))
}

/// Each draw's errors after [`STEPS`].
fn errors(run: &Run, alpha: Schedule) -> Result<Vec<Vec<f64>>> {
    let chain = slippery_chain(5, 0.2)?;
    let best = Planner::new().discount(0.9).tol(1e-12).value_iteration(chain.mdp())?;
    run.draws("chain", run.mean_draws(), |context| {
        let mut agent =
            QLearning::new().discount(0.9).alpha(alpha).epsilon(1.0).agent(&chain, context)?;
        each(STEPS, |steps| {
            let more = steps.saturating_sub(agent.visits().sum() as usize) / STEPS_PER_EPISODE;
            agent.train(&mut chain.clone(), more, context)?;
            Ok((&agent.q() - &best.q()).abs().into_iter().fold(0.0, f64::max))
        })
    })
}

fn measure(run: &Run) -> Result<Findings> {
    let (sound, summable) =
        (errors(run, Schedule::power(0.9, 0.7))?, errors(run, Schedule::geometric(0.5, 0.5))?);
    let halves = |draws: &[Vec<f64>]| {
        judge::mean_at_most(&Vec::from_iter(draws.iter().map(|it| it[2] / it[0])), 0.5)
    };
    let curve = |draws: &[Vec<f64>]| {
        [0, 1, 2].map(|at| judge::mean(&Vec::from_iter(draws.iter().map(|it| it[at]))))
    };
    let own_features = mean_predictions(|state| (0..5).map(|at| f64::from(at == state)).collect())?;
    Ok(Findings::new()
        .check(
            Check::new("td0-mean", "The mean prediction tends to the true value", own_features)
                .control("With one feature for all states", mean_predictions(|_| vec![1.0])?),
        )
        .check(
            Check::new(
                "q-learning",
                "From 10⁴ to 10⁶ steps, the error at least halves",
                halves(&sound),
            )
            .control("With α = 2⁻ⁿ", halves(&summable)),
        )
        .plot(
            Plot::new("Distance from Q*", "steps", "largest error")
                .log_x()
                .log_y()
                .line("α = 0.9/n^0.7", STEPS, curve(&sound))
                .line("α = 2⁻ⁿ", STEPS, curve(&summable)),
        ))
}
