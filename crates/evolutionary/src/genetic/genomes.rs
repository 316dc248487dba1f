//! Genomes, with their crossovers and mutations.

use std::borrow::Borrow;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::setting::{at_least, positive, probability};
use serde::{Deserialize, Serialize};

use crate::{Bounds, chance, normal};

/// How genomes of some kind are drawn, crossed and mutated. Implement it for a genome of your own,
/// or to exchange one operator of [`Bits`] or [`Reals`] while calling on them for the rest.
pub trait Genetics: Clone {
    /// What an objective looks at. It is `Genome` itself, or a slice where that is a vector.
    type Point: ?Sized;
    /// An individual.
    type Genome: Borrow<Self::Point> + Clone + Sync;

    /// A member of the first generation.
    fn random(&self, random: &mut Random) -> Self::Genome;

    /// One child of two parents.
    fn cross(
        &self,
        first: &Self::Genome,
        second: &Self::Genome,
        random: &mut Random,
    ) -> Self::Genome;

    /// Changes a child a little. Every child passes through this.
    fn mutate(&self, genome: &mut Self::Genome, random: &mut Random);

    /// Checks the settings before a search starts.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Which genes of a vector a child takes from its second parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Crossover {
    /// All after a random cut.
    OnePoint,
    /// All between two random cuts.
    TwoPoint,
    /// Each by the toss of a coin.
    #[default]
    Uniform,
}

impl Crossover {
    /// One child of two vectors of genes.
    pub fn cross<T: Clone>(self, first: &[T], second: &[T], random: &mut Random) -> Vec<T> {
        let mut cut = || random.random_range(1..first.len().max(2));
        let (a, b) = (cut(), cut());
        let mut takes_second = |at: usize| match self {
            Self::OnePoint => at >= a,
            Self::TwoPoint => (a.min(b)..a.max(b)).contains(&at),
            Self::Uniform => random.random(),
        };
        let genes = first.iter().zip(second).enumerate();
        genes
            .map(|(at, (first, second))| if takes_second(at) { second } else { first }.clone())
            .collect()
    }
}

/// Bit strings of one length, whose bits mutate by flipping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bits {
    length: usize,
    crossover: Crossover,
    mutation_rate: f64,
}

impl Bits {
    /// Uniform crossover, and one flip in a string on average.
    pub fn new(length: usize) -> Self {
        Self { length, crossover: Crossover::Uniform, mutation_rate: 1.0 / length.max(2) as f64 }
    }

    /// How strings are crossed.
    #[must_use]
    pub fn crossover(self, crossover: Crossover) -> Self {
        Self { crossover, ..self }
    }

    /// The chance that each bit flips.
    #[must_use]
    pub fn mutation_rate(self, mutation_rate: f64) -> Self {
        Self { mutation_rate, ..self }
    }
}

impl Genetics for Bits {
    type Point = [bool];
    type Genome = Vec<bool>;

    fn random(&self, random: &mut Random) -> Vec<bool> {
        (0..self.length).map(|_| random.random()).collect()
    }

    fn cross(&self, first: &Vec<bool>, second: &Vec<bool>, random: &mut Random) -> Vec<bool> {
        self.crossover.cross(first, second, random)
    }

    fn mutate(&self, bits: &mut Vec<bool>, random: &mut Random) {
        bits.iter_mut().for_each(|bit| *bit ^= chance(self.mutation_rate, random));
    }

    fn check(&self) -> Result<()> {
        at_least("length", self.length, 1)?;
        probability("mutation_rate", self.mutation_rate).map(drop)
    }
}

/// Real vectors, whose genes mutate by a normal step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reals {
    bounds: Bounds,
    confined: bool,
    crossover: Crossover,
    mutation_rate: f64,
    sigma: Option<f64>,
}

impl Reals {
    /// Vectors that start anywhere in `bounds` and stay there, with uniform crossover and one
    /// mutation in a vector on average.
    pub fn new(bounds: Bounds) -> Self {
        let mutation_rate = 1.0 / bounds.sides().len() as f64;
        Self { bounds, confined: true, crossover: Crossover::Uniform, mutation_rate, sigma: None }
    }

    /// Whether mutations stop at the bounds. If not, those only say where vectors start.
    #[must_use]
    pub fn confined(self, confined: bool) -> Self {
        Self { confined, ..self }
    }

    /// How vectors are crossed.
    #[must_use]
    pub fn crossover(self, crossover: Crossover) -> Self {
        Self { crossover, ..self }
    }

    /// The chance that each gene mutates.
    #[must_use]
    pub fn mutation_rate(self, mutation_rate: f64) -> Self {
        Self { mutation_rate, ..self }
    }

    /// The deviation of a mutation. The default is a tenth of that side of the bounds.
    #[must_use]
    pub fn sigma(self, sigma: f64) -> Self {
        Self { sigma: Some(sigma), ..self }
    }
}

impl Genetics for Reals {
    type Point = [f64];
    type Genome = Vec<f64>;

    fn random(&self, random: &mut Random) -> Vec<f64> {
        self.bounds.sample(random)
    }

    fn cross(&self, first: &Vec<f64>, second: &Vec<f64>, random: &mut Random) -> Vec<f64> {
        self.crossover.cross(first, second, random)
    }

    fn mutate(&self, genes: &mut Vec<f64>, random: &mut Random) {
        for (gene, &(low, high)) in genes.iter_mut().zip(self.bounds.sides()) {
            if chance(self.mutation_rate, random) {
                let moved = *gene + self.sigma.unwrap_or((high - low) / 10.0) * normal(random);
                *gene = if self.confined { moved.clamp(low, high) } else { moved };
            }
        }
    }

    fn check(&self) -> Result<()> {
        self.sigma.map(|sigma| positive("sigma", sigma)).transpose()?;
        probability("mutation_rate", self.mutation_rate).map(drop)
    }
}
