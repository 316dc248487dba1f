//! The autoencoder.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Table};
use learnable_core::{Splitter, Summary};
use serde::{Deserialize, Serialize};

use super::settings::{Training, dense_layers, network_settings};
use super::task::{Goals, Task};
use crate::stored::checked_on_loading;
use crate::{Activation, Layer, Schedule, Shape, Solver, TrainedNetwork};

network_settings! {
    /// Settings for a network that learns to repeat its input through a narrow layer, whose outputs
    /// are then a code for the rows (Rumelhart, Hinton and Williams, 1986).
    ///
    /// It lowers the squared error of the reconstruction, with the cost and the defaults of an
    /// [`Mlp`](crate::Mlp). Without hidden layers it finds the subspace of the principal components.
    ///
    /// ```
    /// # use learnable_core::prelude::*;
    /// let line = Features::new(array![[0.0, 1.0], [1.0, 2.0], [2.0, 3.0]])?;
    /// let linear = learnable_neural::Autoencoder::new().n_components(1).hidden([]);
    /// let model = linear.learning_rate(0.05).epochs(1000).tol(0.0).fit(&line)?;
    /// assert_eq!(model.transform(&line)?.n_features(), 1);
    /// assert!((model.reconstruct(&line)?[(2, 1)] - 3.0).abs() < 0.02);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Autoencoder {
        /// The linear units of the code.
        #[setting(default = 2, domain = AtLeast(1))]
        n_components: usize,
        /// The units in each layer before the code, which those after it mirror.
        #[setting(default = vec![100], domain = AtLeast(1), into)]
        hidden: Vec<usize>,
        /// The function of the hidden units.
        #[setting(default = Activation::Relu)]
        activation: Activation,
    }
    epochs = 200, batch_size = 200, learning_rate = 1e-3, schedule = Constant
}

impl Estimator for Autoencoder {}

impl Unsupervised for Autoencoder {
    type Model = AutoencoderModel;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<AutoencoderModel> {
        context.install(|| {
            let code = Layer::dense(self.n_components, Activation::Identity);
            let encoder = dense_layers(&self.hidden, self.activation);
            let layers =
                encoder.iter().chain([&code]).chain(encoder.iter().rev()).cloned().collect();
            let (sample, training) = (sample.without_weightless()?, self.training()?);
            let task = Task::new(&sample, Goals::Inputs, Splitter::new, &training, context)?;
            training
                .run((Shape::flat(sample.n_features()), layers), &task, context)
                .map(AutoencoderModel)
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// A fitted [`Autoencoder`]. It transforms rows into their codes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "TrainedNetwork")]
pub struct AutoencoderModel(TrainedNetwork);

checked_on_loading!(AutoencoderModel, TrainedNetwork, |it| {
    it.network.layers().len().is_multiple_of(2)
        && it.network.input() == it.network.output()
        && it.scale > 0.0
});

impl AutoencoderModel {
    /// The network and its record. The first half of its layers ends in the code.
    pub fn trained(&self) -> &TrainedNetwork {
        &self.0
    }

    /// What the network makes of each row, in the features' own units.
    ///
    /// # Errors
    /// If the rows have another width than in training.
    pub fn reconstruct(&self, features: &Features) -> Result<Array2<f64>> {
        Ok(self.0.outputs(features)? / self.0.scale)
    }
}

impl Transform for AutoencoderModel {
    fn transform(&self, features: &Features) -> Result<Features> {
        Features::new(self.0.activity(self.0.network.layers().len() / 2 - 1, features)?)
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        self.0.lower(self.0.network.layers().len() / 2, builder, rows).map(Table::of)
    }
}

impl Fitted for AutoencoderModel {
    fn summary(&self) -> Summary {
        self.trained().summary()
    }
}
