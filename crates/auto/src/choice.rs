//! Chooses between a blend and one simple model, and estimates the loss of the choice.

use std::collections::{BTreeMap, BTreeSet};

use learnable_core::prelude::*;

use crate::candidate::Candidate;
use crate::contest::{Contest, Trial, expected_weights};
use crate::stack::Mix;
use crate::{Entry, Fate, Leaderboard, Member};

/// A member with less of the blend's weight is not worth its fit and its room.
const LEAST_SHARE: f64 = 0.03;
/// A simple model is as good as the blend if its loss is within this share of the blend's…
const AS_GOOD: f64 = 0.001;
/// …or within this share of the constant's, as when both are perfect but for rounding.
const NEGLIGIBLE: f64 = 1e-5;
/// A gain over the constant is no matter of chance if it is so many standard errors.
const CLEAR: f64 = 1.96;

/// What to fit to all rows.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    /// From the heaviest. There are none if the constant is as good as any.
    pub(crate) picks: Vec<Pick>,
    pub(crate) tilt: f64,
    pub(crate) leaderboard: Leaderboard,
}

#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub(crate) candidate: Candidate,
    /// Its share of the blend.
    pub(crate) share: f64,
    /// The factor on its scores.
    pub(crate) weight: f64,
    /// The seconds that fitting and using it may take.
    pub(crate) reserve: f64,
}

impl Choice {
    /// Whether it is the constant for lack of time.
    pub(crate) fn ran_out_of_time(&self) -> bool {
        self.picks.is_empty()
            && self.leaderboard.entries.iter().any(|it| it.fate == Fate::OutOfTime)
    }

    /// Divides the share of `member`, whose fit met this `fate`, among the others.
    pub(crate) fn give_away(&mut self, member: Member, fate: Fate) {
        self.leaderboard.record(member, fate);
        self.picks.retain(|it| it.candidate.member != member);
        let left: f64 = self.picks.iter().map(|it| it.share).sum();
        for pick in &mut self.picks {
            (pick.share, pick.weight) = (pick.share / left, pick.weight / left);
        }
        for entry in &mut self.leaderboard.entries {
            entry.weight = if entry.name == member.name() { 0.0 } else { entry.weight / left };
        }
    }
}

/// Some finishers with their mix, and each held-out row's loss under a mix that other rows chose.
struct Proposal<'a> {
    trials: Vec<&'a Trial>,
    mix: Mix,
    losses: Vec<f64>,
}

impl Contest<'_> {
    /// The best use of the finishers.
    pub(crate) fn choose(&self) -> Choice {
        let blend = self.propose(self.finishers.iter().collect());
        let constant = self.propose(Vec::new());
        let loss = |proposal: &Proposal<'_>| self.ledger.loss_of(&proposal.losses);
        let (of_constant, constant_losses) = (loss(&constant), constant.losses.clone());
        let enough = (1.0 + AS_GOOD) * loss(&blend) + NEGLIGIBLE * of_constant;
        let alone = |member: Member| {
            let trial = self.finishers.iter().find(|it| it.candidate.member == member)?;
            (trial.loss <= enough).then(|| self.propose(vec![trial]))
        };
        let simple = [Member::Linear, Member::Boosting].into_iter().filter_map(alone);
        let Proposal { trials, mix, losses } =
            [constant].into_iter().chain(simple).find(|it| loss(it) <= enough).unwrap_or(blend);

        let total: f64 = mix.weights.iter().sum();
        let pick = |(trial, &weight): (&&Trial, &f64)| Pick {
            candidate: trial.candidate.clone(),
            share: weight / total,
            weight: weight * trial.scale,
            reserve: trial.reserve,
        };
        let mut picks = Vec::from_iter(trials.iter().zip(&mix.weights).map(pick));
        picks.retain(|it| it.weight > 0.0);
        let kept: f64 = picks.iter().map(|it| it.share).sum();
        picks.iter_mut().for_each(|it| it.share /= kept);
        picks.sort_by(|a, b| b.share.total_cmp(&a.share));
        let leaderboard = Leaderboard {
            metric: if self.ledger.is_of_classes() { "log_loss" } else { "rmse" }.into(),
            estimate: self.ledger.loss_of(&losses),
            standard_error: self.standard_error(&losses),
            may_be_chance: !picks.is_empty() && !self.gains_clearly(&constant_losses, &losses),
            folds: self.folds.len(),
            held_out_rows: losses.len(),
            are_later: self.folds.are_later,
            sampled_rows: None,
            entries: self.entries(&picks, of_constant),
        };
        Choice { picks, tilt: mix.tilt, leaderboard }
    }

    fn propose<'a>(&self, trials: Vec<&'a Trial>) -> Proposal<'a> {
        let (parts, members) =
            (&self.folds.parts, Vec::from_iter(trials.iter().map(|it| &it.scores)));
        let (all, expected) = (Vec::from_iter(0..parts.len()), expected_weights(&trials));
        let mix = self.pruned_mix(&members, &expected, None, &all);
        let mut losses = vec![0.0; all.len()];
        for &part in BTreeSet::from_iter(parts) {
            let (own, others): (Vec<_>, Vec<_>) = all.iter().partition(|&&row| parts[row] == part);
            let mix = self.pruned_mix(&members, &expected, Some(mix.clone()), &others);
            let found = self.ledger.losses(&members, &mix, &own);
            own.into_iter().zip(found).for_each(|(row, loss)| losses[row] = loss);
        }
        Proposal { trials, mix, losses }
    }

    /// The best mix on `rows` of the members that deserve a share.
    fn pruned_mix(
        &self,
        members: &[&Array2<f64>],
        expected: &[f64],
        start: Option<Mix>,
        rows: &[usize],
    ) -> Mix {
        if rows.is_empty()
            || members.is_empty()
            || members.len() == 1 && !self.ledger.is_of_classes()
        {
            return Mix::of(expected);
        }
        let Mix { mut weights, tilt } = self.ledger.mix(members, expected, start, rows);
        let total: f64 = weights.iter().sum();
        weights.iter_mut().filter(|it| **it < LEAST_SHARE * total).for_each(|it| *it = 0.0);
        let kept = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Mix { weights: weights.iter().map(|it| it * total / kept).collect(), tilt }
    }

    /// The mean of a value of each held-out row, and its standard error if the rows of a group are no
    /// more independent than one row.
    fn mean_and_error(&self, values: &[f64]) -> Option<(f64, f64)> {
        let weighted = || values.iter().zip(self.ledger.weights());
        let total: f64 = self.ledger.weights().iter().sum();
        let mean = weighted().map(|(value, weight)| value * weight).sum::<f64>() / total;
        let mut of_units = BTreeMap::<usize, f64>::new();
        for ((value, weight), &unit) in weighted().zip(&self.folds.units) {
            *of_units.entry(unit).or_default() += weight / total * (value - mean);
        }
        let (count, squares) =
            (of_units.len() as f64, of_units.values().map(|it| it * it).sum::<f64>());
        (count > 1.0).then(|| (mean, (squares * count / (count - 1.0)).sqrt()))
    }

    /// That of the log loss or the RMSE.
    fn standard_error(&self, losses: &[f64]) -> Option<f64> {
        let (mean, error) = self.mean_and_error(losses)?;
        // A root halves a relative error.
        let power = if self.ledger.is_of_classes() { 1.0 } else { 0.5 };
        Some(power * (error / mean.max(f64::MIN_POSITIVE)) * self.ledger.loss_of(losses))
    }

    /// Whether the rows' `losses` are below the `constant`'s by more than chance, in a paired test.
    fn gains_clearly(&self, constant: &[f64], losses: &[f64]) -> bool {
        let gains = Vec::from_iter(constant.iter().zip(losses).map(|(theirs, own)| theirs - own));
        // One huge gain, as a long-tailed target gives, raises the error as much as the mean. So the
        // largest twentieth are also tried capped, which can only understate the mean.
        let cap = *gains.clone().select_nth_unstable_by(gains.len() * 19 / 20, f64::total_cmp).1;
        let capped = Vec::from_iter(gains.iter().map(|gain| gain.min(cap)));
        let mut tests = [gains, capped].into_iter().filter_map(|it| self.mean_and_error(&it));
        tests.any(|(gain, error)| gain > CLEAR * error)
    }

    fn entries(&self, picks: &[Pick], of_constant: f64) -> Vec<Entry> {
        let entry = |member: Member, fate: Fate, loss: Option<f64>| {
            let weight =
                picks.iter().find(|it| it.candidate.member == member).map_or(0.0, |it| it.share);
            Entry { name: member.name().into(), loss, weight, fate }
        };
        let finishers = self
            .finishers
            .iter()
            .map(|it| entry(it.candidate.member, Fate::Validated, Some(it.loss)));
        let others =
            self.others.iter().map(|(member, fate, loss)| entry(*member, fate.clone(), *loss));
        let constant = Entry {
            name: "constant".into(),
            loss: Some(of_constant),
            weight: f64::from(picks.is_empty()),
            fate: Fate::Validated,
        };
        let mut entries = Vec::from_iter([constant].into_iter().chain(finishers).chain(others));
        entries.sort_by(|a, b| a.loss.unwrap_or(f64::MAX).total_cmp(&b.loss.unwrap_or(f64::MAX)));
        entries
    }
}
