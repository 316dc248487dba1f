//! Values on the nodes of a neighbour graph, extended to new rows.

use learnable_core::prelude::*;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::NeighborGraph;
use crate::NeighborIndex;

/// A function that is known at some rows. Elsewhere it is the mean over the rows that the graph
/// would join, by their weights, which makes it harmonic there (Delalleau, Bengio and Le Roux, 2005).
///
/// A copy of a known row gets that row's values.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Interpolant(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    graph: NeighborGraph,
    index: NeighborIndex,
    #[serde(with = "learnable_core::packed")]
    values: Array2<f64>,
}

impl TryFrom<Parts> for Interpolant {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let is_sound = !parts.values.is_empty()
            && parts.values.nrows() == parts.index.features().n_rows()
            && parts.values.iter().all(|value| value.is_finite());
        let fault = || Error::data("there must be finite values for each of one or more rows");
        is_sound.then_some(Self(parts)).ok_or_else(fault)
    }
}

impl Interpolant {
    /// The function with a row of `values` at each indexed row.
    ///
    /// # Errors
    /// If the numbers of rows differ, or there is no value, or one is not finite.
    pub fn new(graph: NeighborGraph, index: NeighborIndex, values: Array2<f64>) -> Result<Self> {
        Parts { graph, index, values }.try_into()
    }

    /// The values at the known rows.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.0.values.view()
    }

    /// The values at any rows.
    ///
    /// # Errors
    /// As [`NeighborGraph::attach`].
    pub fn at(&self, rows: &Features) -> Result<Array2<f64>> {
        let Parts { graph, index, values } = &self.0;
        let mut means = Array2::<f64>::zeros((rows.n_rows(), values.ncols()));
        graph.attach(index, rows, |first, lists| {
            for (query, list) in (first..).zip(lists) {
                let mut mean = means.row_mut(query);
                let nearest = list[0].1;
                let mut total = 0.0;
                for &(row, distance) in if nearest == 0.0 { &list[..1] } else { list } {
                    // Relative to the nearest row's weight, they cannot all underflow.
                    let weight = graph.decay((distance - nearest) * (distance + nearest));
                    mean.scaled_add(weight, &values.row(row));
                    total += weight;
                }
                mean /= total;
            }
            Ok(())
        })?;
        Ok(means)
    }
}
