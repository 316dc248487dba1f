//! Isomap: classical scaling of the distances along a neighbour graph.

mod model;
mod residual;

use learnable_core::Tags;
use learnable_core::prelude::*;
use learnable_core::rand::seq::index;
use learnable_neighbors::{NeighborGraph, NeighborIndex};
use ndarray::{Axis, CowArray};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use model::IsomapModel;

use crate::checks::spannable;
use crate::scaling::Scaling;

/// Settings for Isomap (Tenenbaum, de Silva and Langford, 2000).
///
/// Joins each row to its neighbours, measures the shortest paths, and finds the points whose
/// distances match those. For n rows and m landmarks (de Silva and Tenenbaum, 2003) it takes
/// O(mn log n) time and O(mn) memory; without landmarks, m is n. With over 10 features, finding
/// the neighbours takes O(n²) time besides.
///
/// A graph in several pieces is joined by the shortest lines between them, and the model tells how
/// many there were. Each axis's largest coordinate among the landmarks is positive.
/// The [crate's page](crate) has an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["Isomap"])]
pub struct Isomap {
    /// The number of axes. Those without a positive eigenvalue are zero.
    #[setting(default = 2, domain = AtLeast(1))]
    n_components: usize,
    /// Joins two rows if either is among this many nearest to the other.
    #[setting(default = 5, domain = AtLeast(1))]
    n_neighbors: usize,
    /// Joins all rows at most this far apart, in place of the nearest.
    radius: Option<f64>,
    /// Measures paths only from this many rows, drawn at random. A hundred suit a few components.
    #[setting(domain = AtLeast(1), ours)]
    n_landmarks: Option<usize>,
}

impl Isomap {
    fn landmarks(&self, n_rows: usize, context: &Context) -> Result<Vec<usize>> {
        let count = self.n_landmarks.unwrap_or(usize::MAX);
        if count >= n_rows {
            spannable(self.n_components, n_rows, "rows")?;
            let alternative = "use landmarks: set `n_landmarks`, to 100 for a start";
            context.allow_table((n_rows, n_rows), "exact Isomap", alternative)?;
            return Ok((0..n_rows).collect());
        }
        spannable(self.n_components, count, "landmarks")?;
        context.allow_table((count, n_rows + count), "Isomap", "lower `n_landmarks`")?;
        Ok(index::sample(&mut context.random(), n_rows, count).into_vec())
    }
}

impl Estimator for Isomap {
    fn tags(&self) -> Tags {
        Tags::new().sparse()
    }
}

impl Unsupervised for Isomap {
    type Model = IsomapModel;

    /// # Errors
    /// If a setting is outside its domain or too large for the number of rows, the sample has
    /// weights, or the distances do not fit the memory budget.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<IsomapModel> {
        self.check_domains()?;
        context.install(|| {
            sample.refuse_weights("Isomap")?;
            let landmarks = self.landmarks(sample.n_rows(), context)?;
            let index = NeighborIndex::new(sample.features())?;
            let nearest = NeighborGraph::new().n_neighbors(self.n_neighbors);
            let neighbors = self.radius.into_iter().fold(nearest, NeighborGraph::radius);
            let graph = neighbors.lengths(&index, context)?;
            let connected_components = graph.components().count();
            let graph = graph.joined(index.features())?;

            let mut squared = graph.paths().from_nodes(&landmarks, context)?;
            squared.as_slice_mut().expect("a new array").par_iter_mut().for_each(|d| *d *= *d);
            let among_landmarks = match squared.is_square() {
                true => CowArray::from(squared.view()),
                false => squared.select(Axis(1), &landmarks).into(),
            };
            let scaling = Scaling::fit(among_landmarks.view(), self.n_components, context)?;
            let embedding = scaling.place(squared.t())?;
            let placed = embedding.select(Axis(0), &landmarks);
            let residual_variance = residual::by_dimension(among_landmarks.view(), placed.view());
            IsomapModel::try_from(model::Parts {
                neighbors,
                index,
                graph,
                landmarks,
                scaling,
                embedding,
                residual_variance,
                connected_components,
            })
        })
    }
}
