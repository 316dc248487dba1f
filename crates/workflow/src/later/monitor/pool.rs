//! Conformal p-values, in bounded memory.

use learnable_core::Random;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::index;
use serde::{Deserialize, Serialize};

/// A pool that has grown to this size keeps a random half.
const MOST: usize = 1 << 14;

/// Earlier scores, ascending.
///
/// While scores are drawn alike, the p-values so far are independent of the pool as a bag. A part of
/// it that is drawn at random is then as good as the whole, so forgetting keeps them exact.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pool(#[serde(with = "learnable_core::packed")] Vec<f32>);

/// Finite, and with one zero.
fn single(score: f64) -> f32 {
    (score as f32).clamp(f32::MIN, f32::MAX) + 0.0
}

impl Pool {
    pub(super) fn of(scores: &[f64]) -> Self {
        let mut scores = Vec::from_iter(scores.iter().copied().map(single));
        scores.sort_by(f32::total_cmp);
        Self(scores)
    }

    /// Adds `score`, and gives the share of the pool that is above it, with ties broken at random.
    pub(super) fn rank(&mut self, score: f64, random: &mut Random) -> f64 {
        if self.0.len() >= MOST {
            let mut kept = index::sample(random, self.0.len(), MOST / 2).into_vec();
            kept.sort_unstable();
            self.0 = kept.into_iter().map(|at| self.0[at]).collect();
        }
        let score = single(score);
        let end = self.0.partition_point(|&other| other <= score);
        let start = self.0[..end].partition_point(|&other| other < score);
        let (above, tied) = (self.0.len() - end, end - start + 1);
        self.0.insert(end, score);
        (above as f64 + random.random::<f64>() * tied as f64) / self.0.len() as f64
    }
}
