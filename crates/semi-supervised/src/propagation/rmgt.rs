//! Robust multi-class graph transduction.

use learnable_core::prelude::*;
use learnable_neighbors::{Graph, NeighborGraph};
use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::{Problem, Spread, propagator};

/// Settings for robust multi-class graph transduction (Liu and Chang, 2009).
///
/// Minimises tr(FᵀLF) with the known labels held fixed, each row summing to 1, and each class's
/// column summing to its prior share of the rows. That keeps one class from flooding the graph.
/// Scores can be negative. It costs the same as [`Harmonic`](crate::Harmonic).
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_semi_supervised::{Graph, Rmgt};
///
/// // Harmonic scores would give both of the last nodes to class 1.
/// let path = Graph::from_edges(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0)])?;
/// let found = Rmgt::new().propagate(&path, &[Some(0), Some(1), None, None], &Context::new())?;
/// assert_eq!(found.labels()[2..], [Some(1), Some(0)]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Rmgt {
    /// Which rows are joined, and how strongly.
    #[setting(flatten)]
    #[serde(flatten)]
    graph: NeighborGraph,
    /// The classes' sizes, in any unit. By default all that have a label are equally large.
    #[setting(into)]
    priors: Option<Vec<f64>>,
}

propagator!(Rmgt, "RMGT");

impl Rmgt {
    fn shares(&self, counts: &Array1<f64>) -> Result<Array1<f64>> {
        let sizes = self.priors.clone().map_or_else(|| counts.mapv(|it| it.min(1.0)), Array1::from);
        let total = sizes.sum();
        if sizes.len() == counts.len() && sizes.iter().all(|&it| it >= 0.0) && total.is_normal() {
            return Ok(sizes / total);
        }
        let expected = format!("{} finite sizes, none negative and not all 0", counts.len());
        Err(Error::setting("priors", sizes, expected))
    }

    /// The multipliers of the column sums move the harmonic scores along L_UU⁻¹ 1.
    fn spread(&self, problem: &Problem, context: &Context) -> Result<Spread> {
        let counts = problem.seeds.sum_axis(Axis(0));
        let wanted = self.shares(&counts)? * problem.graph.n_nodes() as f64;
        let (harmonic, direction) = problem.harmonic(context)?;
        let lacking = wanted - counts - harmonic.sum_axis(Axis(0));
        let scores = harmonic + &(&direction / direction.sum()) * &lacking;
        Ok(Spread::direct(problem.with_free(&scores)))
    }
}
