//! Moves one variable at a time to its best place in the order of the variables (Teyssier and
//! Koller, 2005; Andrews and others, 2023).
//!
//! An arc that points the wrong way early on draws in others to make up for it, and no single
//! change undoes them all. One move in the order can, since each variable that is passed chooses its
//! parents anew from those before it.

use learnable_core::prelude::*;

use super::arcs::{Parents, Rules, parents_first, with, without};
use super::scores::Scores;

/// A variable's new parents.
type Choice = (usize, Vec<usize>);

pub(super) struct Ordering<'a, 'c> {
    pub(super) parents: Parents,
    order: Vec<usize>,
    rules: &'a Rules,
    scores: &'a mut Scores<'c>,
}

impl<'a, 'c> Ordering<'a, 'c> {
    pub(super) fn new(parents: Parents, rules: &'a Rules, scores: &'a mut Scores<'c>) -> Self {
        Self { order: parents_first(&parents), parents, rules, scores }
    }

    /// Gives each variable its turn.
    pub(super) fn improve(mut self) -> Result<Parents> {
        for (done, variable) in self.order.clone().into_iter().enumerate() {
            self.scores.context.report("variables", done, Some(self.order.len()))?;
            let (up, down) = (self.walk(variable, true)?, self.walk(variable, false)?);
            let (_, to, choices) = if up.0 > down.0 { up } else { down };
            self.order.retain(|&it| it != variable);
            self.order.insert(to, variable);
            choices.into_iter().for_each(|(child, parents)| self.parents[child] = parents);
        }
        Ok(self.parents)
    }

    /// Takes `mover` past one neighbour after another. It gives the best gain on the way, the place
    /// for that, and the choices that lead there.
    fn walk(&mut self, mover: usize, is_up: bool) -> Result<(f64, usize, Vec<Choice>)> {
        let mut ranks = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(rank, &variable)| ranks[variable] = rank);
        let (mut own, mut choices, mut gain) = (self.parents[mover].clone(), Vec::new(), 0.0);
        let mut best = (0.0, ranks[mover], 0);
        while let Some(&other) =
            self.order.get(ranks[mover].wrapping_add_signed(if is_up { -1 } else { 1 }))
        {
            let (early, late) = if is_up { (mover, other) } else { (other, mover) };
            if self.rules.requires(late, early) {
                break;
            }
            ranks.swap(mover, other);
            for child in [early, late] {
                let old = if child == mover { own.clone() } else { self.parents[child].clone() };
                let new = if child == early && old.contains(&late) {
                    self.climb(child, without(&old, late), &ranks)?
                } else if child == late && self.step(child, &old, [early].into_iter())?.is_some() {
                    self.climb(child, old.clone(), &ranks)?
                } else {
                    continue;
                };
                gain += self.scores.of(child, &new)? - self.scores.of(child, &old)?;
                if child == mover {
                    own.clone_from(&new);
                }
                choices.push((child, new));
            }
            if gain > best.0 + self.scores.rounding() {
                best = (gain, ranks[mover], choices.len());
            }
        }
        choices.truncate(best.2);
        Ok((best.0, best.1, choices))
    }

    /// Takes steps for as long as one gains.
    fn climb(
        &mut self,
        child: usize,
        mut parents: Vec<usize>,
        ranks: &[usize],
    ) -> Result<Vec<usize>> {
        let earlier = (0..ranks.len()).filter(|&variable| ranks[variable] < ranks[child]);
        while let Some(better) = self.step(child, &parents, earlier.clone())? {
            parents = better;
        }
        Ok(parents)
    }

    /// The best parents that lack one of these, or have one of the `offered` more, or both, if
    /// they are better.
    fn step(
        &mut self,
        child: usize,
        parents: &[usize],
        offered: impl Iterator<Item = usize> + Clone,
    ) -> Result<Option<Vec<usize>>> {
        let (rules, rounding) = (self.rules, self.scores.rounding());
        if parents.len() < rules.max_parents {
            // The counts for fewer parents then follow from these.
            self.scores.with_each(child, parents)?;
        }
        let (mut best, mut to_beat) = (None, self.scores.of(child, parents)? + rounding);
        let optional = parents.iter().filter(|&&parent| !rules.requires(parent, child));
        for kept in optional.map(|&parent| without(parents, parent)).chain([parents.into()]) {
            if kept.len() < rules.max_parents {
                let scores = self.scores.with_each(child, &kept)?;
                for more in offered.clone() {
                    if scores[more] > to_beat && rules.allows(more, child) {
                        (best, to_beat) = (Some(with(&kept, more)), scores[more] + rounding);
                    }
                }
            }
            let score = self.scores.of(child, &kept)?;
            if score > to_beat {
                (best, to_beat) = (Some(kept), score + rounding);
            }
        }
        Ok(best)
    }
}
