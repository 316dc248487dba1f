//! Random search: independent draws, and the best of them.

use learnable_core::Random;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Genetics, Optimizer, Search, Stop};

/// The baseline that any other optimiser should beat with as many evaluations.
///
/// ```
/// use learnable_evolutionary::{Bounds, Budget, Optimizer, RandomSearch, Reals};
///
/// let search = RandomSearch::new(Reals::new(Bounds::cube(1, 0.0, 1.0)?));
/// assert!(search.minimize(|x| x[0], Budget::evaluations(1000))?.value < 0.01);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct RandomSearch<G> {
    /// What draws the candidates, by [`Genetics::random`].
    #[setting(given, unlisted)]
    genetics: G,
    /// The draws in a generation.
    #[setting(default = 50, domain = AtLeast(1))]
    population: usize,
}

impl<G: Genetics> Optimizer for RandomSearch<G> {
    type Search = Self;

    fn initial(&self, _: &Context) -> Result<Self> {
        self.check_domains()?;
        self.genetics.check().map(|()| self.clone())
    }
}

impl<G: Genetics> Search for RandomSearch<G> {
    type Point = G::Point;
    type Candidate = G::Genome;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<G::Genome>> {
        Ok((0..self.population).map(|_| self.genetics.random(random)).collect())
    }

    fn learn(&mut self, _: &[G::Genome], _: &[f64]) -> Option<Stop> {
        None
    }

    fn is_consistent(&self, _: &[G::Genome]) -> bool {
        self.initial(&Context::new()).is_ok()
    }
}
