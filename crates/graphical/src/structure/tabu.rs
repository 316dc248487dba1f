//! Tabu search over single arcs (Glover, 1989; Bouckaert, 1995).

use std::collections::VecDeque;

use learnable_core::prelude::*;

use super::arcs::{Ancestry, Parents, Rules, with, without};
use super::scores::Scores;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Add,
    Remove,
    Reverse,
}

pub(super) struct Tabu {
    /// For so many steps after an arc changes, its two ends are left alone.
    pub(super) size: usize,
    /// The search ends after so many steps without a new best.
    pub(super) patience: usize,
}

impl Tabu {
    /// Takes the best step even if it loses, and gives the best structure on the way.
    pub(super) fn search(
        &self,
        start: Parents,
        rules: &Rules,
        scores: &mut Scores<'_>,
    ) -> Result<Parents> {
        let (mut best, mut parents) = (start.clone(), start);
        let (mut recent, mut lag, mut idle) = (VecDeque::new(), 0.0, 0);
        // Among few variables, half of the pairs stay open.
        let size = self.size.min(parents.len() * (parents.len() - 1) / 4);
        for step in 0.. {
            scores.context.report("arcs", step, None)?;
            let needed = lag + scores.rounding();
            // A recent pair may change again for a new best.
            let is_open = |gain: f64, a: usize, b: usize| {
                gain > needed || !recent.contains(&(a.min(b), a.max(b)))
            };
            let Some((gain, change, parent, child)) = best_step(&parents, rules, scores, is_open)?
            else {
                break;
            };
            if gain <= needed && idle == self.patience {
                break;
            }
            let edit = if change == Change::Add { with } else { without };
            parents[child] = edit(&parents[child], parent);
            if change == Change::Reverse {
                parents[parent] = with(&parents[parent], child);
            }
            recent.push_front((parent.min(child), parent.max(child)));
            recent.truncate(size);
            (lag, idle) = (lag - gain, idle + 1);
            if gain > needed {
                best.clone_from(&parents);
                (lag, idle) = (0.0, 0);
            }
        }
        Ok(best)
    }
}

/// Its gain, what it does, and the arc's parent and child. Of equal gains, the first wins.
fn best_step(
    all: &Parents,
    rules: &Rules,
    scores: &mut Scores<'_>,
    is_open: impl Fn(f64, usize, usize) -> bool,
) -> Result<Option<(f64, Change, usize, usize)>> {
    let (ancestry, rounding) = (Ancestry::new(all), scores.rounding());
    let (mut best, mut to_beat) = (None, f64::NEG_INFINITY);
    let mut offer = |gain: f64, change, parent, child| {
        let is_legal = || match change {
            Change::Add => rules.allows(parent, child) && !ancestry.leads(child, parent),
            Change::Remove => true,
            Change::Reverse => {
                rules.allows(child, parent)
                    && !all[child].iter().any(|&it| ancestry.leads(parent, it))
            }
        };
        if gain > to_beat && is_legal() && is_open(gain, parent, child) {
            (best, to_beat) = (Some((gain, change, parent, child)), gain + rounding);
        }
    };
    let is_full = |variable: usize| all[variable].len() >= rules.max_parents;
    let extended = |(child, parents): (usize, &Vec<usize>)| {
        (!is_full(child)).then(|| scores.with_each(child, parents)).transpose()
    };
    let extended = all.iter().enumerate().map(extended).collect::<Result<Vec<_>>>()?;
    let own = all.iter().enumerate().map(|(child, parents)| scores.of(child, parents));
    let own = own.collect::<Result<Vec<_>>>()?;
    for (child, parents) in all.iter().enumerate() {
        for (parent, score) in extended[child].as_deref().unwrap_or(&[]).iter().enumerate() {
            offer(score - own[child], Change::Add, parent, child);
        }
        for &parent in parents.iter().filter(|&&parent| !rules.requires(parent, child)) {
            let gain = scores.of(child, &without(parents, parent))? - own[child];
            offer(gain, Change::Remove, parent, child);
            if let Some(extended) = &extended[parent] {
                offer(gain + extended[child] - own[parent], Change::Reverse, parent, child);
            }
        }
    }
    Ok(best)
}
