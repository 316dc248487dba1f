//! The fitted Isomap.

use learnable_core::Summary;
use learnable_core::prelude::*;
use learnable_linalg::InTasks;
use learnable_neighbors::{Graph, NeighborGraph, NeighborIndex};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::checks::{intact, with_pieces};
use crate::scaling::Scaling;

/// Landmarks whose distances are in memory at once.
const BATCH: usize = 64;
const ROWS_PER_TASK: usize = 8;

/// The training rows that a new row is joined to, with its distances to them.
type Links = Vec<(usize, f64)>;

/// Fitted [`Isomap`](super::Isomap).
///
/// It keeps the graph and not the table of distances. A new row enters the graph through its
/// neighbours, so mapping takes one search of the graph for each new row or each landmark,
/// whichever are fewer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct IsomapModel(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parts {
    pub(super) neighbors: NeighborGraph,
    pub(super) index: NeighborIndex,
    pub(super) graph: Graph,
    #[serde(with = "learnable_core::packed")]
    pub(super) landmarks: Vec<usize>,
    pub(super) scaling: Scaling,
    #[serde(with = "learnable_core::packed")]
    pub(super) embedding: Array2<f64>,
    pub(super) residual_variance: Vec<f64>,
    pub(super) connected_components: usize,
}

impl TryFrom<Parts> for IsomapModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let check = |Parts { index, graph, landmarks, scaling, embedding, .. }: &Parts| {
            let n_rows = index.features().n_rows();
            graph.n_nodes() == n_rows
                && landmarks.iter().all(|&landmark| landmark < n_rows)
                && scaling.has_references(landmarks.len())
                && embedding.dim() == (n_rows, scaling.n_components())
        };
        intact(parts, check).map(Self)
    }
}

impl IsomapModel {
    /// The training rows' coordinates.
    pub fn embedding(&self) -> ArrayView2<'_, f64> {
        self.0.embedding.view()
    }

    /// Each axis's eigenvalue, descending: the sum of the landmarks' squared coordinates.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.0.scaling.eigenvalues
    }

    /// For the first 1, 2, … axes, 1 − r² between the distances along the graph and in the
    /// embedding, over all pairs of landmarks. It levels off at the data's own dimension.
    pub fn residual_variance(&self) -> &[f64] {
        &self.0.residual_variance
    }

    /// The training rows that paths were measured from: all of them, for exact Isomap.
    pub fn landmarks(&self) -> &[usize] {
        &self.0.landmarks
    }

    /// The graph of lengths, with any lines that joined its pieces.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// The pieces that the graph had before they were joined. If there is more than one, distances
    /// between them are only straight lines, and more neighbours may do better.
    pub fn connected_components(&self) -> usize {
        self.0.connected_components
    }

    /// Whether the eigensolver converged.
    pub fn converged(&self) -> bool {
        self.0.scaling.converged
    }

    fn place(&self, rows: &[&Links]) -> Result<Array2<f64>> {
        let Parts { graph, landmarks, scaling, .. } = &self.0;
        let paths = graph.paths();
        let mut placed = Array2::zeros((rows.len(), scaling.n_components()));
        if rows.len() <= landmarks.len().max(ROWS_PER_TASK) {
            let from_row = |links: &&Links| {
                let distances = paths.from_point(links.iter().copied())?;
                let squared = Array1::from_iter(landmarks.iter().map(|&to| distances[to].powi(2)));
                scaling.place(squared.insert_axis(Axis(0)).view())
            };
            let points = rows
                .par_iter()
                .in_tasks_of(ROWS_PER_TASK)
                .map(from_row)
                .collect::<Result<Vec<_>>>()?;
            placed.outer_iter_mut().zip(points).for_each(|(mut to, at)| to.assign(&at.row(0)));
            return Ok(placed);
        }
        for (number, batch) in landmarks.chunks(BATCH).enumerate() {
            // A batch's table is linear in the model, and the caller has no budget to raise.
            let table = paths.from_nodes(batch, &Context::new().memory_budget(usize::MAX))?;
            let squared = Array2::from_shape_fn((batch.len(), rows.len()), |(landmark, row)| {
                let routes = rows[row].iter().map(|&(via, step)| table[(landmark, via)] + step);
                routes.fold(f64::INFINITY, f64::min).powi(2)
            });
            placed += &scaling.share(number * BATCH..number * BATCH + batch.len(), squared.t())?;
        }
        Ok(placed)
    }
}

impl Transform for IsomapModel {
    fn transform(&self, features: &Features) -> Result<Features> {
        let Parts { neighbors, index, embedding, .. } = &self.0;
        let mut points = Array2::<f64>::zeros((features.n_rows(), embedding.ncols()));
        neighbors.attach(index, features, |first, lists| {
            // A copy of a training row lies where that row does.
            for (row, links) in (first..).zip(lists) {
                points.row_mut(row).assign(&embedding.row(links[0].0));
            }
            let (numbers, new): (Vec<_>, Vec<_>) =
                (first..).zip(lists).filter(|(_, links)| links[0].1 > 0.0).unzip();
            if !new.is_empty() {
                for (&row, point) in numbers.iter().zip(self.place(&new)?.outer_iter()) {
                    points.row_mut(row).assign(&point);
                }
            }
            Ok(())
        })?;
        Features::new(points)
    }
}

impl Fitted for IsomapModel {
    fn summary(&self) -> Summary {
        let summary = Summary::of_eigensolver(self.converged())
            .keeping(self.embedding().nrows())
            .count("landmarks", self.landmarks().len())
            .real("residual_variance", self.residual_variance().last().copied());
        with_pieces(summary, self.connected_components(), 1, "which were joined by straight lines")
    }

    fn own_embedding(&self) -> Option<ArrayView2<'_, f64>> {
        Some(self.embedding())
    }
}
