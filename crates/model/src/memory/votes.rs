//! A sketch that recognises many training rows together, and no single one.
//!
//! Each distinct row's digest names a bucket and a vote, yes or no. A bucket keeps only its
//! majority, as one bit, and there are no more buckets than rows. An unknown row agrees with its
//! bucket as a fair coin does, and a training row about five times in six at most. So one row's
//! agreement is next to no evidence, while the count over a file is an exact binomial test.
//!
//! Rows of few possible values recur by chance. A row therefore votes together with the number of
//! times that it occurs, which a fresh file matches with a chance of at most about 1/e.

use std::f64::consts::TAU;

use learnable_bounds::Binomial;
use serde::{Deserialize, Serialize};

use super::digest::{joined, of_bag};

const MOST_WORDS: usize = 256;
/// The chance that one test takes fresh rows for training rows.
const LEVEL: f64 = 5e-5;
/// A smaller share of training rows may be coincidences, and hardly moves a score.
const LEAST_SHARE: f64 = 0.05;
/// The chance that a given value occurs exactly once in a sample is at most about 1/e.
const MOST_CHANCE: f64 = 0.4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Votes {
    /// A bit for each bucket, in words of 64.
    #[serde(with = "learnable_core::packed")]
    majorities: Vec<u64>,
    buckets: usize,
    /// The share of the training rows that agree with their bucket.
    agreement: f64,
    /// How often a fresh row is one that training had once, by Good and Turing's estimate.
    chance: f64,
}

/// The bucket of a row that occurs so often, and its vote.
fn ballot((digest, count): (u64, usize), buckets: usize) -> (usize, bool) {
    let key = joined(digest, count as u64);
    (((key >> 1) % buckets as u64) as usize, key & 1 == 1)
}

impl Votes {
    /// Those of distinct `rows`, each with its count.
    pub(super) fn of(rows: &[(u64, usize)]) -> Self {
        let buckets = rows.len().min(64 * MOST_WORDS);
        let mut leads = vec![0_i64; buckets];
        for (bucket, vote) in rows.iter().map(|&row| ballot(row, buckets)) {
            leads[bucket] += if vote { 1 } else { -1 };
        }
        // Ties go by a coin that only all the rows give, or a bit would show that a bucket is used.
        let secret = of_bag(&Vec::from_iter(rows.iter().map(|row| row.0)));
        let mut majorities = vec![0; buckets.div_ceil(64)];
        for (bucket, lead) in leads.into_iter().enumerate() {
            let is_yes = if lead == 0 { joined(secret, bucket as u64) & 1 == 1 } else { lead > 0 };
            majorities[bucket / 64] |= u64::from(is_yes) << (bucket % 64);
        }
        let occurring = |count| rows.iter().filter(|row| row.1 == count).count() as f64;
        let chance = (2.0 * (occurring(2) + 1.0) / occurring(1)).min(MOST_CHANCE);
        let votes = Self { majorities, buckets, agreement: 0.0, chance };
        // With fewer digits, the figure cannot confirm a guess at one row.
        let agreement = votes.agreeing(rows) as f64 / rows.len().max(1) as f64;
        Self {
            agreement: 0.5 + f64::from(((agreement - 0.5) * 256.0).round() as i16) / 256.0,
            ..votes
        }
    }

    fn agreeing(&self, rows: &[(u64, usize)]) -> usize {
        let agrees = |&&row: &&(u64, usize)| {
            let (bucket, vote) = ballot(row, self.buckets);
            self.majorities
                .get(bucket / 64)
                .is_some_and(|word| (word >> (bucket % 64) & 1 == 1) == vote)
        };
        rows.iter().filter(agrees).count()
    }

    /// About what share of these distinct `rows` were voters, if that is clearly more than chance gives.
    pub(super) fn share_of(&self, rows: &[(u64, usize)]) -> Option<f64> {
        let (count, edge) = (rows.len() as f64, self.agreement - 0.5);
        if self.buckets == 0 || rows.is_empty() || edge <= 0.0 {
            return None;
        }
        let by_chance = |row: &(u64, usize)| match row.1 {
            1 => self.chance,
            often => (TAU * often as f64).sqrt().recip(),
        };
        let chance = rows.iter().map(by_chance).sum::<f64>() / count;
        let agreeing = self.agreeing(rows);
        let share = (agreeing as f64 / count - 0.5) / edge;
        let fresh = Binomial::new(rows.len() as u64, 0.5 + edge * chance).ok()?;
        let is_clear =
            share >= chance + LEAST_SHARE && fresh.above(agreeing.checked_sub(1)? as u64) <= LEVEL;
        is_clear.then_some(share.min(1.0))
    }
}
