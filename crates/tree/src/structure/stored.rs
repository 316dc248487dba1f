//! The serde form of a tree: one list for each property of the nodes, checked on loading.

use learnable_core::MOST_CLASSES;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Split, Structure, Summary};
use crate::columns::Columns;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    columns: Columns,
    n_outputs: usize,
    rows: Vec<u32>,
    weights: Vec<f64>,
    impurities: Vec<f64>,
    outputs: Vec<Vec<(u32, f64)>>,
    /// Each inner node, its left child and its test.
    forks: Vec<(usize, usize, StoredTest)>,
}

/// [`Split`] without field names, which would be most of a file.
#[derive(Serialize, Deserialize)]
enum StoredTest {
    #[serde(rename = "le")]
    Threshold(u32, f64, bool),
    #[serde(rename = "in")]
    Levels(u32, Box<[u32]>, bool),
    #[serde(rename = "dot")]
    Hyperplane(Box<[f64]>, f64),
    #[serde(rename = "le~")]
    SlackThreshold(u32, f64, f64, bool),
}

impl From<Split> for StoredTest {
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

impl StoredTest {
    fn checked(self, columns: &Columns) -> Option<Split> {
        let exists = |column: u32| (column as usize) < columns.n_features();
        match self {
            Self::Threshold(column, threshold, missing_left) => {
                Self::SlackThreshold(column, threshold, 0.0, missing_left).checked(columns)
            }
            Self::SlackThreshold(column, threshold, slack, missing_left) => {
                (exists(column) && slack >= 0.0 && (threshold + slack).is_finite())
                    .then_some(Split::Threshold { column, threshold, slack, missing_left })
            }
            Self::Levels(column, levels, missing_left) => (exists(column) && levels.is_sorted())
                .then_some(Split::Levels { column, levels, missing_left }),
            Self::Hyperplane(weights, threshold) => {
                let finite = weights.iter().chain([&threshold]).all(|value| value.is_finite());
                (finite && weights.len() == columns.n_features())
                    .then_some(Split::Hyperplane { weights, threshold })
            }
        }
    }
}

impl From<Structure> for Stored {
    fn from(tree: Structure) -> Self {
        let outputs = tree.nodes().map(|node| node.outputs().to_vec()).collect();
        let forks = tree.forks.into_iter().enumerate().filter_map(|(node, fork)| {
            fork.map(|fork| (node, fork.left as usize, fork.test.into()))
        });
        Self {
            columns: tree.columns,
            n_outputs: tree.n_outputs,
            rows: tree.summaries.iter().map(|summary| summary.rows).collect(),
            weights: tree.summaries.iter().map(|summary| summary.weight).collect(),
            impurities: tree.summaries.iter().map(|summary| summary.impurity).collect(),
            outputs,
            forks: forks.collect(),
        }
    }
}

impl TryFrom<Stored> for Structure {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let Stored { columns, n_outputs, rows, weights, impurities, outputs, forks } = stored;
        let n_nodes = 2 * forks.len() + 1;
        if [rows.len(), weights.len(), impurities.len(), outputs.len()] != [n_nodes; 4] {
            return Err(Error::damaged("its lists differ in length"));
        }

        let mut tree = Self::empty(columns, n_outputs);
        let is_sound =
            |&(class, value): &(u32, f64)| (class as usize) < n_outputs && value.is_finite();
        for (node, outputs) in outputs.into_iter().enumerate() {
            if n_outputs > MOST_CLASSES || outputs.is_empty() || !outputs.iter().all(is_sound) {
                return Err(Error::damaged(format!("node {node} has no sound prediction")));
            }
            tree.push(
                Summary { rows: rows[node], weight: weights[node], impurity: impurities[node] },
                outputs,
            );
        }

        // Children come in pairs after the root. If each pair has one earlier parent, this is a tree.
        let mut has_parent = vec![false; forks.len()];
        for (node, left, test) in forks {
            let is_placed = node < left && left < n_nodes && left % 2 == 1;
            if !is_placed
                || tree.forks[node].is_some()
                || std::mem::replace(&mut has_parent[left / 2], true)
            {
                return Err(Error::damaged(format!("node {node} has the wrong children")));
            }
            let unfit =
                || Error::damaged(format!("the test of node {node} does not fit the columns"));
            let test = test.checked(&tree.columns).ok_or_else(unfit)?;
            tree.fork(node, test, left);
        }
        Ok(tree.finished())
    }
}
