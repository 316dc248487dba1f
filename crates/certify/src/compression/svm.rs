//! The exact SVM is unchanged without its rows of margin above 1.
//!
//! Without a bias the objective is 1-strongly convex, so a duality gap G puts w within √(2G) of the
//! exact solution, and no score is off by more on rows of length 1. While that is below 1, a row
//! that this model gets wrong would have changed the exact one.

use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_kernel::{Multiclass, Svm};

use super::Compress;
use crate::plain;

const TOLERANCE: f64 = 1e-8;

/// Covers the rounding in a gap that comes out as 0, and in the scores.
const ROUNDING: f64 = 1e-4;

impl Compress for Svm {
    const IS_ORDER_FREE: bool = true;

    fn compress(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Self::Model, Vec<usize>)> {
        let uniform = self.clone().class_weight(ClassWeight::Uniform);
        plain::require(self, &uniform, "class_weight", "`uniform`")?;
        let model = plain::svm(self)?.tol(TOLERANCE).fit_with(sample, context)?;

        let classes = model.classes();
        let is_pairwise = classes.len() <= 2 || *self == self.clone().multiclass(Multiclass::Ovo);
        let contests: Vec<(Option<usize>, usize)> = match is_pairwise {
            true => (0..classes.len())
                .flat_map(|at| {
                    classes[at + 1..].iter().map(move |&later| (Some(classes[at]), later))
                })
                .collect(),
            false => classes.iter().map(|&class| (None, class)).collect(),
        };
        let values = model.decision_values(sample.features())?;
        let mut rows = Vec::new();
        for ((machine, values), (negative, positive)) in
            model.machines().iter().zip(values.columns()).zip(contests)
        {
            let inexactness = (2.0 * machine.duality_gap()).sqrt() + ROUNDING;
            if inexactness >= 1.0 {
                return Err(Error::numerical(
                    "the solver stopped too far from the optimum to count support vectors; raise \
                     `max_iter`, or use hold-out",
                ));
            }
            let is_chosen = |&row: &usize| match sample.targets()[row] {
                class if class == positive => values[row] <= 1.0 + inexactness,
                class => {
                    negative.is_none_or(|own| own == class) && -values[row] <= 1.0 + inexactness
                }
            };
            rows.extend((0..sample.n_rows()).filter(is_chosen));
        }
        Ok((model, rows))
    }
}
