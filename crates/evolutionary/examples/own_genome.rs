//! A genome of one's own: the order in which to visit some towns.
//!
//! `cargo run -p learnable-evolutionary --example own_genome`
#![expect(clippy::print_stdout)]

use std::f64::consts::{PI, TAU};

use learnable_core::rand::RngExt;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::{Random, Result};
use learnable_evolutionary::{Budget, Genetic, Genetics, Minimum, Optimizer, RandomSearch};

const TOWNS: usize = 20;

#[derive(Clone)]
struct Tours;

impl Genetics for Tours {
    type Point = [usize];
    type Genome = Vec<usize>;

    fn random(&self, random: &mut Random) -> Vec<usize> {
        let mut tour = Vec::from_iter(0..TOWNS);
        tour.shuffle(random);
        tour
    }

    /// The start of one tour, then the other towns in the order of the other.
    fn cross(&self, first: &Vec<usize>, second: &Vec<usize>, random: &mut Random) -> Vec<usize> {
        let start = &first[..random.random_range(0..TOWNS)];
        start.iter().chain(second.iter().filter(|town| !start.contains(town))).copied().collect()
    }

    /// Reverses a stretch, which undoes a crossing.
    fn mutate(&self, tour: &mut Vec<usize>, random: &mut Random) {
        let [a, b] = [(); 2].map(|()| random.random_range(0..TOWNS));
        tour[a.min(b)..=a.max(b)].reverse();
    }
}

/// The towns lie on the unit circle, so the shortest tour is known.
fn length(tour: &[usize]) -> f64 {
    let leg = |(&a, &b): (&usize, &usize)| 2.0 * (PI * a.abs_diff(b) as f64 / TOWNS as f64).sin();
    tour.iter().zip(tour.iter().cycle().skip(1)).map(leg).sum()
}

fn searches() -> Result<[Minimum<Vec<usize>>; 2]> {
    let budget = Budget::evaluations(50_000).target(TAU);
    Ok([
        Genetic::new(Tours).minimize(length, budget)?,
        RandomSearch::new(Tours).minimize(length, budget)?,
    ])
}

fn main() -> Result<()> {
    for (name, found) in ["The genetic algorithm", "Random search"].into_iter().zip(searches()?) {
        println!("{name} {} at {:.3}, after {} tours.", found.stop, found.value, found.evaluations);
    }
    Ok(())
}

#[test]
fn evolution_finds_the_polygon_and_chance_does_not() {
    let [evolved, drawn] = searches().unwrap();
    assert!((evolved.value - length(&Vec::from_iter(0..TOWNS))).abs() < 1e-12);
    assert!(drawn.value > 2.0 * evolved.value);
}
