//! The recurrent network.

use learnable_core::prelude::*;

use super::settings::{Training, network_settings, supervised};
use super::training::Body;
use crate::{Cell, Recurrent, Schedule, Shape, Solver};

network_settings! {
    /// Settings for a recurrent network, which classifies or regresses on rows that are sequences of
    /// one length.
    ///
    /// It reads a row step by step and answers after the last. It is trained as an
    /// [`Mlp`](crate::Mlp) is, by backpropagation through time, and an epoch takes
    /// O(rows × steps × weights) time. By default it runs 30 epochs in batches of 64, while the
    /// learning rate falls from 0.01 to 0. For a target at every step, or sequences of many lengths,
    /// give a [`Recurrent`] layer to a [`Trainer`](crate::Trainer).
    ///
    /// ```
    /// # use learnable_core::prelude::*;
    /// // Which pulse came first?
    /// let pulses = array![[1., -1., 0., 0.], [0., 1., 0., -1.], [-1., 0., 1., 0.], [0., 0., -1., 1.]];
    /// let sample = Sample::new(pulses, vec![0, 0, 1, 1])?;
    /// let model = learnable_neural::Rnn::new().epochs(200).fit(&sample)?;
    /// assert_eq!(model.predict(sample.features())?, [0, 0, 1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Rnn {
        /// How many consecutive features make one step.
        #[setting(default = 1, domain = AtLeast(1))]
        step_width: usize,
        /// The kind of unit. `lstm` has a forget gate, and plain units use tanh.
        #[setting(default = Cell::Lstm)]
        cell: Cell,
        /// The units in each recurrent layer.
        #[setting(default = vec![32], domain = AtLeast(1), into, search = 8..=128)]
        hidden: Vec<usize>,
        /// Whether the gradient is [`truncated`](Recurrent::truncated), or exact.
        truncated: bool,
    }
    epochs = 30, batch_size = 64, learning_rate = 1e-2, schedule = Linear
}

impl Estimator for Rnn {
    fn tags(&self) -> learnable_core::Tags {
        learnable_core::Tags::new().probabilities()
    }
}

supervised!(Rnn);

impl Rnn {
    fn body(&self, n_features: usize) -> Result<Body> {
        if !n_features.is_multiple_of(self.step_width) {
            let expected = format!("a divisor of the {n_features} features");
            return Err(Error::setting("step_width", self.step_width, expected));
        }
        let layers = self.hidden.iter().enumerate().map(|(at, &units)| {
            Recurrent::new(self.cell, units)
                .every_step(at + 1 < self.hidden.len())
                .truncated(self.truncated)
                .into()
        });
        Ok((Shape::sequence(n_features / self.step_width, self.step_width), layers.collect()))
    }
}
