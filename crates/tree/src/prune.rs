//! Cost-complexity pruning.
//!
//! The best subtrees are nested. So each inner node has an α from which on it is no longer split,
//! and one pass upwards finds them all.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::structure::Unfolded;
use crate::{Node, Structure};

/// Values of α that differ by less than this share of the root's cost are one.
const NOISE: f64 = 1e-14;

/// What a leaf costs, for each share of the training weight that it holds, in cost-complexity
/// pruning (Breiman, Friedman, Olshen and Stone, 1984, chapter 3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PruningCost {
    /// Its impurity, as in scikit-learn.
    #[default]
    Impurity,
    /// Its training error, as in CART.
    Error,
}

/// A subtree on the pruning path. For each α, one smallest subtree minimises cost + α·leaves, and
/// these subtrees are nested.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PruningStep {
    /// The least α that gives this subtree.
    pub alpha: f64,
    /// Its number of leaves.
    pub n_leaves: usize,
    /// The cost of its leaves.
    pub cost: f64,
}

/// Splits that are undone together: what they save, and how many they are.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    saving: f64,
    splits: f64,
}

impl Link {
    fn alpha(self) -> f64 {
        self.saving / self.splits
    }
}

impl Eq for Link {}

impl Ord for Link {
    fn cmp(&self, other: &Self) -> Ordering {
        self.alpha().total_cmp(&other.alpha())
    }
}

impl PartialOrd for Link {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(crate) struct Pruning<'a> {
    structure: &'a Structure,
    tree: Cow<'a, Unfolded>,
    costs: Vec<f64>,
    /// For each inner node, the α from which on it is not split.
    alphas: Vec<f64>,
    noise: f64,
}

impl<'a> Pruning<'a> {
    pub(crate) fn new(structure: &'a Structure, cost: PruningCost) -> Self {
        let tree = structure.unfolded();
        let rate = |node: Node<'_>| match cost {
            PruningCost::Impurity => node.impurity(),
            PruningCost::Error => 1.0 - node.class_shares().map(|(_, p)| p).fold(0.0, f64::max),
        };
        let costs: Vec<_> =
            tree.nodes().map(|n| n.weight() / tree.root().weight() * rate(n)).collect();

        let mut alphas = vec![0.0; costs.len()];
        let mut links = vec![BinaryHeap::<Link>::new(); costs.len()];
        for (node, left, right) in tree.families().rev() {
            let [node, left, right] = [node, left, right].map(Node::index);
            let mut below = std::mem::take(&mut links[left]);
            below.append(&mut std::mem::take(&mut links[right]));
            let saving = (costs[node] - costs[left] - costs[right]).max(0.0);
            let mut link = Link { saving, splits: 1.0 };
            // Splits that are worth more than the one above them stand and fall with it.
            while let Some(&stronger) = below.peek().filter(|&&next| next > link) {
                below.pop();
                link = Link {
                    saving: link.saving + stronger.saving,
                    splits: link.splits + stronger.splits,
                };
            }
            alphas[node] = link.alpha();
            below.push(link);
            links[node] = below;
        }
        for (node, left, right) in tree.families() {
            for child in [left.index(), right.index()] {
                alphas[child] = alphas[child].min(alphas[node.index()]);
            }
        }
        Self { structure, tree, noise: NOISE * costs[0], costs, alphas }
    }

    pub(crate) fn at(&self, alpha: f64) -> Structure {
        self.tree.cut_at(|node| self.alphas[node.index()] <= alpha + self.noise)
    }

    pub(crate) fn path(&self) -> Vec<PruningStep> {
        self.steps(&self.costs)
    }

    pub(crate) fn best_on<T>(
        &self,
        held_out: &Sample<T>,
        loss: impl Fn(Node<'_>, &T) -> f64,
    ) -> Result<Structure> {
        let rows = self.tree.columns().align(held_out.features())?;
        self.structure.accept(&rows)?;
        let mut losses = vec![0.0; self.costs.len()];
        for (index, target) in held_out.targets().iter().enumerate() {
            let (row, weight) = (rows.row(index), held_out.weight(index));
            let path = std::iter::successors(Some(self.tree.root()), |n| n.child(|j| row.get(j)));
            for node in path.take_while(|_| weight > 0.0) {
                losses[node.index()] += weight * loss(node, target);
            }
        }
        let steps = self.steps(&losses);
        let least = steps.iter().map(|step| step.cost).fold(f64::INFINITY, f64::min);
        let best = steps.iter().rfind(|step| step.cost <= least + 1e-12 * losses[0]);
        Ok(self.at(best.map_or(0.0, |step| step.alpha)).without_spare_levels())
    }

    /// The path, with each subtree's leaves charged `costs`.
    fn steps(&self, costs: &[f64]) -> Vec<PruningStep> {
        let mut splits: Vec<_> =
            self.tree.families().map(|(n, l, r)| [n, l, r].map(Node::index)).collect();
        splits.sort_by(|a, b| self.alphas[a[0]].total_cmp(&self.alphas[b[0]]));
        let leaves = self.tree.nodes().filter(|node| node.test().is_none());
        let cost = leaves.map(|leaf| costs[leaf.index()]).sum();

        let mut steps = Vec::new();
        let mut step = PruningStep { alpha: 0.0, n_leaves: self.tree.n_leaves(), cost };
        for [node, left, right] in splits {
            if self.alphas[node] > step.alpha + self.noise {
                steps.push(step);
                step.alpha = self.alphas[node];
            }
            step.n_leaves -= 1;
            step.cost += costs[node] - costs[left] - costs[right];
        }
        steps.push(step);
        steps
    }
}
