//! The genetic algorithm.

mod genomes;
mod selection;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::rand::distr::weighted::WeightedIndex;
use learnable_core::setting::at_least;
use serde::{Deserialize, Serialize};

pub use genomes::{Bits, Crossover, Genetics, Reals};
pub use selection::{Roulette, Selection, Tournament};

use crate::{Optimizer, Search, Stop, chance};

/// Settings for a genetic algorithm. Its [`Genetics`] cross and mutate, and its [`Selection`] picks.
///
/// It is generational (Holland, 1975; Goldberg, 1989).
/// Each child is a crossover of two selected parents, then mutated. A few elites live on unchanged,
/// and are not evaluated again.
///
/// ```
/// use learnable_evolutionary::{Bits, Budget, Genetic, Optimizer};
///
/// let zeros = |bits: &[bool]| bits.iter().filter(|&&bit| !bit).count() as f64;
/// let found = Genetic::new(Bits::new(60)).minimize(zeros, Budget::generations(200).target(0.0))?;
/// assert_eq!(found.point, [true; 60]);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct Genetic<G, S = Tournament> {
    #[setting(given, unlisted)]
    genetics: G,
    /// How parents are picked.
    #[setting(default = Tournament::new(3), unlisted)]
    selection: S,
    /// The number of individuals, elites included.
    #[setting(default = 50)]
    population: usize,
    /// How many of the best live on.
    #[setting(default = 1)]
    elites: usize,
    /// The share of children that have two parents. The others are mutated copies of one.
    #[setting(default = 0.9, domain = Probability)]
    crossover_rate: f64,
}

impl<G: Genetics, S: Selection> Optimizer for Genetic<G, S> {
    type Search = GeneticState<G, S, G::Genome>;

    fn initial(&self, _: &Context) -> Result<Self::Search> {
        self.check_domains()?;
        at_least("population", self.population, self.elites.saturating_add(1).max(2))?;
        self.genetics.check()?;
        self.selection.check()?;
        Ok(GeneticState { settings: self.clone(), population: Vec::new() })
    }
}

/// The population of a [`Genetic`] algorithm, whose genomes are of type `T`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GeneticState<G, S, T> {
    settings: Genetic<G, S>,
    population: Vec<(T, f64)>,
}

impl<G, S, T> GeneticState<G, S, T> {
    /// The last generation's genomes with their values, from the best.
    pub fn population(&self) -> &[(T, f64)] {
        &self.population
    }
}

impl<G: Genetics, S: Selection> Search for GeneticState<G, S, G::Genome> {
    type Point = G::Point;
    type Candidate = G::Genome;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<G::Genome>> {
        let Genetic { ref genetics, ref selection, population, elites, crossover_rate } =
            self.settings;
        let values: Vec<_> = self.population.iter().map(|&(_, value)| value).collect();
        if !values.iter().any(|value| value.is_finite()) {
            return Ok((0..population).map(|_| genetics.random(random)).collect());
        }
        let unusable =
            |cause| Error::data(format!("the selection's weights are unusable: {cause}"));
        let wheel = WeightedIndex::new(selection.weights(&values)?.iter().take(values.len()))
            .map_err(unusable)?;
        let child = |_| {
            let [first, second] = [(); 2].map(|()| &self.population[random.sample(&wheel)].0);
            let mut child = if chance(crossover_rate, random) {
                genetics.cross(first, second, random)
            } else {
                first.clone()
            };
            genetics.mutate(&mut child, random);
            child
        };
        Ok((elites..population).map(child).collect())
    }

    fn learn(&mut self, candidates: &[G::Genome], values: &[f64]) -> Option<Stop> {
        self.population.truncate(self.settings.elites);
        // Children come first, so that they win ties and the search drifts across plateaus.
        self.population.splice(..0, candidates.iter().cloned().zip(values.iter().copied()));
        self.population.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.population.truncate(self.settings.population);
        None
    }

    fn is_consistent(&self, _: &[G::Genome]) -> bool {
        self.settings.initial(&Context::new()).is_ok()
    }
}
