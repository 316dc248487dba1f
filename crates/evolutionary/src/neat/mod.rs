//! NEAT.

mod history;
mod network;
mod species;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::seq::IndexedRandom;
use learnable_core::setting::non_negative;
use serde::{Deserialize, Serialize};

use history::History;
pub use network::{Link, Network};
use species::Species;

use crate::{Optimizer, Search, Stop, chance, normal};

// The paper's rates.
const MUTATES_WEIGHTS: f64 = 0.8;
const REPLACES_WEIGHT: f64 = 0.1;
const HAS_ONE_PARENT: f64 = 0.25;
const MATES_ABROAD: f64 = 0.001;
const MOST_WITHOUT_CHAMPION: usize = 5;
/// The best fifth of a species breeds.
const MEMBERS_PER_PARENT: usize = 5;

/// Settings for NEAT, whose defaults are the paper's.
///
/// The name stands for NeuroEvolution of Augmenting Topologies (Stanley and Miikkulainen, 2002).
/// Networks start without hidden nodes, and grow by mutation. Innovation numbers line up the links
/// of unlike networks for crossover, and measure the distance by which they fall into species.
///
/// A network's fitness is the negative of its value, so minimise a negated reward. Where some values
/// are positive, fitness is measured from the generation's worst.
///
/// ```
/// use learnable_evolutionary::{Budget, Neat, Network, Optimizer};
///
/// let error = |network: &Network| {
///     let cases = [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 1.0)];
///     cases.iter().map(|(x, y)| network.activate(x).map_or(f64::NAN, |out| (out[0] - y).abs())).sum()
/// };
/// let or = Neat::new(2, 1).minimize(error, Budget::generations(50).target(0.1))?.point;
/// assert!(or.activate(&[0.0, 1.0])?[0] > 0.9);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct Neat {
    /// The networks' inputs, besides a bias.
    #[setting(given)]
    n_inputs: usize,
    /// Their outputs.
    #[setting(given)]
    n_outputs: usize,
    /// The number of networks.
    #[setting(default = 150, domain = AtLeast(2))]
    population: usize,
    #[setting(default = [1.0, 1.0, 0.4], unlisted, no_setter)]
    distance_weights: [f64; 3],
    /// The distance from which on networks are of different species.
    #[setting(default = 3.0, domain = Positive, no_setter)]
    threshold: f64,
    /// The chance that a child gains a node.
    #[setting(default = 0.03, domain = Probability, no_setter)]
    node_rate: f64,
    /// The chance that a child gains a link.
    #[setting(default = 0.05, domain = Probability, no_setter)]
    link_rate: f64,
    /// The deviation of a weight's mutation.
    #[setting(default = 1.0, domain = Positive)]
    sigma: f64,
    /// The generations without progress after which a species has no children, unless it holds the
    /// best network.
    #[setting(default = 15)]
    stagnation: usize,
}

impl Neat {
    /// The weights of [`Network::distance`], 1, 1 and 0.4 by default, and the distance from which on
    /// networks are of different species, 3.
    #[must_use]
    pub fn speciation(self, distance_weights: [f64; 3], threshold: f64) -> Self {
        Self { distance_weights, threshold, ..self }
    }

    /// The chances that a child gains a node, 0.03 by default, and a link, 0.05.
    #[must_use]
    pub fn growth_rates(self, node_rate: f64, link_rate: f64) -> Self {
        Self { node_rate, link_rate, ..self }
    }
}

impl Optimizer for Neat {
    type Search = NeatState;

    fn initial(&self, context: &Context) -> Result<NeatState> {
        self.check_domains()?;
        Network::new(self.n_inputs, self.n_outputs, Vec::new())?;
        self.distance_weights
            .iter()
            .try_for_each(|&c| non_negative("distance_weights", c).map(drop))?;
        let links = (self.population, 8 * (self.n_inputs + 1) * self.n_outputs);
        context.allow_table(links, "the first generation", "use fewer inputs or networks")?;
        let history = History::new(self.n_inputs, self.n_outputs);
        Ok(NeatState { settings: self.clone(), history, species: Vec::new() })
    }
}

/// The species of a [`Neat`] run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NeatState {
    settings: Neat,
    history: History,
    species: Vec<Species>,
}

impl NeatState {
    /// The size of each species in the last generation, from the oldest.
    pub fn species_sizes(&self) -> Vec<usize> {
        self.species.iter().map(|species| species.members.len()).collect()
    }

    fn child(&mut self, home: usize, random: &mut Random) -> Vec<Link> {
        fn parent<'a>(species: &'a Species, random: &mut Random) -> &'a (Network, f64) {
            let breeding = &species.members[..species.members.len().div_ceil(MEMBERS_PER_PARENT)];
            breeding.choose(random).expect("a species has a member")
        }
        let (home, abroad) = (&self.species[home], self.species.choose(random));
        let first = parent(home, random);
        let mut links = if chance(HAS_ONE_PARENT, random) {
            first.0.links().to_vec()
        } else {
            let second =
                parent(abroad.filter(|_| chance(MATES_ABROAD, random)).unwrap_or(home), random);
            let (fitter, other) =
                if second.1 < first.1 { (second, first) } else { (first, second) };
            fitter.0.crossover(&other.0, random)
        };

        if chance(MUTATES_WEIGHTS, random) {
            for Link { weight, .. } in &mut links {
                let step = normal(random);
                *weight = if chance(REPLACES_WEIGHT, random) {
                    step
                } else {
                    *weight + self.settings.sigma * step
                };
            }
        }
        if chance(self.settings.node_rate, random) {
            self.history.add_node(&mut links, random);
        }
        if chance(self.settings.link_rate, random) {
            self.history.add_link(&mut links, random);
        }
        links
    }
}

impl Search for NeatState {
    type Point = Network;
    type Candidate = Network;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<Network>> {
        let Neat { n_inputs, n_outputs, population, .. } = self.settings;
        let network = |links| Network::new(n_inputs, n_outputs, links);
        if self.species.is_empty() {
            return (0..population).map(|_| network(self.history.minimal(random))).collect();
        }
        let mut children = Vec::with_capacity(population);
        for (home, quota) in species::quotas(&self.species, &self.settings).into_iter().enumerate()
        {
            let members = &self.species[home].members;
            let keeps_champion = quota > 0 && members.len() > MOST_WITHOUT_CHAMPION;
            children.extend(keeps_champion.then(|| members[0].0.clone()));
            for _ in usize::from(keeps_champion)..quota {
                children.push(network(self.child(home, random))?);
            }
        }
        Ok(children)
    }

    fn learn(&mut self, candidates: &[Network], values: &[f64]) -> Option<Stop> {
        species::speciate(
            &mut self.species,
            candidates.iter().cloned().zip(values.iter().copied()),
            &self.settings,
        );
        None
    }

    fn is_consistent(&self, _: &[Network]) -> bool {
        self.settings.initial(&Context::new().memory_budget(usize::MAX)).is_ok()
            && self.history.fits(self.settings.n_inputs, self.settings.n_outputs)
            && self.species.iter().all(|species| !species.members.is_empty())
    }
}
