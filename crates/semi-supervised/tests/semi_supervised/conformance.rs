use learnable_core::conformance::{Battery, Failures};
use learnable_core::prelude::*;
use learnable_neighbors::Knn;
use learnable_semi_supervised::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Hides the label of about every other row, by a rule that treats copies of a row alike.
#[derive(Serialize, Deserialize)]
struct FewLabels<L>(L);

impl<L: Learner<Option<usize>>> Learner<usize> for FewLabels<L> {
    type Model = L::Model;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<L::Model> {
        let rows = sample.features().cells();
        let is_known = |row: &usize| (rows.row(*row).squared_norm() * 100.0).fract() < 0.5;
        let known: Vec<_> = (0..sample.n_rows()).filter(is_known).collect();
        self.0.fit_with(&sample.partly_labelled(&known)?, context)
    }

    fn uses_weights(&self) -> bool {
        self.0.uses_weights()
    }
}

fn check<L>(learner: L) -> Result<(), Failures>
where
    L: Learner<Option<usize>> + Serialize + DeserializeOwned,
    L::Model: Probabilities + Serialize + DeserializeOwned,
{
    Battery::classifier(FewLabels(learner)).with_probabilities().with_serde().run()
}

#[test]
fn propagation() -> Result<(), Failures> {
    check(Harmonic::new().n_neighbors(35))?;
    check(Harmonic::new().solver(Solver::Iterative))?;
    check(Lgc::new().graph(NeighborGraph::new().radius(3.0).gamma(1.0)))?;
    check(Rmgt::new())
}

#[test]
fn co_training() -> Result<(), Failures> {
    check(CoTraining::new((Knn::new(), 0..2), (Knn::new(), 2..5)).max_iter(3))
}

#[test]
fn nb_em() -> Result<(), Failures> {
    check(NbEm::new().unlabelled_weight(0.5))
}
