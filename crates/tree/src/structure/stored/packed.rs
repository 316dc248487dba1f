//! A tree as a few lists of small numbers, which a binary format keeps as byte strings.
//!
//! Children come in pairs after the root, so fork k has the children 2k + 1 and 2k + 2.

use learnable_core::packed::{Packed, Slice};
use learnable_core::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::figures::{Figure, climb, corrected, correction};
use super::{uneven_lists, unfit_test, unsound_prediction, wrong_children};
use crate::Node;
use crate::structure::{Split, Summary, Unfolded};

/// Kinds of test. The first two have 1 added if missing cells go left.
const THRESHOLD: u64 = 0;
const LEVELS: u64 = 2;
const HYPERPLANE: u64 = 4;
/// With room for one more.
const KINDS: u64 = 8;

/// The lists are written without their names, which would outweigh a small tree.
macro_rules! lists {
    ($($(#[$doc:meta])* $list:ident: $number:ty,)+) => {
        #[derive(Default)]
        pub(super) struct Nodes {
            $($(#[$doc])* $list: Vec<$number>,)+
        }

        impl Serialize for Nodes {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                ($(Slice(&self.$list),)+).serialize(to)
            }
        }

        impl<'de> Deserialize<'de> for Nodes {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let ($(Packed($list),)+) = Deserialize::deserialize(from)?;
                Ok(Self { $($list,)+ })
            }
        }
    };
}

lists! {
    /// For fork k, how far its node lies before node 2k.
    parents: u32,
    /// For each fork, its kind plus [`KINDS`] times its column.
    tests: u64,
    /// For each threshold and each hyperplane.
    thresholds: f64,
    /// For each threshold.
    slacks: f64,
    /// For each test of levels, their count, and then how far each lies past the one before.
    levels: u32,
    /// For each hyperplane, the weight of each column.
    planes: f64,
    /// For each leaf. An inner node has those of its children.
    rows: u32,
    /// For each node, the count of its classes, and then those. Empty if class 0 is all there is.
    classes: u32,
    /// This and the next two have the figures that [`climb`] does not guess, in its order.
    weights: f64,
    /// See `weights`.
    impurities: f64,
    /// See `weights`.
    values: f64,
    /// For each figure of an inner node, its [`correction`].
    corrections: u64,
}

impl Nodes {
    pub(super) fn of(mut tree: Unfolded) -> Self {
        let mut nodes = Self::default();
        let mut parents = vec![tree.root(); tree.n_leaves() - 1];
        tree.families().for_each(|(parent, left, _)| parents[left.index() / 2] = parent);
        for (fork, parent) in parents.into_iter().enumerate() {
            nodes.parents.push((2 * fork - parent.index()) as u32);
            nodes.push_test(parent.split().expect("a parent has a test"));
        }

        let leaves = tree.nodes().filter(|node| node.split().is_none());
        nodes.rows.extend(leaves.map(|leaf| leaf.n_rows() as u32));
        if !tree.nodes().all(|node| matches!(node.outputs(), [(0, _)])) {
            for outputs in tree.nodes().map(Node::outputs) {
                nodes.classes.push(outputs.len() as u32);
                nodes.classes.extend(outputs.iter().map(|&(class, _)| class));
            }
        }

        climb(&mut tree, |figure, guess, &mut number| {
            let code = guess.map(|guess| correction(guess, number));
            nodes.corrections.extend(code);
            if let None | Some(0) = code {
                match figure {
                    Figure::Weight => nodes.weights.push(number),
                    Figure::Impurity => nodes.impurities.push(number),
                    Figure::Value => nodes.values.push(number),
                }
            }
            Some(())
        });
        nodes
    }

    fn push_test(&mut self, test: &Split) {
        let column = KINDS * test.column().unwrap_or(0) as u64;
        match *test {
            Split::Threshold { threshold, slack, missing_left, .. } => {
                self.tests.push(column + THRESHOLD + u64::from(missing_left));
                self.thresholds.push(threshold);
                self.slacks.push(slack);
            }
            Split::Levels { ref levels, missing_left, .. } => {
                self.tests.push(column + LEVELS + u64::from(missing_left));
                self.levels.push(levels.len() as u32);
                let before = [0].iter().chain(levels);
                self.levels.extend(levels.iter().zip(before).map(|(level, before)| level - before));
            }
            Split::Hyperplane { ref weights, threshold } => {
                self.tests.push(HYPERPLANE);
                self.thresholds.push(threshold);
                self.planes.extend(weights);
            }
        }
    }

    /// Puts the nodes into `tree`, which has none.
    pub(super) fn fill(&self, mut tree: Unfolded) -> Result<Unfolded> {
        if self.tests.len() != self.parents.len() || self.rows.len() != self.parents.len() + 1 {
            return Err(uneven_lists());
        }
        self.fill_forks(&mut tree)?;
        self.fill_classes(&mut tree)?;
        let mut rows = self.rows.iter().copied();
        tree.summaries.extend(tree.forks.iter().map(|fork| {
            let rows = if fork.is_none() { rows.next() } else { None };
            Summary { rows: rows.unwrap_or(0), ..Summary::default() }
        }));
        self.fill_figures(&mut tree).ok_or_else(uneven_lists)?;
        if !tree.outputs.iter().all(|(_, value)| value.is_finite()) {
            return Err(Error::damaged("a node has no sound prediction"));
        }
        Ok(tree)
    }

    fn fill_forks(&self, tree: &mut Unfolded) -> Result<()> {
        tree.forks.resize_with(2 * self.parents.len() + 1, || None);
        let Self { thresholds, slacks, levels, planes, .. } = self;
        let mut tests = Tests { thresholds, slacks, levels, planes };
        let n_features = tree.columns.n_features();
        for (fork, (&back, &code)) in self.parents.iter().zip(&self.tests).enumerate() {
            let node = (2 * fork).checked_sub(back as usize).ok_or_else(|| wrong_children(0))?;
            let test = tests.take(code, n_features).ok_or_else(|| unfit_test(node))?;
            tree.checked_fork(node, test, 2 * fork + 1)?;
        }
        (tests == Tests::default()).then_some(()).ok_or_else(uneven_lists)
    }

    fn fill_classes(&self, tree: &mut Unfolded) -> Result<()> {
        let (n_nodes, mut rest) = (tree.forks.len(), &self.classes[..]);
        if rest.is_empty() {
            tree.outputs = vec![(0, 0.0); n_nodes];
            tree.output_starts = (0..n_nodes + 1).collect();
            return Ok(());
        }
        tree.outputs.reserve_exact(rest.len().saturating_sub(n_nodes));
        tree.output_starts.reserve_exact(n_nodes);
        for node in 0..n_nodes {
            let exists = |&class: &u32| (class as usize) < tree.n_outputs;
            let classes = take_counted(&mut rest)
                .filter(|classes| !classes.is_empty() && classes.iter().all(exists))
                .ok_or_else(|| unsound_prediction(node))?;
            tree.outputs.extend(classes.iter().map(|&class| (class, 0.0)));
            tree.output_starts.push(tree.outputs.len());
        }
        rest.is_empty().then_some(()).ok_or_else(uneven_lists)
    }

    fn fill_figures(&self, tree: &mut Unfolded) -> Option<()> {
        let mut given = [&self.weights, &self.impurities, &self.values].map(|list| list.iter());
        let mut corrections = self.corrections.iter();
        climb(tree, |figure, guess, number| {
            let guessed = match guess {
                Some(guess) => corrected(guess, *corrections.next()?),
                None => None,
            };
            *number = guessed.or_else(|| given[figure as usize].next().copied())?;
            Some(())
        })?;
        (corrections.len() == 0 && given.iter().all(|rest| rest.len() == 0)).then_some(())
    }
}

/// What is left to read of the lists that describe tests.
#[derive(Default, PartialEq)]
struct Tests<'a> {
    thresholds: &'a [f64],
    slacks: &'a [f64],
    levels: &'a [u32],
    planes: &'a [f64],
}

impl Tests<'_> {
    #[inline]
    fn take(&mut self, code: u64, n_features: usize) -> Option<Split> {
        let (column, missing_left) = ((code / KINDS).try_into().ok()?, code % 2 == 1);
        Some(match code % KINDS - code % 2 {
            THRESHOLD => Split::Threshold {
                column,
                threshold: *self.thresholds.split_off_first()?,
                slack: *self.slacks.split_off_first()?,
                missing_left,
            },
            LEVELS => {
                let mut level = 0_u32;
                // Levels that wrap round are out of order, and are refused for that.
                let levels = take_counted(&mut self.levels)?.iter().map(|&step| {
                    level = level.wrapping_add(step);
                    level
                });
                Split::Levels { column, levels: levels.collect(), missing_left }
            }
            HYPERPLANE if code == HYPERPLANE => Split::Hyperplane {
                weights: self.planes.split_off(..n_features)?.into(),
                threshold: *self.thresholds.split_off_first()?,
            },
            _ => return None,
        })
    }
}

/// Takes a count from the front of `list`, and then so many numbers.
#[inline]
fn take_counted<'a>(list: &mut &'a [u32]) -> Option<&'a [u32]> {
    let count = *list.split_off_first()?;
    list.split_off(..count as usize)
}
