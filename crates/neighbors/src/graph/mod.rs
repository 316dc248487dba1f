//! Sparse undirected graphs, and how rows become one.

mod components;
mod interpolant;
mod join;
mod laplacian;
mod paths;
mod settings;

use learnable_core::prelude::*;
use learnable_core::sprs::{CsMat, CsMatView};
use learnable_linalg::InTasks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use components::Components;
pub use interpolant::Interpolant;
pub use laplacian::Laplacian;
pub use paths::Paths;
pub use settings::{NeighborGraph, Symmetry};

/// Two nodes, and the value of the edge between them.
type Edge = (usize, usize, f64);

/// An undirected graph without loops, whose edges have finite values that are not negative.
///
/// [`Paths`] reads the values as lengths, and a [`Laplacian`] reads them as weights.
///
/// ```
/// # use learnable_core::prelude::*;
/// let graph = learnable_neighbors::Graph::from_edges(4, [(0, 1, 2.0), (1, 2, 3.0)])?;
/// assert_eq!(graph.degrees(), [2.0, 5.0, 3.0, 0.0]);
/// assert_eq!(graph.components().labels(), [0, 0, 0, 1]);
/// assert_eq!(graph.paths().from_nodes(&[2], &Context::new())?[(0, 0)], 5.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Graph(#[serde(with = "learnable_core::packed")] CsMat<f64>);

impl Graph {
    /// The graph with an edge for each stored entry of a symmetric matrix, off its diagonal.
    ///
    /// # Errors
    /// If the matrix is not square or not symmetric, or an entry is negative or not finite.
    pub fn new(matrix: CsMatView<'_, f64>) -> Result<Self> {
        let (rows, columns) = matrix.shape();
        if rows != columns {
            let shape = format!("{rows} × {columns}");
            return Err(Error::data(format!("a graph's matrix must be square, not {shape}")));
        }
        let graph = Self::from_edges(rows, matrix.iter().map(|(&value, (a, b))| (a, b, value)))?;
        match matrix.iter().find(|&(value, (a, b))| value != matrix.get(b, a).unwrap_or(&0.0)) {
            Some((_, (a, b))) => Err(Error::data(format!(
                "entries ({a}, {b}) and ({b}, {a}) differ, but a graph's matrix must be \
                 symmetric; average it with its transpose"
            ))),
            None => Ok(graph),
        }
    }

    /// The graph with the given edges: two nodes and a value each. Loops are left out. Of an edge
    /// that is given more than once, in either direction, the largest value counts.
    ///
    /// # Errors
    /// If a node does not exist, or a value is negative or not finite.
    pub fn from_edges(
        n_nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        let edges = Vec::from_iter(edges);
        for &(a, b, value) in &edges {
            if a.max(b) >= n_nodes {
                return Err(Error::data(format!("edge ({a}, {b}) leaves the {n_nodes} nodes")));
            }
            if !(value.is_finite() && value >= 0.0) {
                let rule = "it must be finite and not negative";
                return Err(Error::data(format!("edge ({a}, {b}) has the value {value}; {rule}")));
            }
        }
        // Loading a model comes this way, and must leave the pool alone.
        Ok(Self::merging(n_nodes, &edges, usize::MAX, |value, _| Some(value)))
    }

    /// `merge` is given an edge's largest value and how often it is listed, and may drop it.
    fn merging(
        n_nodes: usize,
        edges: &[Edge],
        nodes_per_task: usize,
        merge: impl Fn(f64, usize) -> Option<f64>,
    ) -> Self {
        let edges = || edges.iter().filter(|edge| edge.0 != edge.1);
        let mut ends = vec![0; n_nodes + 1];
        edges().flat_map(|&(a, b, _)| [a, b]).for_each(|node| ends[node + 1] += 1);
        (0..n_nodes).for_each(|node| ends[node + 1] += ends[node]);
        // Each node's start advances to its end as its entries are filled in.
        let mut entries = vec![(0, 0.0); ends[n_nodes]];
        for (from, to, value) in edges().flat_map(|&(a, b, value)| [(a, b, value), (b, a, value)]) {
            entries[ends[from]] = (to, value);
            ends[from] += 1;
        }
        let (mut lists, mut rest, mut start) = (Vec::with_capacity(n_nodes), &mut entries[..], 0);
        for &end in &ends[..n_nodes] {
            lists.push(rest.split_off_mut(..end - start).expect("the entries were counted"));
            start = end;
        }
        lists
            .par_iter_mut()
            .in_tasks_of(nodes_per_task)
            .for_each(|list| list.sort_unstable_by_key(|entry| entry.0));
        let (mut starts, mut nodes, mut values) =
            (vec![0], Vec::with_capacity(start), Vec::with_capacity(start));
        for list in lists {
            for copies in list.chunk_by(|a, b| a.0 == b.0) {
                let largest = copies.iter().map(|copy| copy.1.abs()).fold(0.0, f64::max);
                if let Some(value) = merge(largest, copies.len()) {
                    nodes.push(copies[0].0);
                    values.push(value);
                }
            }
            starts.push(nodes.len());
        }
        nodes.shrink_to_fit();
        values.shrink_to_fit();
        Self(CsMat::new((n_nodes, n_nodes), starts, nodes, values))
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> usize {
        self.0.rows()
    }

    /// The symmetric matrix of the edges' values, as compressed rows.
    pub fn matrix(&self) -> CsMatView<'_, f64> {
        self.0.view()
    }

    /// Each edge once: its lower node, its higher node and its value.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.0.iter().filter(|(_, (a, b))| a < b).map(|(&value, (a, b))| (a, b, value))
    }

    /// The nodes that an edge joins to `node`, ascending, with the edges' values.
    ///
    /// # Panics
    /// If `node` does not exist, as indexing does.
    pub fn neighbors(&self, node: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let span = self.0.indptr().outer_inds_sz(node);
        self.0.indices()[span.clone()].iter().copied().zip(self.0.data()[span].iter().copied())
    }

    /// The sum of the values at each node.
    pub fn degrees(&self) -> Vec<f64> {
        (0..self.n_nodes()).map(|node| self.neighbors(node).map(|edge| edge.1).sum()).collect()
    }

    /// The graph among the given distinct `nodes`, numbered in that order.
    ///
    /// # Errors
    /// If a node does not exist or is given twice.
    pub fn select(&self, nodes: &[usize]) -> Result<Self> {
        let mut places = vec![None; self.n_nodes()];
        for (place, &node) in nodes.iter().enumerate() {
            if places.get_mut(node).is_none_or(|known| known.replace(place).is_some()) {
                return Err(Error::data(format!("node {node} does not exist, or is given twice")));
            }
        }
        let kept = self.edges().filter_map(|(a, b, value)| Some((places[a]?, places[b]?, value)));
        Self::from_edges(nodes.len(), kept)
    }
}

#[derive(Deserialize)]
#[serde(rename = "Graph")]
struct Stored(#[serde(with = "learnable_core::packed")] CsMat<f64>);

impl TryFrom<Stored> for Graph {
    type Error = Error;

    fn try_from(Stored(matrix): Stored) -> Result<Self> {
        Self::new(matrix.view())
    }
}
