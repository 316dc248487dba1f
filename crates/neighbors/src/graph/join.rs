//! Bridges between the components of a neighbour graph.

use learnable_core::prelude::*;

use super::{Components, Edge, Graph};
use crate::NeighborIndex;

impl Graph {
    /// This graph of lengths, made connected by the shortest straight lines between the `rows` of
    /// its components: their minimum spanning tree, by Borůvka's method.
    ///
    /// # Errors
    /// If there is not one row for each node, or as [`NeighborIndex::nearest`].
    pub fn joined(mut self, rows: &Features) -> Result<Self> {
        if rows.n_rows() != self.n_nodes() {
            let (rows, nodes) = (rows.n_rows(), self.n_nodes());
            return Err(Error::data(format!("there are {rows} rows for {nodes} nodes")));
        }
        // Each round at least halves the number of components.
        loop {
            let components = self.components();
            if components.count() <= 1 {
                return Ok(self);
            }
            let bridges = shortest_bridges(&components, rows)?;
            self = Self::from_edges(self.n_nodes(), self.edges().chain(bridges))?;
        }
    }
}

/// The shortest line out of each component. Any two components differ in some bit of their
/// numbers, so two searches for each bit meet every pair.
fn shortest_bridges(components: &Components, rows: &Features) -> Result<Vec<Edge>> {
    let labels = components.labels();
    let mut bridges = vec![(0, 0, f64::INFINITY); components.count()];
    for bit in 0..=(components.count() - 1).ilog2() {
        let (set, clear): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|&row| labels[row] >> bit & 1 == 1);
        for (from, to) in [(&set, &clear), (&clear, &set)] {
            let found = NeighborIndex::new(&rows.select(to)?)?.nearest(&rows.select(from)?, 1)?;
            for ((&row, &other), &length) in from.iter().zip(&found.rows).zip(&found.distances) {
                let best = &mut bridges[labels[row]];
                if length < best.2 {
                    *best = (row, to[other], length);
                }
            }
        }
    }
    Ok(bridges)
}
