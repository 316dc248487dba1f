//! A feed-forward network of any wiring, which is also its own genome.

use std::collections::BTreeMap;

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::chance;

/// The chance that a link which either parent has disabled is disabled in the child.
const STAYS_DISABLED: f64 = 0.75;
/// The most inputs or outputs.
pub(super) const MOST_TERMINALS: usize = 1 << 16;

/// Each computed node's slot with the slots and weights that feed it, from inputs to outputs.
type Program = Vec<(usize, Vec<(usize, f64)>)>;

/// A connection. Nodes are numbered: the inputs, then the bias, then the outputs, then hidden ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// The same in every network of a run that joins these two nodes.
    pub innovation: usize,
    /// The node that it reads.
    pub from: usize,
    /// The node that it feeds.
    pub to: usize,
    /// Its weight.
    pub weight: f64,
    /// A disabled link carries nothing, but is still inherited.
    pub enabled: bool,
}

impl Link {
    /// An enabled link.
    pub fn new(innovation: usize, from: usize, to: usize, weight: f64) -> Self {
        Self { innovation, from, to, weight, enabled: true }
    }
}

/// A network whose hidden and output nodes give 1/(1 + exp(−4.9x)) of their weighted sum x.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Network {
    n_inputs: usize,
    n_outputs: usize,
    /// By innovation.
    links: Vec<Link>,
    #[serde(skip_serializing)]
    program: Program,
}

#[derive(Deserialize)]
struct Stored {
    n_inputs: usize,
    n_outputs: usize,
    links: Vec<Link>,
}

impl TryFrom<Stored> for Network {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Self::new(stored.n_inputs, stored.n_outputs, stored.links)
    }
}

impl Network {
    /// A network with these links.
    ///
    /// # Errors
    /// If two links share an innovation, one feeds an input or has no finite weight, or they form a cycle.
    pub fn new(n_inputs: usize, n_outputs: usize, mut links: Vec<Link>) -> Result<Self> {
        for (name, count) in [("n_inputs", n_inputs), ("n_outputs", n_outputs)] {
            if !(1..=MOST_TERMINALS).contains(&count) {
                return Err(Error::setting(name, count, format!("from 1 to {MOST_TERMINALS}")));
            }
        }
        links.sort_by_key(|link| link.innovation);
        if let Some([link, _]) = links.array_windows().find(|[a, b]| a.innovation == b.innovation) {
            return Err(Error::data(format!("two links have innovation {}", link.innovation)));
        }
        if let Some(link) =
            links.iter().find(|link| link.to <= n_inputs || !link.weight.is_finite())
        {
            return Err(Error::data(format!(
                "link {} feeds an input, or its weight is not finite",
                link.innovation
            )));
        }
        let program = compile(n_inputs + 1, n_outputs, &links)
            .ok_or_else(|| Error::data("the links form a cycle"))?;
        Ok(Self { n_inputs, n_outputs, links, program })
    }

    /// The outputs for these inputs.
    ///
    /// # Errors
    /// If the number of inputs is wrong.
    pub fn activate(&self, inputs: &[f64]) -> Result<Vec<f64>> {
        if inputs.len() != self.n_inputs {
            return Err(Error::data(format!(
                "the network has {} inputs, but got {}",
                self.n_inputs,
                inputs.len()
            )));
        }
        let mut slots = vec![1.0; self.n_inputs + 1 + self.program.len()];
        slots[..self.n_inputs].copy_from_slice(inputs);
        for (slot, feeds) in &self.program {
            let sum: f64 = feeds.iter().map(|&(from, weight)| weight * slots[from]).sum();
            slots[*slot] = 1.0 / (1.0 + (-4.9 * sum).exp());
        }
        slots.drain(..=self.n_inputs);
        slots.truncate(self.n_outputs);
        Ok(slots)
    }

    /// The links, by innovation.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The number of hidden nodes.
    pub fn n_hidden(&self) -> usize {
        self.program.len() - self.n_outputs
    }

    /// δ = c₁·excess links + c₂·disjoint links + c₃·the matched links' mean difference in weight.
    pub fn distance(&self, other: &Self, [c_1, c_2, c_3]: [f64; 3]) -> f64 {
        let newest = |network: &Self| network.links.last().map(|link| link.innovation);
        let shared_history = newest(self).min(newest(other));
        let all = self.links.iter().chain(&other.links);
        let excess = all.clone().filter(|link| Some(link.innovation) > shared_history).count();

        let gaps = self
            .links
            .iter()
            .filter_map(|link| Some((link.weight - other.matching(link)?.weight).abs()));
        let (matched, gap) = gaps.fold((0, 0.0), |(count, sum), gap| (count + 1, sum + gap));
        let disjoint = all.count() - excess - 2 * matched;
        c_1 * excess as f64 + c_2 * disjoint as f64 + c_3 * gap / matched.max(1) as f64
    }

    /// The links of a child: the wiring of `self`, the fitter parent, with each matched weight from
    /// either parent.
    pub fn crossover(&self, other: &Self, random: &mut Random) -> Vec<Link> {
        let inherit = |own: &Link| {
            let theirs = other.matching(own).unwrap_or(own);
            let weight = if random.random() { own.weight } else { theirs.weight };
            let enabled = own.enabled && theirs.enabled || !chance(STAYS_DISABLED, random);
            Link { weight, enabled, ..*own }
        };
        self.links.iter().map(inherit).collect()
    }

    fn matching(&self, link: &Link) -> Option<&Link> {
        self.links
            .binary_search_by_key(&link.innovation, |own| own.innovation)
            .ok()
            .map(|at| &self.links[at])
    }
}

/// Kahn's topological sort. Disabled links count, since a child may enable them.
fn compile(n_given: usize, n_outputs: usize, links: &[Link]) -> Option<Program> {
    let n_fixed = n_given + n_outputs;
    let mut hidden = BTreeMap::new();
    let mut slot = |node: usize| {
        let next = n_fixed + hidden.len();
        if node < n_fixed { node } else { *hidden.entry(node).or_insert(next) }
    };
    let ends: Vec<_> = links.iter().map(|link| (slot(link.from), slot(link.to))).collect();

    let n_slots = n_fixed + hidden.len();
    let (mut feeds, mut readers, mut waiting) =
        (vec![Vec::new(); n_slots], vec![Vec::new(); n_slots], vec![0; n_slots]);
    for (link, &(from, to)) in links.iter().zip(&ends) {
        feeds[to].extend(link.enabled.then_some((from, link.weight)));
        readers[from].push(to);
        waiting[to] += 1;
    }
    let mut ready: Vec<_> = (0..n_slots).filter(|&slot| waiting[slot] == 0).collect();
    let mut program = Vec::new();
    while let Some(slot) = ready.pop() {
        program.extend((slot >= n_given).then(|| (slot, std::mem::take(&mut feeds[slot]))));
        for &reader in &readers[slot] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then_some(reader));
        }
    }
    (program.len() == n_slots - n_given).then_some(program)
}
