//! The connected components of a graph.

use super::Graph;

/// Which nodes of a [`Graph`] can reach each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Components {
    labels: Vec<usize>,
    sizes: Vec<usize>,
    /// The nodes, breadth first.
    pub(super) order: Vec<usize>,
}

impl Components {
    /// The number of components.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// Each node's component. They are numbered in the order of their lowest nodes.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The number of nodes in each component.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }
}

impl Graph {
    /// The components under every edge, as suits lengths. It takes linear time.
    pub fn components(&self) -> Components {
        self.components_under(|_| true)
    }

    /// The components under the edges whose value is not 0, as suits weights.
    pub fn weighted_components(&self) -> Components {
        self.components_under(|weight| weight > 0.0)
    }

    fn components_under(&self, joins: impl Fn(f64) -> bool) -> Components {
        const UNSEEN: usize = usize::MAX;
        let (mut labels, mut sizes, mut order) = (vec![UNSEEN; self.n_nodes()], vec![], vec![]);
        for root in 0..self.n_nodes() {
            if labels[root] != UNSEEN {
                continue;
            }
            let (first, mut next) = (order.len(), order.len());
            labels[root] = sizes.len();
            order.push(root);
            while let Some(&node) = order.get(next) {
                for (other, value) in self.neighbors(node) {
                    if labels[other] == UNSEEN && joins(value) {
                        labels[other] = sizes.len();
                        order.push(other);
                    }
                }
                next += 1;
            }
            sizes.push(order.len() - first);
        }
        Components { labels, sizes, order }
    }
}
