//! The list of built-in ways to learn from partly labelled rows. Names are stored in model files,
//! so they never change.

use learnable_core::prelude::*;
use learnable_semi_supervised::{Harmonic, Lgc, NbEm, NbEmModel, PropagationModel, Rmgt};

use crate::define::{by_name, fitted_models};
use crate::fitted::{Fitted, Summary};

macro_rules! propagators {
    ($(#[doc = $about:literal] $name:literal => $settings:ident, $model:ty, scale: $scale:literal;)*) => {
        by_name! {
            /// The settings of any built-in learner from partly labelled rows.
            AnyPropagator, "propagation method" { $($about $name $settings;)* }
        }

        fitted_models! {
            /// A fitted [`AnyPropagator`].
            AnyPropagation: Propagates { $($about $name $settings $model;)* }
        }

        impl AnyPropagator {
            /// Whether the result depends on the features' units, so that columns in different
            /// units are best standardised first.
            pub fn needs_scaling(&self) -> bool {
                let is_raw = crate::settings::take_raw_features(&self.settings());
                match self {
                    $(Self::$settings(_) => !is_raw & $scale,)*
                }
            }
        }

        impl Learner<Option<usize>> for AnyPropagator {
            type Model = AnyPropagation;

            fn fit_with(&self, sample: &Sample<Option<usize>>, context: &Context) -> Result<AnyPropagation> {
                match self {
                    $(Self::$settings(it) => it.fit_with(sample, context).map(AnyPropagation::$settings),)*
                }
            }

            fn uses_weights(&self) -> bool {
                match self {
                    $(Self::$settings(it) => it.uses_weights(),)*
                }
            }
        }
    };
}

propagators! {
    /// Gives each unlabelled row the mean of its neighbours
    "harmonic" => Harmonic, PropagationModel, scale: true;
    /// Local and global consistency, in which labels fade with distance
    "lgc" => Lgc, PropagationModel, scale: true;
    /// Harmonic labels that keep the classes' sizes
    "rmgt" => Rmgt, PropagationModel, scale: true;
    /// Naive Bayes that fills in the labels by EM, for counts such as of words
    "nb-em" => NbEm, NbEmModel, scale: true;
}

trait Propagates: Probabilities + Fitted {
    fn of_training_rows(&self, features: &Features) -> Result<Vec<Option<usize>>>;
}

impl AnyPropagation {
    /// The classes of the rows that it was fitted on, which must be `features`. A row that no label
    /// reaches has none.
    pub fn of_training_rows(&self, features: &Features) -> Result<Vec<Option<usize>>> {
        self.inner().of_training_rows(features)
    }

    /// How the fit ended, and the figures that describe the model.
    pub fn summary(&self) -> Summary {
        self.inner().summary()
    }
}

impl Classifier for AnyPropagation {
    fn n_classes(&self) -> usize {
        self.inner().n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.inner().predict(features)
    }
}

impl Probabilities for AnyPropagation {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.inner().probabilities(features)
    }
}

impl Propagates for PropagationModel {
    fn of_training_rows(&self, _: &Features) -> Result<Vec<Option<usize>>> {
        Ok(self.transduction().labels())
    }
}

impl Fitted for PropagationModel {
    fn summary(&self) -> Summary {
        let (found, unreached) = (self.transduction(), self.transduction().unreached().len());
        let mut summary = Summary::iterative(found.converged(), found.iterations());
        summary.warning = (unreached > 0).then(|| {
            format!(
                "no label reaches {unreached} of the rows through the neighbour graph, so they \
                 stay unlabelled; label one in each such component, or raise `n_neighbors`"
            )
        });
        summary.keeping(found.scores().nrows() - unreached).count("unreached", unreached)
    }
}

impl Propagates for NbEmModel {
    fn of_training_rows(&self, features: &Features) -> Result<Vec<Option<usize>>> {
        Ok(self.predict(features)?.into_iter().map(Some).collect())
    }
}

impl Fitted for NbEmModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }
}
