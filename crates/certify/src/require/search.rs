//! Finds the boldest threshold that unseen rows can vouch for.

use learnable_bounds::{learn_then_test, threshold_mistakes, threshold_samples};
use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;

use super::rule::strongest;
use super::{Rate, Requirement, Rule};
use crate::ties::cleared;
use crate::views::Views;

/// Where walks start, as shares of the most rows that a threshold could accept.
const STARTS: [f64; 5] = [0.05, 0.15, 0.3, 0.55, 0.85];

struct Search<'a> {
    requirement: Requirement,
    views: &'a Views,
    /// For each row, the strength that the threshold is held against.
    scores: Vec<f64>,
    /// Whether it is right to accept the row.
    is_right: Vec<bool>,
    alpha: f64,
    delta: f64,
}

/// The rule that meets `requirement` in every view, its [clearance](super::Required::applied), and the one row whose strength set it.
pub(crate) fn choose(
    requirement: Requirement,
    class: Option<usize>,
    (truth, strengths): (&[usize], ArrayView2<'_, f64>),
    views: &Views,
    delta: f64,
) -> Result<(Rule, f64, usize)> {
    let class = match class.filter(|&class| class < strengths.ncols()) {
        _ if requirement.rate == Rate::Error => None,
        None => {
            return Err(Error::data(format!(
                "`{requirement}` needs a class to find; name one that the training rows have as the positive one"
            )));
        }
        class => class,
    };
    let claim = |(row, &truth): (_, &usize)| {
        let (label, score) = match class {
            Some(class) => (class, strengths[(row, class)]),
            None => strongest(strengths.row(row), None).unwrap_or_default(),
        };
        (score, label == truth)
    };
    let (scores, is_right) = truth.iter().enumerate().map(claim).unzip();
    let search =
        Search { requirement, views, scores, is_right, alpha: requirement.alpha()?, delta };
    let row = match requirement.rate {
        Rate::Recall => search.by_rank(true, 1.0)?,
        Rate::FalseAlarms => search.by_rank(false, -1.0)?,
        Rate::Precision | Rate::Error => search.by_walk()?,
    };
    let score = search.scores[row];
    let (threshold, clear) = match requirement.rate {
        Rate::FalseAlarms => {
            (score.next_up(), cleared(score, 1.0, &search.scores).max(score.next_up()))
        }
        _ => (score, cleared(score, -1.0, &search.scores)),
    };
    let clearance = if threshold.is_finite() { clear - threshold } else { 0.0 };
    Ok((Rule { class, threshold }, clearance, row))
}

impl Search<'_> {
    fn rows_needed(&self, delta: f64) -> Result<usize> {
        Ok(threshold_samples(self.alpha, delta).map_err(Error::other)? as usize)
    }

    /// A rate within one class moves one way with the threshold, so a rank among its rows sets that.
    /// The rows that are lost first have the least score times `sign`.
    fn by_rank(&self, is_positive: bool, sign: f64) -> Result<usize> {
        let order =
            |a: &usize, b: &usize| (sign * self.scores[*a]).total_cmp(&(sign * self.scores[*b]));
        let mut ends = Vec::new();
        for view in self.views.iter() {
            let mut rows =
                Vec::from_iter(view.drawn().filter(|&row| self.is_right[row] == is_positive));
            let Ok(lost) = threshold_mistakes(rows.len() as u64, self.alpha, self.delta) else {
                let (needed, whose) = (
                    self.rows_needed(self.delta)?,
                    if is_positive { "the class to find" } else { "the other classes" },
                );
                return Err(Error::data(format!(
                    "to guarantee `{}` takes {needed} independent unseen rows of {whose}, but there are {}; about {} rows like these would do",
                    self.requirement,
                    rows.len(),
                    self.views.rows_for(needed, rows.len())
                )));
            };
            ends.push(*rows.select_nth_unstable_by(lost as usize, order).1);
        }
        Ok(ends.into_iter().min_by(order).unwrap_or_default())
    }

    /// The share of wrong rows among the accepted ones may go either way, so this is Learn-then-Test.
    ///
    /// A walk tests every threshold from strict to lax, and stops at the first that fails. To pass a
    /// bad one, it must pass the first bad one after its start, which the scored rows did not choose.
    /// Each start brings an equal part of δ, and a walk that reaches the next start keeps its own.
    fn by_walk(&self) -> Result<usize> {
        let (pilot, tested) = self.views.pilot();
        let starts = self.starts(&pilot)?;
        // A start has no view, and comes with the rows that tie with it.
        let in_views = tested
            .iter()
            .enumerate()
            .flat_map(|(at, view)| view.drawn().map(move |row| (row, Some(at))));
        let mut steps = Vec::from_iter(in_views.chain(starts.iter().map(|&row| (row, None))));
        steps.sort_by(|a, b| self.scores[b.0].total_cmp(&self.scores[a.0]));

        let mut counts = vec![(0, 0); tested.iter().count()];
        let (mut level, mut laxest) = (0.0, None);
        for tied in steps.chunk_by(|a, b| self.scores[a.0] == self.scores[b.0]) {
            // Rows that are right only lower a p-value.
            let mut is_in_doubt = false;
            for &(row, view) in tied {
                match view.map(|at| &mut counts[at]) {
                    Some((wrong, all)) => {
                        (*wrong, *all) = (*wrong + u64::from(!self.is_right[row]), *all + 1)
                    }
                    None => level += self.delta / starts.len() as f64,
                }
                is_in_doubt |= view.is_none() || !self.is_right[row];
            }
            for &(wrong, all) in counts.iter().filter(|_| is_in_doubt) {
                if level > 0.0
                    && learn_then_test(wrong, all, self.alpha).map_err(Error::other)? > level
                {
                    level = 0.0;
                }
            }
            laxest = if level > 0.0 { Some(tied[0].0) } else { laxest };
        }
        let needed = self.rows_needed(self.delta / STARTS.len() as f64)?;
        laxest.ok_or_else(|| {
            Error::data(format!(
                "no threshold can be shown to keep `{}` from {} unseen rows; it would have to accept at least {needed} of them without a mistake, so ask for less, or give more rows or a better model",
                self.requirement, self.views.evidence.scored_rows
            ))
        })
    }

    /// The `pilot` rows at whose scores the walks start. Nine rows are tested for each of them.
    fn starts(&self, pilot: &Views) -> Result<Vec<usize>> {
        let fewest = pilot
            .iter()
            .filter(|view| view.drawn().next().is_some())
            .min_by_key(|view| view.drawn().count());
        let mut rows = Vec::from_iter(fewest.into_iter().flat_map(|view| view.drawn()));
        rows.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        let right = rows.iter().filter(|&&row| self.is_right[row]).count();
        let most = ((right + 1) as f64 / (1.0 - self.alpha)).min(rows.len() as f64);
        let least = self.rows_needed(self.delta / STARTS.len() as f64)? / 9;
        let places = STARTS
            .map(|share| ((share * most) as usize).max(least).min(rows.len().saturating_sub(1)));
        Ok(places.into_iter().filter_map(|place| rows.get(place).copied()).collect())
    }
}
