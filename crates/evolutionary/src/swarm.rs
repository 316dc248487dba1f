//! Particle swarms.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::setting::{at_least, non_negative};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Optimizer, Search, Stop};

/// The weight w of a particle's last velocity. More explores, and less refines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inertia {
    from: f64,
    to: f64,
    moves: usize,
}

impl Inertia {
    /// The same weight throughout.
    pub fn constant(weight: f64) -> Self {
        Self::linear(weight, weight, 1)
    }

    /// A weight that goes evenly from `from` to `to` over so many moves, and stays there.
    pub fn linear(from: f64, to: f64, moves: usize) -> Self {
        Self { from, to, moves }
    }

    fn after(self, moves: usize) -> f64 {
        self.from + (self.to - self.from) * (moves as f64 / self.moves as f64).min(1.0)
    }
}

/// Settings for a particle swarm. The defaults are Clerc and Kennedy's (2002), under which it settles.
///
/// The method is Kennedy and Eberhart's (1995), with Shi and Eberhart's inertia weight (1998).
/// In each coordinate, v ← w·v + c₁r₁(own best − x) + c₂r₂(swarm's best − x), with r₁ and r₂ uniform
/// on [0, 1], and then x ← x + v. The bests are updated once all particles have moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct Swarm {
    /// Where the particles start.
    #[setting(given, unlisted)]
    bounds: Bounds,
    /// Whether particles stop at the bounds. If not, those only say where they start.
    #[setting(default = true)]
    confined: bool,
    /// The number of particles.
    #[setting(default = 40, domain = AtLeast(2))]
    population: usize,
    /// The weight w.
    #[setting(default = Inertia::constant(0.7298), unlisted)]
    inertia: Inertia,
    /// The pull c₁ towards a particle's own best.
    #[setting(default = 1.496_18, domain = NonNegative, no_setter)]
    cognitive: f64,
    /// The pull c₂ towards the swarm's best.
    #[setting(default = 1.496_18, domain = NonNegative, no_setter)]
    social: f64,
    /// The longest move in each coordinate. The default is half of that side of the bounds.
    #[setting(domain = Positive)]
    max_velocity: Option<f64>,
}

impl Swarm {
    /// The pulls c₁, towards a particle's own best, and c₂, towards the swarm's.
    #[must_use]
    pub fn pulls(self, cognitive: f64, social: f64) -> Self {
        Self { cognitive, social, ..self }
    }

    fn limits(&self) -> impl Iterator<Item = (f64, (f64, f64))> {
        self.bounds
            .sides()
            .iter()
            .map(|&(low, high)| (self.max_velocity.unwrap_or((high - low) / 2.0), (low, high)))
    }
}

impl Optimizer for Swarm {
    type Search = SwarmState;

    fn initial(&self, _: &Context) -> Result<SwarmState> {
        self.check_domains()?;
        at_least("moves", self.inertia.moves, 1)?;
        non_negative("inertia", self.inertia.from)?;
        non_negative("inertia", self.inertia.to)?;
        Ok(SwarmState { settings: self.clone(), particles: Vec::new(), moves: 0 })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: Vec<f64>,
    best_value: f64,
}

/// The particles of a [`Swarm`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SwarmState {
    settings: Swarm,
    particles: Vec<Particle>,
    moves: usize,
}

impl SwarmState {
    fn scatter(&mut self, random: &mut Random) {
        let particle = |_| {
            let position = self.settings.bounds.sample(random);
            let velocity = self
                .settings
                .limits()
                .map(|(most, _)| most * random.random_range(-1.0..=1.0))
                .collect();
            Particle { best: position.clone(), position, velocity, best_value: f64::INFINITY }
        };
        self.particles = (0..self.settings.population).map(particle).collect();
    }

    fn fly(&mut self, leader: &[f64], random: &mut Random) {
        let Swarm { confined, cognitive, social, inertia, .. } = self.settings;
        let inertia = inertia.after(self.moves);
        for Particle { position, velocity, best, .. } in &mut self.particles {
            for (j, (most, (low, high))) in self.settings.limits().enumerate() {
                let (x, [own, shared]) = (position[j], random.random::<[f64; 2]>());
                let pull = cognitive * own * (best[j] - x) + social * shared * (leader[j] - x);
                velocity[j] = (inertia * velocity[j] + pull).clamp(-most, most);
                position[j] += velocity[j];
                if confined && !(low..=high).contains(&position[j]) {
                    // Bouncing back keeps the swarm from sticking to a face.
                    (position[j], velocity[j]) = (position[j].clamp(low, high), -velocity[j] / 2.0);
                }
            }
        }
        self.moves += 1;
    }
}

impl Search for SwarmState {
    type Point = [f64];
    type Candidate = Vec<f64>;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<Vec<f64>>> {
        match self.particles.iter().min_by(|a, b| a.best_value.total_cmp(&b.best_value)) {
            Some(leader) if leader.best_value.is_finite() => self.fly(&leader.best.clone(), random),
            _ => self.scatter(random),
        }
        Ok(self.particles.iter().map(|particle| particle.position.clone()).collect())
    }

    fn learn(&mut self, _: &[Vec<f64>], values: &[f64]) -> Option<Stop> {
        for (particle, &value) in self.particles.iter_mut().zip(values) {
            if value < particle.best_value {
                particle.best.clone_from(&particle.position);
                particle.best_value = value;
            }
        }
        None
    }

    fn is_consistent(&self, _: &[Vec<f64>]) -> bool {
        let n = self.settings.bounds.sides().len();
        let fits = |it: &Particle| [it.position.len(), it.velocity.len(), it.best.len()] == [n; 3];
        self.particles.iter().all(fits) && self.settings.initial(&Context::new()).is_ok()
    }
}
