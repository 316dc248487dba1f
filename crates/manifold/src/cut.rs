//! How much a partition cuts a graph.

use learnable_core::prelude::*;
use learnable_neighbors::Graph;

/// RatioCut (Hagen and Kahng, 1992): the weight that leaves each cluster over its number of nodes,
/// summed over the clusters.
///
/// # Errors
/// If there is not one cluster for each node.
pub fn ratio_cut(graph: &Graph, clusters: &[usize]) -> Result<f64> {
    cut(graph, clusters, &vec![1.0; graph.n_nodes()])
}

/// Ncut (Shi and Malik, 2000): the weight that leaves each cluster over the sum of its degrees,
/// summed over the clusters.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_manifold::{Graph, normalized_cut, ratio_cut};
///
/// let path = Graph::from_edges(4, [(0, 1, 1.5), (1, 2, 1.0), (2, 3, 1.5)])?;
/// assert_eq!(normalized_cut(&path, &[0, 0, 1, 1])?, 0.5);
/// assert_eq!(ratio_cut(&path, &[0, 1, 1, 1])?, 2.0);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If there is not one cluster for each node.
pub fn normalized_cut(graph: &Graph, clusters: &[usize]) -> Result<f64> {
    cut(graph, clusters, &graph.degrees())
}

fn cut(graph: &Graph, clusters: &[usize], sizes: &[f64]) -> Result<f64> {
    if clusters.len() != graph.n_nodes() {
        let (labels, nodes) = (clusters.len(), graph.n_nodes());
        return Err(Error::data(format!("there are {labels} cluster labels for {nodes} nodes")));
    }
    let mut totals = std::collections::BTreeMap::<usize, f64>::new();
    for (&cluster, size) in clusters.iter().zip(sizes) {
        *totals.entry(cluster).or_default() += size;
    }
    let severed =
        graph.edges().filter(|&(a, b, weight)| clusters[a] != clusters[b] && weight > 0.0);
    let share = |weight: f64, node: usize| weight / totals[&clusters[node]];
    Ok(severed.fold(0.0, |sum, (a, b, weight)| sum + share(weight, a) + share(weight, b)))
}
