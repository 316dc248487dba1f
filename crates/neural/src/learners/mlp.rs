//! The multilayer perceptron.

use learnable_core::Tags;
use learnable_core::prelude::*;

use super::settings::{Training, dense_layers, network_settings, supervised};
use super::training::Body;
use crate::{Activation, Schedule, Shape, Solver};

network_settings! {
    /// Settings for a feed-forward network of dense layers (Rumelhart, Hinton and Williams, 1986),
    /// which classifies or regresses.
    ///
    /// It lowers the cross-entropy or the squared error, plus a penalty on the weights, on
    /// mini-batches. An epoch takes O(rows × weights) time, also for sparse rows, and memory does not
    /// grow with the rows. `f32` rows are trained in `f32`. The defaults are scikit-learn's: up to
    /// 200 epochs, in batches of 200, at a constant learning rate of 0.001.
    ///
    /// ```
    /// # use learnable_core::prelude::*;
    /// let xor = Sample::new(array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], vec![0, 1, 1, 0])?;
    /// let model = learnable_neural::Mlp::new().hidden([32]).learning_rate(0.02).fit(&xor)?;
    /// assert_eq!(model.predict(xor.features())?, [0, 1, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[settings(sklearn = ["MLPClassifier", "MLPRegressor"])]
    pub struct Mlp {
        /// The units in each hidden layer.
        #[setting(default = vec![100], domain = AtLeast(1), search = 16..=256, into)]
        #[setting(sklearn = "hidden_layer_sizes")]
        hidden: Vec<usize>,
        /// The function of the hidden units.
        #[setting(default = Activation::Relu)]
        activation: Activation,
    }
    epochs = 200, batch_size = 200, learning_rate = 1e-3, schedule = Constant
}

impl Estimator for Mlp {
    fn tags(&self) -> Tags {
        Tags::new().probabilities().sparse().narrow()
    }
}

supervised!(Mlp);

impl Mlp {
    fn body(&self, n_features: usize) -> Result<Body> {
        Ok((Shape::flat(n_features), dense_layers(&self.hidden, self.activation)))
    }
}
