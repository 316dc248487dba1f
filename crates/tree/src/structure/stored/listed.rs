//! A tree as one plain list for each property of the nodes.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{uneven_lists, unsound_prediction, wrong_children};
use crate::Node;
use crate::columns::StoredColumns;
use crate::structure::{Split, Summary, Unfolded};

#[derive(Serialize)]
pub(super) struct Listed {
    pub(super) columns: StoredColumns,
    pub(super) n_outputs: usize,
    pub(super) rows: Vec<u32>,
    pub(super) weights: Vec<f64>,
    pub(super) impurities: Vec<f64>,
    pub(super) outputs: Vec<Vec<(u32, f64)>>,
    pub(super) forks: Vec<ListedFork>,
}

/// An inner node, its left child and its test.
pub(super) type ListedFork = (usize, usize, ListedTest);

/// [`Split`] without field names, which would be most of a file.
#[derive(Serialize, Deserialize)]
pub(super) enum ListedTest {
    #[serde(rename = "le")]
    Threshold(u32, f64, bool),
    #[serde(rename = "in")]
    Levels(u32, Box<[u32]>, bool),
    #[serde(rename = "dot")]
    Hyperplane(Box<[f64]>, f64),
    #[serde(rename = "le~")]
    SlackThreshold(u32, f64, f64, bool),
}

impl From<Split> for ListedTest {
    fn from(test: Split) -> Self {
        match test {
            Split::Threshold { column, threshold, slack: 0.0, missing_left } => {
                Self::Threshold(column, threshold, missing_left)
            }
            Split::Threshold { column, threshold, slack, missing_left } => {
                Self::SlackThreshold(column, threshold, slack, missing_left)
            }
            Split::Levels { column, levels, missing_left } => {
                Self::Levels(column, levels, missing_left)
            }
            Split::Hyperplane { weights, threshold } => Self::Hyperplane(weights, threshold),
        }
    }
}

impl From<ListedTest> for Split {
    fn from(test: ListedTest) -> Self {
        match test {
            ListedTest::Threshold(column, threshold, missing_left) => {
                Self::Threshold { column, threshold, slack: 0.0, missing_left }
            }
            ListedTest::SlackThreshold(column, threshold, slack, missing_left) => {
                Self::Threshold { column, threshold, slack, missing_left }
            }
            ListedTest::Levels(column, levels, missing_left) => {
                Self::Levels { column, levels, missing_left }
            }
            ListedTest::Hyperplane(weights, threshold) => Self::Hyperplane { weights, threshold },
        }
    }
}

impl Listed {
    pub(super) fn of(tree: &Unfolded, columns: StoredColumns) -> Self {
        let fork = |node: Node<'_>| {
            Some((node.index(), node.children()?.0.index(), node.split()?.clone().into()))
        };
        Self {
            columns,
            n_outputs: tree.n_outputs,
            rows: tree.nodes().map(|node| node.n_rows() as u32).collect(),
            weights: tree.nodes().map(Node::weight).collect(),
            impurities: tree.nodes().map(Node::impurity).collect(),
            outputs: tree.nodes().map(|node| node.outputs().to_vec()).collect(),
            forks: tree.nodes().filter_map(fork).collect(),
        }
    }

    /// Puts the nodes into `tree`, which has none.
    pub(super) fn fill(self, mut tree: Unfolded) -> Result<Unfolded> {
        let Self { n_outputs, rows, weights, impurities, outputs, forks, .. } = self;
        let n_nodes = 2 * forks.len() + 1;
        if [rows.len(), weights.len(), impurities.len(), outputs.len()] != [n_nodes; 4] {
            return Err(uneven_lists());
        }

        let is_sound =
            |&(class, value): &(u32, f64)| (class as usize) < n_outputs && value.is_finite();
        for (node, outputs) in outputs.into_iter().enumerate() {
            if outputs.is_empty() || !outputs.iter().all(is_sound) {
                return Err(unsound_prediction(node));
            }
            tree.push(
                Summary { rows: rows[node], weight: weights[node], impurity: impurities[node] },
                outputs,
            );
        }

        // Children come in pairs after the root. If each pair has one earlier parent, this is a tree.
        let mut has_parent = vec![false; forks.len()];
        for (node, left, test) in forks {
            if left >= n_nodes
                || left % 2 == 0
                || std::mem::replace(&mut has_parent[left / 2], true)
            {
                return Err(wrong_children(node));
            }
            tree.checked_fork(node, test.into(), left)?;
        }
        Ok(tree)
    }
}
