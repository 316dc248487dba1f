//! Spectral clustering: k-means on the lowest eigenvectors of a graph's Laplacian.

use std::cmp::Reverse;

use learnable_core::ndarray::s;
use learnable_core::prelude::*;
use learnable_core::{Summary, Tags, best_classes};
use learnable_mixture::{ClusterCount, KMeans};
use learnable_neighbors::{Graph, Interpolant, Laplacian, NeighborGraph, NeighborIndex};
use serde::{Deserialize, Serialize};

use crate::{normalized_cut, ratio_cut};

/// Settings for spectral clustering (von Luxburg, 2007).
///
/// The lowest eigenvectors of a Laplacian solve a relaxed form of [`ratio_cut`] or
/// [`normalized_cut`], and k-means rounds them to clusters. It takes a search and a sparse
/// eigenproblem: for n rows on a surface, O(n√n) time and O(n log n) memory. The
/// [crate's page](crate) has other cases. Clusters are numbered in the order of their first rows.
///
/// ```
/// # use learnable_core::prelude::*;
/// let rings = learnable_data::generate::circles(400, 0.5, 0.03, &Context::new())?;
/// let model = learnable_manifold::SpectralClustering::new().n_clusters(2).fit(rings.features())?;
/// assert_eq!(model.partition().clusters(), rings.targets());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["SpectralClustering"])]
pub struct SpectralClustering {
    /// The number of clusters and of eigenvectors, or `auto` for the one from 2 to 20 after which
    /// the eigenvalues leap most.
    #[setting(default = ClusterCount::Exactly(8), domain = AtLeast(1), into)]
    n_clusters: ClusterCount,
    /// The form of the method. `random-walk` is Shi and Malik's (2000). `symmetric` is Ng, Jordan
    /// and Weiss's (2002), which scales each row of the eigenvectors to length 1. `unnormalized`
    /// relaxes RatioCut.
    #[setting(default = Laplacian::RandomWalk, ours)]
    laplacian: Laplacian,
    /// The starts of k-means.
    #[setting(default = 10, domain = AtLeast(1))]
    n_init: usize,
    /// The most steps of k-means from each start.
    #[setting(default = 300, domain = AtLeast(1), ours)]
    max_iter: usize,
    /// Stops k-means once the centres' squared moves sum to no more than this times the mean
    /// variance.
    #[setting(default = 1e-4, domain = NonNegative, ours)]
    tol: f64,
    /// Which rows are joined, and how strongly.
    #[setting(flatten)]
    #[serde(flatten)]
    graph: NeighborGraph,
}

impl SpectralClustering {
    /// Changes only the graph's number of neighbours.
    #[must_use]
    pub fn n_neighbors(self, n_neighbors: usize) -> Self {
        Self { graph: self.graph.n_neighbors(n_neighbors), ..self }
    }

    /// Clusters the nodes of your own graph of weights.
    ///
    /// # Errors
    /// If a setting is outside its domain, or there are fewer nodes than clusters.
    pub fn partition(&self, graph: &Graph, context: &Context) -> Result<Partition> {
        self.check_domains()?;
        context.install(|| {
            let most = (ClusterCount::MOST_TRIED + 1).min(graph.n_nodes()).max(2);
            let count = self.n_clusters.given().unwrap_or(most);
            if count > graph.n_nodes() {
                let expected = format!("at most the number of rows, {}", graph.n_nodes());
                return Err(Error::setting("n_clusters", count, expected));
            }
            let mut eigen = graph.spectrum(self.laplacian, count, context)?;
            let count = self.n_clusters.given().unwrap_or_else(|| before_leap(&eigen.values));
            eigen.values.slice_collapse(s![..count]);
            eigen.vectors = eigen.vectors.slice(s![.., ..count]).to_owned();
            if self.laplacian == Laplacian::Symmetric {
                for mut row in eigen.vectors.rows_mut() {
                    let length = row.dot(&row).sqrt();
                    row /= if length > 0.0 { length } else { 1.0 };
                }
            }
            let points = Sample::unlabelled(eigen.vectors)?;
            let k_means = KMeans::new().n_clusters(count).n_init(self.n_init);
            let centres =
                k_means.max_iter(self.max_iter).tol(self.tol).fit_with(&points, context)?;
            let clusters = by_first_rows(centres.predict(points.features())?, count);
            let (cuts, connected_components) = rayon::join(
                || (ratio_cut(graph, &clusters), normalized_cut(graph, &clusters)),
                || graph.weighted_components().count(),
            );
            Ok(Partition {
                ratio_cut: cuts.0?,
                normalized_cut: cuts.1?,
                clusters,
                eigenvalues: eigen.values.to_vec(),
                connected_components,
                converged: eigen.converged && centres.converged(),
                iterations: centres.iterations(),
            })
        })
    }
}

impl Estimator for SpectralClustering {
    fn tags(&self) -> Tags {
        Tags::new().sparse()
    }
}

impl Unsupervised for SpectralClustering {
    type Model = SpectralModel;

    /// # Errors
    /// If the sample has weights, or as [`NeighborGraph::weights`] and
    /// [`partition`](SpectralClustering::partition).
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<SpectralModel> {
        self.check_domains()?;
        context.install(|| {
            sample.refuse_weights("spectral clustering")?;
            let index = NeighborIndex::new(sample.features())?;
            let graph = self.graph.weights(&index, context)?;
            let mut partition = self.partition(&graph, context)?;
            let count = partition.eigenvalues.len();
            if partition.connected_components > count {
                let clusters = grouped_pieces(&graph, index.features(), count)?;
                partition =
                    Partition { clusters, ratio_cut: 0.0, normalized_cut: 0.0, ..partition };
            }
            let is_member =
                |(row, cluster): (usize, usize)| f64::from(partition.clusters[row] == cluster);
            let members = Array2::from_shape_fn((sample.n_rows(), count), is_member);
            Ok(SpectralModel {
                votes: Interpolant::new(self.graph.clone(), index, members)?,
                partition,
            })
        })
    }
}

/// How many of the ascending `eigenvalues` come before their largest ratio, and at least two.
///
/// Their differences would not do: along a curve they grow as 1, 4, 9, so the last is the largest.
fn before_leap(eigenvalues: &Array1<f64>) -> usize {
    // A group that hangs on by a few edges thus counts as one that stands alone.
    let floor = 1e-3 * eigenvalues[eigenvalues.len() - 1] + f64::MIN_POSITIVE;
    let leap = |count: &usize| eigenvalues[*count] / (eigenvalues[count - 1].abs() + floor);
    (2..eigenvalues.len()).max_by(|a, b| leap(a).total_cmp(&leap(b))).unwrap_or(2)
}

/// The same `count` clusters, numbered in the order of their first rows.
fn by_first_rows(clusters: impl IntoIterator<Item = usize>, count: usize) -> Vec<usize> {
    let (mut numbers, mut unused) = (vec![None; count], 0..count);
    let renumbered = |label: usize| {
        numbers[label] = numbers[label].or_else(|| unused.next());
        numbers[label]
    };
    clusters.into_iter().filter_map(renumbered).collect()
}

/// Clusters for a graph in more than `count` pieces. Any grouping of those cuts no edge, so the
/// largest each get a cluster, and every other joins the one that comes nearest to it.
fn grouped_pieces(graph: &Graph, rows: &Features, count: usize) -> Result<Vec<usize>> {
    let pieces = graph.weighted_components();
    let mut by_size = Vec::from_iter(0..pieces.count());
    by_size.sort_by_key(|&piece| Reverse(pieces.sizes()[piece]));
    // Each piece's distance from a cluster, and that cluster.
    let mut homes = vec![(f64::INFINITY, 0); pieces.count()];
    (0..count).for_each(|cluster| homes[by_size[cluster]] = (0.0, cluster));

    let piece = |row: usize| pieces.labels()[row];
    let (placed, spare): (Vec<_>, Vec<_>) =
        (0..rows.n_rows()).partition(|&row| homes[piece(row)].0 == 0.0);
    let found = NeighborIndex::new(&rows.select(&placed)?)?.nearest(&rows.select(&spare)?, 1)?;
    for ((&row, &nearest), &distance) in spare.iter().zip(&found.rows).zip(&found.distances) {
        if distance < homes[piece(row)].0 {
            homes[piece(row)] = (distance, homes[piece(placed[nearest])].1);
        }
    }
    Ok(by_first_rows(pieces.labels().iter().map(|&piece| homes[piece].1), count))
}

/// The clusters of a graph's own nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partition {
    #[serde(with = "learnable_core::packed")]
    clusters: Vec<usize>,
    eigenvalues: Vec<f64>,
    ratio_cut: f64,
    normalized_cut: f64,
    connected_components: usize,
    converged: bool,
    iterations: usize,
}

impl Partition {
    /// Each node's cluster.
    pub fn clusters(&self) -> &[usize] {
        &self.clusters
    }

    /// The Laplacian's lowest eigenvalues, one for each cluster.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The clusters' [`ratio_cut`].
    pub fn ratio_cut(&self) -> f64 {
        self.ratio_cut
    }

    /// Their [`normalized_cut`].
    pub fn normalized_cut(&self) -> f64 {
        self.normalized_cut
    }

    /// The pieces of the graph. With more than there are clusters, the largest each get one. A fit
    /// puts each other piece in the nearest cluster; a graph of your own has no distances to go by.
    pub fn connected_components(&self) -> usize {
        self.connected_components
    }

    /// Whether both the eigensolver and k-means converged.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// The steps of k-means, from the start that was kept.
    pub fn iterations(&self) -> usize {
        self.iterations
    }
}

/// Fitted [`SpectralClustering`]. A new row joins the cluster that its neighbours give most weight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpectralModel {
    partition: Partition,
    votes: Interpolant,
}

impl SpectralModel {
    /// What was found for the training rows.
    pub fn partition(&self) -> &Partition {
        &self.partition
    }
}

impl Classifier for SpectralModel {
    fn n_classes(&self) -> usize {
        self.votes.values().ncols()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.votes.at(features)?.view()))
    }
}

impl Fitted for SpectralModel {
    fn summary(&self) -> Summary {
        let found = self.partition();
        let summary = Summary::iterative(found.converged(), found.iterations())
            .keeping(found.clusters().len())
            .real("normalized_cut", found.normalized_cut())
            .real("ratio_cut", found.ratio_cut());
        let effect =
            "more than there are clusters, so each of the smallest joined the nearest cluster";
        crate::checks::with_pieces(summary, found.connected_components(), self.n_classes(), effect)
    }

    fn own_labels(&self) -> Option<Vec<Option<usize>>> {
        Some(self.partition().clusters().iter().copied().map(Some).collect())
    }
}
