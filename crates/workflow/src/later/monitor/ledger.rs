//! The rows that a monitor has had, so that none is counted twice.
//!
//! Rows of few possible values recur by chance, and to drop those would bias the stream. So a batch
//! or a row counts as seen only if chance would explain the match less than once in a thousand times.

use std::collections::{BTreeMap, VecDeque};

use learnable_bounds::Binomial;
use learnable_model::internal::digest::{self, Pairs};
use serde::{Deserialize, Serialize};

const MOST_ROWS: usize = 1 << 14;
const MOST_BATCHES: usize = 1 << 12;
const LEVEL: f64 = 1e-3;
/// Fewer matches than this share of a batch may be coincidences, and sway nothing.
const LEAST_OVERLAP: f64 = 0.05;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The latest, the oldest first.
    batches: VecDeque<Stamp>,
    /// The least digests of all rows so far, each with how often it came. They are a fair sample.
    rows: BTreeMap<u64, u32>,
}

/// A batch's count of rows, and its digest in their order and in any.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stamp(usize, u64, u64);

impl Stamp {
    fn of(contents: &[u64]) -> Self {
        Self(
            contents.len(),
            contents.iter().copied().fold(0, digest::joined),
            digest::of_bag(contents),
        )
    }
}

/// What is known of the rows before they are looked at.
#[derive(Clone, Copy, Debug)]
pub(super) enum Distinctness {
    /// They have identifiers, so equal rows are the same.
    Certain,
    /// Other rows like them were equal so often.
    Like(Pairs),
}

/// How a batch overlaps the ledger.
pub(super) struct Overlap {
    /// About what share of it was seen.
    pub(super) share: f64,
    /// Whether each row is new. If some are not, a row outside the ledger's sample may be either,
    /// and counts as seen.
    pub(super) are_new: Vec<bool>,
}

impl Ledger {
    /// `rows` identifies each row of a batch, and `contents` is that with whatever else it has.
    pub(super) fn overlap(
        &self,
        rows: &[u64],
        contents: &[u64],
        distinctness: Distinctness,
    ) -> Overlap {
        let all =
            |is_new: bool| Overlap { share: f64::from(!is_new), are_new: vec![is_new; rows.len()] };
        if rows.is_empty() || self.has_batch(contents, distinctness) {
            return all(rows.is_empty());
        }
        let is_certain = matches!(distinctness, Distinctness::Certain);
        let edge = self.rows.keys().next_back().filter(|_| self.rows.len() >= MOST_ROWS);
        let is_sampled = |row: &u64| edge.is_none_or(|edge| row <= edge);
        // A value that has recurred before says nothing by doing so again.
        let sampled = digest::counted(rows.iter().copied().filter(is_sampled));
        let counts = sampled.iter().map(|(row, _)| self.rows.get(row).copied().unwrap_or(0));
        let telling = Vec::from_iter(counts.filter(|&count| is_certain || count <= 1));
        let matches = telling.iter().filter(|&&count| count > 0).count();

        // Good and Turing's estimate of how often a fresh row is one that came once.
        let once = self.rows.values().filter(|&&count| count == 1).count();
        let chance = if is_certain {
            0.0
        } else {
            (2.0 * (self.rows.len() - once + 1) as f64 / once as f64).min(1.0)
        };
        let is_clear = |law: Binomial| matches > 0 && law.above(matches as u64 - 1) <= LEVEL;
        let share = matches as f64 / telling.len() as f64;
        if !Binomial::new(telling.len() as u64, chance).is_ok_and(is_clear)
            || (!is_certain && share < chance + LEAST_OVERLAP)
        {
            return all(true);
        }
        Overlap {
            share,
            are_new: rows
                .iter()
                .map(|row| is_sampled(row) && !self.rows.contains_key(row))
                .collect(),
        }
    }

    fn has_batch(&self, contents: &[u64], distinctness: Distinctness) -> bool {
        let Stamp(size, ordered, bag) = Stamp::of(contents);
        let mut alike = self.batches.iter().rev().filter(|stamp| stamp.0 == size).zip(1_u32..);
        let Some((earlier, tries)) = alike.find(|(stamp, _)| stamp.2 == bag) else { return false };
        let Distinctness::Like(known) = distinctness else { return true };

        // No distribution gives these rows more often than their own frequencies do.
        let (distinct, size) = (digest::counted(contents.iter().copied()), size as f64);
        let counts = || distinct.iter().map(|row| row.1);
        let ln_factorial = |count: usize| (2..=count).map(|it| (it as f64).ln()).sum::<f64>();
        let ln_in_order: f64 =
            counts().map(|count| count as f64 * (count as f64 / size).ln()).sum();
        let ln_orders = ln_factorial(contents.len()) - counts().map(ln_factorial).sum::<f64>();
        let is_sorted = contents.chunk_by(u64::eq).count() == distinct.len();
        let ln_chance =
            ln_in_order + if earlier.1 == ordered && !is_sorted { 0.0 } else { ln_orders };

        let pairs = known.and(Pairs::among(self.rows.values().map(|&count| count as usize)));
        f64::from(tries) * ln_chance.exp().min(size * pairs.chance()) <= LEVEL
    }

    /// Notes a batch, and those of its rows that are new.
    pub(super) fn enter(&mut self, rows: &[u64], contents: &[u64], are_new: &[bool]) {
        if rows.is_empty() {
            return;
        }
        self.batches.push_back(Stamp::of(contents));
        self.batches.drain(..self.batches.len().saturating_sub(MOST_BATCHES));
        let new = rows.iter().zip(are_new).filter(|(_, is_new)| **is_new).map(|(&row, _)| row);
        for (row, count) in digest::counted(new).into_iter().take(MOST_ROWS) {
            let known = self.rows.entry(row).or_default();
            *known = known.saturating_add(u32::try_from(count).unwrap_or(u32::MAX));
        }
        while self.rows.len() > MOST_ROWS {
            self.rows.pop_last();
        }
    }
}
