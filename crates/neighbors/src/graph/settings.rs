//! Which rows are joined, and how strongly.

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

use super::{Edge, Graph};
use crate::NeighborIndex;

/// New rows are attached in blocks of about this many links, which take 64 MB.
const BLOCK_LINKS: usize = 1 << 22;
/// Fewer in one search would leave threads idle.
const LEAST_QUERIES: usize = 256;

/// What becomes of a pair in which only one row lists the other as a neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Symmetry {
    /// It is joined at half weight, which makes the weights (A + Aᵀ)/2.
    #[default]
    Mean,
    /// It is joined like any other.
    Either,
    /// It is not joined.
    Mutual,
}

/// Settings for the graph that joins each row to its nearest others, or to all within a radius.
///
/// For k neighbours of n rows it takes O(nk) memory and one exact search: about O(n log n) time
/// in up to 10 dimensions, and O(n²) in more.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_neighbors::{NeighborGraph, NeighborIndex};
///
/// let index = NeighborIndex::new(&Features::new(array![[0.0], [1.0], [3.0]])?)?;
/// let graph = NeighborGraph::new().n_neighbors(1).weights(&index, &Context::new())?;
/// assert_eq!(Vec::from_iter(graph.edges()), [(0, 1, 1.0), (1, 2, 0.5)]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default)]
pub struct NeighborGraph {
    /// How many others each row lists. A row never lists itself, and ties go to the lower row.
    #[setting(default = 10, domain = AtLeast(1))]
    n_neighbors: usize,
    /// Joins all rows at most this far apart, in place of the nearest. It may be infinite.
    radius: Option<f64>,
    /// Weights an edge of length d by exp(−γd²). With 0, all weigh the same.
    #[setting(default = 0.0, domain = NonNegative)]
    gamma: f64,
    /// What becomes of one-sided pairs.
    #[setting(default = Symmetry::Mean)]
    symmetry: Symmetry,
}

impl NeighborGraph {
    /// The graph of the indexed rows, with distances as its values.
    ///
    /// # Errors
    /// If a setting is outside its domain, `n_neighbors` exceeds the number of other rows, a
    /// distance overflows, or the edges do not fit the memory budget.
    pub fn lengths(&self, index: &NeighborIndex, context: &Context) -> Result<Graph> {
        context.install(|| self.build(index, context, |length, _| Some(length)))
    }

    /// The graph of the indexed rows, with weights as its values. An edge whose weight underflows
    /// is left out.
    ///
    /// # Errors
    /// As [`NeighborGraph::lengths`].
    pub fn weights(&self, index: &NeighborIndex, context: &Context) -> Result<Graph> {
        context.install(|| {
            self.build(index, context, |length, is_mutual| {
                let share = if is_mutual || self.symmetry == Symmetry::Either { 1.0 } else { 0.5 };
                Some(share * self.decay(length * length)).filter(|weight| weight.is_normal())
            })
        })
    }

    /// Finds the indexed rows that each new row would be joined to, nearest first, with their
    /// distances. A row with none within the radius still gets its nearest.
    ///
    /// The lists go to `visit` a block at a time and in order, with the number of the block's first
    /// row. So memory does not grow with the number of new rows.
    ///
    /// # Errors
    /// If a setting is outside its domain, `visit` fails, or as [`NeighborIndex::nearest`].
    pub fn attach(
        &self,
        index: &NeighborIndex,
        rows: &Features,
        mut visit: impl FnMut(usize, &[Vec<(usize, f64)>]) -> Result<()>,
    ) -> Result<()> {
        self.check_domains()?;
        let rows = &*index.arrange(rows)?;
        let (n_indexed, n_rows) = (index.features().n_rows(), rows.rows()?.n_rows());
        let longest = self.radius.map_or(self.n_neighbors.min(n_indexed), |_| n_indexed);
        let step = (BLOCK_LINKS / longest.max(1)).max(LEAST_QUERIES);
        let unlimited = Context::new().memory_budget(usize::MAX);
        let (mut lists, mut links) = (Vec::new(), 0);
        for start in (0..n_rows).step_by(step) {
            let end = n_rows.min(start + step);
            let mut found = match self.radius {
                Some(radius) => index.within_or_nearest(rows, start..end, radius, &unlimited)?,
                None => index.listed(rows, &Vec::from_iter(start..end), longest)?,
            };
            links += found.iter().map(Vec::capacity).sum::<usize>();
            lists.append(&mut found);
            if links >= BLOCK_LINKS || end == n_rows {
                visit(end - lists.len(), &lists)?;
                (lists, links) = (Vec::new(), 0);
            }
        }
        Ok(())
    }

    pub(super) fn decay(&self, squared_length: f64) -> f64 {
        if self.gamma == 0.0 { 1.0 } else { (-self.gamma * squared_length).exp() }
    }

    fn build(
        &self,
        index: &NeighborIndex,
        context: &Context,
        value: impl Fn(f64, bool) -> Option<f64>,
    ) -> Result<Graph> {
        self.check_domains()?;
        let n_rows = index.features().n_rows();
        let edges: Vec<Edge> = if let Some(radius) = self.radius {
            let lists = index.within(index.features(), radius, context)?.into_iter().enumerate();
            lists.flat_map(|(a, list)| list.into_iter().map(move |(b, d)| (a, b, d))).collect()
        } else {
            crate::index::allow_lists(n_rows, self.n_neighbors.min(n_rows), context)?;
            let found = index.nearest_others(self.n_neighbors)?;
            let entries = found.rows.indexed_iter().zip(&found.distances);
            entries.map(|(((a, _), &b), &length)| (a, b, length)).collect()
        };
        Ok(Graph::merging(n_rows, &edges, 1, |length, listed| match (listed > 1, self.symmetry) {
            (false, Symmetry::Mutual) => None,
            (is_mutual, _) => value(length, is_mutual),
        }))
    }
}
