//! Laplacian eigenmaps.

use learnable_core::prelude::*;
use learnable_core::{Summary, Tags};
use learnable_neighbors::{Interpolant, Laplacian, NeighborGraph, NeighborIndex};
use ndarray::{ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::checks::{SPENT_AXES, spannable, with_pieces};

/// Settings for Laplacian eigenmaps (Belkin and Niyogi, 2003).
///
/// Minimises Σ wᵢⱼ‖yᵢ − yⱼ‖² over a neighbour graph, subject to YᵀDY = I. The axes are the lowest
/// solutions of Ly = λDy after the first, and each one's largest coordinate is positive. It takes a
/// search and a sparse eigenproblem: for n rows on a surface, O(n√n) time and O(n log n) memory.
/// The [crate's page](crate) has other cases. For a graph of your own, see
/// [`Graph::spectrum`](crate::Graph::spectrum).
///
/// ```
/// # use learnable_core::prelude::*;
/// let steps = Features::new(array![[0.0], [1.0], [2.1], [3.3], [4.6]])?;
/// let eigenmap = learnable_manifold::Eigenmap::new().n_neighbors(1).n_components(1);
/// let line = eigenmap.fit(&steps)?.embedding().column(0).to_vec();
/// assert!(line.is_sorted());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["SpectralEmbedding"])]
pub struct Eigenmap {
    /// The number of axes.
    #[setting(default = 2, domain = AtLeast(1))]
    n_components: usize,
    /// Which rows are joined, and how strongly.
    #[setting(flatten)]
    #[serde(flatten)]
    graph: NeighborGraph,
}

impl Eigenmap {
    /// Changes only the graph's number of neighbours.
    #[must_use]
    pub fn n_neighbors(self, n_neighbors: usize) -> Self {
        Self { graph: self.graph.n_neighbors(n_neighbors), ..self }
    }
}

impl Estimator for Eigenmap {
    fn tags(&self) -> Tags {
        Tags::new().sparse()
    }
}

impl Unsupervised for Eigenmap {
    type Model = EigenmapModel;

    /// # Errors
    /// If a setting is outside its domain or too large for the number of rows, the sample has
    /// weights, or the graph does not fit the memory budget.
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<EigenmapModel> {
        self.check_domains()?;
        context.install(|| {
            sample.refuse_weights("a Laplacian eigenmap")?;
            let count = spannable(self.n_components, sample.n_rows(), "rows")?;
            let index = NeighborIndex::new(sample.features())?;
            let graph = self.graph.weights(&index, context)?;
            let eigen = graph.spectrum(Laplacian::RandomWalk, count + 1, context)?;
            let embedding = eigen.vectors.slice(s![.., 1..]).to_owned();
            Ok(EigenmapModel {
                map: Interpolant::new(self.graph.clone(), index, embedding)?,
                eigenvalues: eigen.values.slice(s![1..]).to_vec(),
                connected_components: graph.components().count(),
                converged: eigen.converged,
            })
        })
    }
}

/// A fitted [`Eigenmap`]. A new row lies at the weighted mean of its neighbours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EigenmapModel {
    map: Interpolant,
    eigenvalues: Vec<f64>,
    connected_components: usize,
    converged: bool,
}

impl EigenmapModel {
    /// The training rows' coordinates.
    pub fn embedding(&self) -> ArrayView2<'_, f64> {
        self.map.values()
    }

    /// Each axis's eigenvalue, ascending.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The pieces of the neighbour graph. Each beyond the first spends an axis on telling them apart.
    pub fn connected_components(&self) -> usize {
        self.connected_components
    }

    /// Whether the eigensolver converged.
    pub fn converged(&self) -> bool {
        self.converged
    }
}

impl Transform for EigenmapModel {
    fn transform(&self, features: &Features) -> Result<Features> {
        Features::new(self.map.at(features)?)
    }
}

impl Fitted for EigenmapModel {
    fn summary(&self) -> Summary {
        let summary = Summary::of_eigensolver(self.converged()).keeping(self.embedding().nrows());
        with_pieces(summary, self.connected_components(), 1, SPENT_AXES)
    }

    fn own_embedding(&self) -> Option<ArrayView2<'_, f64>> {
        Some(self.embedding())
    }
}
