//! Structural mutations, and the record that gives one change the same number wherever it arises.

use std::collections::BTreeSet;

use learnable_core::Random;
use learnable_core::rand::seq::{IndexedRandom, IteratorRandom};
use serde::{Deserialize, Serialize};

use super::Link;
use crate::normal;

/// A random pair of nodes is often joined already, so a new link gets this many tries.
const MOST_TRIES: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct History {
    /// The inputs and the bias.
    n_given: usize,
    n_outputs: usize,
    /// The ends of each innovation.
    links: Vec<(usize, usize)>,
    /// The innovation that each hidden node split.
    nodes: Vec<usize>,
}

impl History {
    pub(super) fn new(n_inputs: usize, n_outputs: usize) -> Self {
        let n_given = n_inputs + 1;
        let links =
            (n_given..n_given + n_outputs).flat_map(|to| (0..n_given).map(move |from| (from, to)));
        Self { n_given, n_outputs, links: links.collect(), nodes: Vec::new() }
    }

    pub(super) fn fits(&self, n_inputs: usize, n_outputs: usize) -> bool {
        (self.n_given, self.n_outputs) == (n_inputs + 1, n_outputs)
    }

    /// Every input and the bias, joined to every output.
    pub(super) fn minimal(&self, random: &mut Random) -> Vec<Link> {
        let first = self.links.iter().take(self.n_given * self.n_outputs).enumerate();
        first
            .map(|(innovation, &(from, to))| Link::new(innovation, from, to, normal(random)))
            .collect()
    }

    /// Puts a node in the middle of a link. Weight 1 in and the old weight out change little at first.
    pub(super) fn add_node(&mut self, links: &mut Vec<Link>, random: &mut Random) {
        let Some(at) = (0..links.len()).filter(|&at| links[at].enabled).choose(random) else {
            return;
        };
        let old = links[at];
        let node = self.n_given + self.n_outputs + number(&mut self.nodes, old.innovation);
        if links.iter().all(|link| link.to != node) {
            links[at].enabled = false;
            links.extend([self.link(old.from, node, 1.0), self.link(node, old.to, old.weight)]);
        }
    }

    pub(super) fn add_link(&mut self, links: &mut Vec<Link>, random: &mut Random) {
        let nodes = BTreeSet::from_iter(links.iter().flat_map(|link| [link.from, link.to]));
        let nodes = Vec::from_iter(nodes);
        for _ in 0..MOST_TRIES {
            let (Some(&from), Some(&to)) = (nodes.choose(random), nodes.choose(random)) else {
                return;
            };
            let is_new = links.iter().all(|link| (link.from, link.to) != (from, to));
            if to >= self.n_given && is_new && !reaches(links, to, from) {
                return links.push(self.link(from, to, normal(random)));
            }
        }
    }

    fn link(&mut self, from: usize, to: usize, weight: f64) -> Link {
        Link::new(number(&mut self.links, (from, to)), from, to, weight)
    }
}

/// The position of `change` in `record`, to which it is added if it is new.
fn number<T: PartialEq>(record: &mut Vec<T>, change: T) -> usize {
    record.iter().position(|known| *known == change).unwrap_or_else(|| {
        record.push(change);
        record.len() - 1
    })
}

fn reaches(links: &[Link], start: usize, goal: usize) -> bool {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(node) = open.pop() {
        open.extend(
            links
                .iter()
                .filter(|link| link.from == node && seen.insert(link.to))
                .map(|link| link.to),
        );
    }
    seen.contains(&goal)
}
