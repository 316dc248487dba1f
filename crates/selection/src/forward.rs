//! For types that hold a model and add only what is known about it.

/// Lets `$wrapper<M>`, or `$wrapper<M, $other>`, predict whatever its field `model` can.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_to_model {
    ($wrapper:ident $(, $other:ident)?) => {
        impl<M: Classifier $(, $other: Send + Sync)?> Classifier for $wrapper<M $(, $other)?> {
            fn n_classes(&self) -> usize {
                self.model.n_classes()
            }

            fn predict(&self, features: &Features) -> Result<Vec<usize>> {
                self.model.predict(features)
            }
        }

        impl<M: Scores $(, $other: Send + Sync)?> Scores for $wrapper<M $(, $other)?> {
            fn scores(&self, features: &Features) -> Result<Array2<f64>> {
                self.model.scores(features)
            }
        }

        impl<M: Probabilities $(, $other: Send + Sync)?> Probabilities for $wrapper<M $(, $other)?> {
            fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
                self.model.probabilities(features)
            }
        }

        impl<M: Regressor $(, $other: Send + Sync)?> Regressor for $wrapper<M $(, $other)?> {
            fn predict(&self, features: &Features) -> Result<Vec<f64>> {
                self.model.predict(features)
            }
        }
    };
}
