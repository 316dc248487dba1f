use learnable_bounds::Binomial;

use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "streams",
    title: "Statements that are read after every row",
    source: "Robbins 1970; Vovk, Nouretdinov and Gammerman 2003; Shin, Ramdas and Rinaldo 2023",
    summary: "A bound for a fixed number of rows fails sooner or later if it is read after each. \
        The capital of fair bets ever reaches 1/δ with chance at most δ, so statements that rest on \
        it may be read at any time.",
    protocol: "Streams have 1,000 rows, and a true error of 0.2. For the intervals, the chance of \
        ever excluding it is summed over all streams. For the alarms, streams are drawn, with \
        scores of ten values that are ranked among those before them.",
    checks: &["robbins-upper", "robbins-lower", "error-alarm", "shift-alarm", "loss-alarm"],
    measure,
};

const ROWS: usize = 1000;
const ERROR: f64 = 0.2;
const SCORES: usize = 10;

type Limit = fn(u64, u64, f64) -> bounds::Result<f64>;

/// The chance that a `limit` from above (`side` 1) or below (−1) is ever on the wrong side.
fn ever_wrong(limit: Limit, side: f64) -> Result<Comparison> {
    // The chance of each count of mistakes, among the streams that have not failed yet.
    let mut alive = vec![1.0];
    for t in 1..=ROWS as u64 {
        let before = |k: Option<usize>| k.and_then(|k| alive.get(k)).unwrap_or(&0.0);
        let next = |k: usize| before(Some(k)) * (1.0 - ERROR) + before(k.checked_sub(1)) * ERROR;
        alive = (0..=t as usize).map(next).collect();
        let mut counts = Vec::from_iter((0..alive.len()).filter(|&k| alive[k] > 0.0));
        if side < 0.0 {
            counts.reverse();
        }
        for k in counts {
            if side * (ERROR - limit(k as u64, t, DELTA)?) <= 0.0 {
                break;
            }
            alive[k] = 0.0;
        }
    }
    Ok(judge::at_most(&[(1.0 - alive.iter().sum::<f64>(), DELTA)]))
}

/// Each score's share of higher ones so far, with a share `theta` of those that tie.
fn p_values(scores: &[usize], mut theta: impl FnMut() -> f64) -> Vec<f64> {
    let mut counts = [0.0; SCORES];
    let rank = |(before, &score): (usize, &usize)| {
        counts[score] += 1.0;
        (counts[score + 1..].iter().sum::<f64>() + theta() * counts[score]) / (before + 1) as f64
    };
    scores.iter().enumerate().map(rank).collect()
}

/// One over the least p-value of a binomial test that is repeated after each row.
fn peeking(mistakes: &[f64]) -> Result<f64> {
    let (mut count, mut least) = (0, 1.0_f64);
    for (t, _) in (1..).zip(mistakes).filter(|(_, loss)| **loss == 1.0) {
        least = least.min(Binomial::new(t, ERROR)?.above(count));
        count += 1;
    }
    Ok(least.recip())
}

fn measure(run: &Run) -> Result<Findings> {
    let draws = run.draws("streams", run.rate_draws(), |context| {
        let mut random = context.random();
        let mistakes = Vec::from_iter((0..ROWS).map(|_| f64::from(random.random_bool(ERROR))));
        let mut scores = Vec::from_iter((0..ROWS).map(|_| random.random_range(0..SCORES)));
        let (fair, untied) = (p_values(&scores, || random.random()), p_values(&scores, || 0.0));
        scores.sort_unstable();
        let sorted = p_values(&scores, || random.random());
        Ok([
            bounds::error_alarm(&mistakes, ERROR)?,
            peeking(&mistakes)?,
            bounds::shift_alarm(&fair)?,
            bounds::shift_alarm(&untied)?,
            bounds::loss_alarm(&fair)?,
            bounds::loss_alarm(&sorted)?,
        ])
    })?;
    let [error, peeked, shift, untied, loss, sorted] = [0, 1, 2, 3, 4, 5].map(|at| {
        judge::rate(&Vec::from_iter(draws.iter().map(|draw| (draw[at], DELTA.recip()))), DELTA)
    });
    let (never_wrong, false_alarm) =
        ("It is ever wrong with chance ≤ δ", "It ever reaches 1/δ with chance ≤ δ");
    let fixed = "The limit for a fixed number of rows";
    Ok(Findings::new()
        .check(
            Check::new("robbins-upper", never_wrong, ever_wrong(bounds::robbins_upper, 1.0)?)
                .control(fixed, ever_wrong(bounds::binomial_upper, 1.0)?),
        )
        .check(
            Check::new("robbins-lower", never_wrong, ever_wrong(bounds::robbins_lower, -1.0)?)
                .control(fixed, ever_wrong(bounds::binomial_lower, -1.0)?),
        )
        .check(
            Check::new("error-alarm", false_alarm, error)
                .control("A binomial test after each row", peeked),
        )
        .check(
            Check::new("shift-alarm", false_alarm, shift)
                .control("Ties not broken at random", untied),
        )
        .check(Check::new("loss-alarm", false_alarm, loss).control("A sorted stream", sorted)))
}
