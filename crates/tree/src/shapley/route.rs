//! A tree as the list of its edges, in the order of a walk around it.

use super::{Cover, Term};
use crate::Node;
use crate::structure::Split;

/// The way from a node to one of its children.
pub(super) struct Edge<'a> {
    pub(super) test: &'a Split,
    pub(super) goes_left: bool,
    /// Whether the other child's edge came before, and so has applied the test.
    pub(super) is_second: bool,
    /// The number of edges above it.
    pub(super) depth: usize,
    /// The column that the test asks about.
    pub(super) column: usize,
    /// The depth of the nearest edge above it that asks about the same column.
    pub(super) previous: Option<usize>,
    /// The product of the `share`s of all those edges.
    pub(super) share_before: f64,
    /// The share of the node's training rows that go this way.
    pub(super) share: f64,
    /// The child's value, if it is a leaf.
    pub(super) leaf: Option<f64>,
}

/// The edges that lead to a leaf whose value is not zero. Each comes before those below it.
pub(super) struct Route<'a> {
    pub(super) edges: Vec<Edge<'a>>,
    /// The mean of the leaves' values over the training rows.
    pub(super) mean: f64,
    /// The most distinct columns on a path.
    pub(super) most_columns: usize,
}

impl<'a> Route<'a> {
    /// `sources` has the column of each feature. The tree has no hyperplane.
    pub(super) fn new(term: &Term<'a>, sources: &[usize]) -> Self {
        let n_nodes = term.tree.nodes().len();
        let (mut means, mut matters) = (vec![0.0; n_nodes], vec![false; n_nodes]);
        for node in term.tree.nodes().rev() {
            (means[node.index()], matters[node.index()]) = match branches(node, term.cover) {
                Some(both) => (
                    both.iter().map(|(child, share)| share * means[child.index()]).sum(),
                    both.iter().any(|(child, _)| matters[child.index()]),
                ),
                None => {
                    let value = term.value(node);
                    (value, value != 0.0)
                }
            };
        }

        let edges = Vec::with_capacity(matters.iter().filter(|&&matters| matters).count());
        let mut route = Self { edges, mean: means[0], most_columns: 0 };
        // For each edge of the present path: its column, that column's share so far, and the number
        // of distinct columns so far.
        let mut path: Vec<(usize, f64, usize)> = Vec::new();
        let mut open = vec![(term.tree.root(), 0, 0), (term.tree.root(), 1, 0)];
        while let Some((node, side, depth)) = open.pop() {
            let Some((test, both)) = node.split().zip(branches(node, term.cover)) else { continue };
            let (child, share) = both[side];
            if !matters[child.index()] {
                continue;
            }
            path.truncate(depth);
            let column = sources[test.column().expect("no test is a hyperplane")];
            let previous = path.iter().rposition(|above| above.0 == column);
            let share_before = previous.map_or(1.0, |at| path[at].1);
            let distinct = path.last().map_or(0, |last| last.2) + usize::from(previous.is_none());
            path.push((column, share_before * share, distinct));
            route.most_columns = route.most_columns.max(distinct);
            route.edges.push(Edge {
                test,
                goes_left: side == 0,
                is_second: side == 0 && matters[both[1].0.index()],
                depth,
                column,
                previous,
                share_before,
                share,
                leaf: child.test().is_none().then(|| means[child.index()]),
            });
            if child.test().is_some() {
                open.extend([(child, 0, depth + 1), (child, 1, depth + 1)]);
            }
        }
        route
    }
}

/// The left and the right child, each with its share of the node's training rows.
fn branches(node: Node<'_>, cover: Cover) -> Option<[(Node<'_>, f64); 2]> {
    let (left, right) = node.children()?;
    let sizes = [left, right].map(|child| match cover {
        Cover::Weight => child.weight(),
        Cover::Rows => child.n_rows() as f64,
    });
    let shares = sizes.map(|size| size / (sizes[0] + sizes[1]));
    // Predictions need no sizes, so a file is not checked for them.
    let are_sound = shares.iter().all(|share| (0.0..=1.0).contains(share));
    let [first, second] = if are_sound { shares } else { [0.5; 2] };
    Some([(left, first), (right, second)])
}
