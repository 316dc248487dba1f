//! Harmonic functions on a graph.

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_linalg::sparse_product;
use learnable_neighbors::{Graph, NeighborGraph};
use serde::{Deserialize, Serialize};

use super::{Problem, Spread, propagator};

/// How the harmonic function is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Solver {
    /// By solving L_UU F = W_UL Y, one sparse system.
    #[default]
    Direct,
    /// By giving each unlabelled row its neighbours' mean, again and again (Zhu and Ghahramani,
    /// 2002). That takes about as many steps as a random walk needs to meet a label.
    Iterative,
}

/// Settings for harmonic label propagation (Zhu, Ghahramani and Lafferty, 2003).
///
/// Minimises Σ wᵢⱼ‖Fᵢ − Fⱼ‖² with the known labels held fixed. A row's score for a class is the
/// chance that a random walk from it meets that class's labels first. It takes a search and a
/// sparse solve. Row weights are refused.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_semi_supervised::{Graph, Harmonic};
///
/// let path = Graph::from_edges(3, [(0, 1, 3.0), (1, 2, 1.0)])?;
/// let found = Harmonic::new().propagate(&path, &[Some(0), None, Some(1)], &Context::new())?;
/// assert_eq!(found.scores().row(1), array![0.75, 0.25]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["LabelPropagation"])]
pub struct Harmonic {
    /// Which rows are joined, and how strongly.
    #[setting(flatten)]
    #[serde(flatten)]
    graph: NeighborGraph,
    /// How the function is found.
    #[setting(default = Solver::Direct, ours)]
    solver: Solver,
    /// The most steps of the iterative solver.
    #[setting(default = 10_000, domain = AtLeast(1))]
    max_iter: usize,
    /// The iterative solver stops once no score moves by more than this.
    #[setting(default = 1e-9, domain = NonNegative)]
    tol: f64,
}

propagator!(Harmonic, "harmonic propagation");

impl Harmonic {
    fn spread(&self, problem: &Problem, context: &Context) -> Result<Spread> {
        self.check_domains()?;
        if self.solver == Solver::Direct {
            return Ok(Spread::direct(problem.with_free(&problem.harmonic(context)?.0)));
        }
        let degrees = problem.graph.degrees();
        let mut found = Spread { converged: false, ..Spread::direct(problem.seeds.clone()) };
        while !found.converged && found.iterations < self.max_iter {
            let sums = sparse_product(problem.graph.matrix(), found.scores.view())?;
            found.converged = true;
            for &node in &problem.free {
                found.scores.row_mut(node).zip_mut_with(&sums.row(node), |score, sum| {
                    let mean = sum / degrees[node];
                    found.converged &= (mean - *score).abs() <= self.tol;
                    *score = mean;
                });
            }
            found.iterations += 1;
            context.report("steps", found.iterations, Some(self.max_iter))?;
        }
        Ok(found)
    }
}
