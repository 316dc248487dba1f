//! Species, which give a new structure some generations to prove itself among its like.

use serde::{Deserialize, Serialize};

use super::{Neat, Network};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Species {
    /// With their values, from the best. Never empty between generations.
    pub(super) members: Vec<(Network, f64)>,
    best_value: f64,
    stagnant_for: usize,
}

/// Sorts a generation into the first species whose last champion is near enough, or into new ones.
pub(super) fn speciate(
    all: &mut Vec<Species>,
    generation: impl Iterator<Item = (Network, f64)>,
    settings: &Neat,
) {
    let mut champions: Vec<_> =
        all.iter_mut().map(|it| std::mem::take(&mut it.members).swap_remove(0).0).collect();
    for (network, value) in generation {
        let is_near = |champion: &Network| {
            network.distance(champion, settings.distance_weights) < settings.threshold
        };
        let home = champions.iter().position(is_near).unwrap_or_else(|| {
            champions.push(network.clone());
            all.push(Species { members: Vec::new(), best_value: f64::INFINITY, stagnant_for: 0 });
            all.len() - 1
        });
        all[home].members.push((network, value));
    }
    all.retain(|species| !species.members.is_empty());
    for species in all {
        species.members.sort_by(|a, b| a.1.total_cmp(&b.1));
        let best = species.members[0].1;
        species.stagnant_for = if best < species.best_value { 0 } else { species.stagnant_for + 1 };
        species.best_value = species.best_value.min(best);
    }
}

/// Each species' number of children, in proportion to its mean fitness.
pub(super) fn quotas(all: &[Species], settings: &Neat) -> Vec<usize> {
    let values = all.iter().flat_map(|species| &species.members).map(|&(_, value)| value);
    let best = values.clone().fold(f64::INFINITY, f64::min);
    let floor = values.filter(|&value| value < f64::MAX).fold(0.0, f64::max);
    // On a scale where the best has fitness 1, nothing overflows.
    let fitness = |value: f64| match (floor / 2.0 - value / 2.0) / (floor / 2.0 - best / 2.0) {
        _ if value == best => 1.0,
        share => {
            if value < floor {
                share
            } else {
                0.0
            }
        }
    };
    let claim = |species: &Species| {
        let is_spent = species.stagnant_for >= settings.stagnation && species.members[0].1 > best;
        let total: f64 = species.members.iter().map(|&(_, value)| fitness(value)).sum();
        if is_spent { 0.0 } else { total / species.members.len() as f64 }
    };
    let claims: Vec<_> = all.iter().map(claim).collect();

    // Rounding the running total keeps the population's size.
    let (total, mut so_far, mut given) = (claims.iter().sum::<f64>(), 0.0, 0);
    let quota = |claim: &f64| {
        so_far += claim;
        let due = (so_far / total * settings.population as f64).round() as usize;
        due - std::mem::replace(&mut given, due)
    };
    claims.iter().map(quota).collect()
}
