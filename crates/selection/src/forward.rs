//! For types that hold a model and add only what is known about it.

/// Lets `$wrapper<M>` predict whatever its field `model` can.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_to_model {
    ($wrapper:ident) => {
        impl<M: Classifier> Classifier for $wrapper<M> {
            fn n_classes(&self) -> usize {
                self.model.n_classes()
            }

            fn predict(&self, features: &Features) -> Result<Vec<usize>> {
                self.model.predict(features)
            }
        }

        impl<M: Scores> Scores for $wrapper<M> {
            fn scores(&self, features: &Features) -> Result<Array2<f64>> {
                self.model.scores(features)
            }
        }

        impl<M: Probabilities> Probabilities for $wrapper<M> {
            fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
                self.model.probabilities(features)
            }
        }

        impl<M: Regressor> Regressor for $wrapper<M> {
            fn predict(&self, features: &Features) -> Result<Vec<f64>> {
                self.model.predict(features)
            }
        }
    };
}
