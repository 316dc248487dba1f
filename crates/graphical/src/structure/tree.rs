//! The most likely tree (Chow and Liu, 1968).

use learnable_core::prelude::*;

use super::arcs::Parents;
use super::scores::Scores;

/// Prim's heaviest spanning tree, from the first variable. `scores` are log-likelihoods, so an
/// arc's gain is its ends' mutual information. A variable that shares none with the tree so far
/// starts a tree of its own.
pub(super) fn chow_liu(count: usize, scores: &mut Scores<'_>) -> Result<Parents> {
    let (mut parents, mut gains) = (vec![Vec::new(); count], vec![0.0; count]);
    let mut outside = Vec::from_iter(0..count);
    while !outside.is_empty() {
        let joined = outside.remove(crate::best_place(outside.iter().map(|&it| gains[it])));
        let (extended, own) = (scores.with_each(joined, &[])?, scores.of(joined, &[])?);
        for &other in &outside {
            if extended[other] - own > gains[other] + scores.rounding() {
                (gains[other], parents[other]) = (extended[other] - own, vec![joined]);
            }
        }
    }
    Ok(parents)
}
