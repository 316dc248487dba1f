//! The convolutional network.

use learnable_core::prelude::*;
use learnable_core::setting::{Kind, SettingType, Value};
use learnable_core::{Rescaling, Tags};
use serde::{Deserialize, Serialize};

use super::settings::{Training, dense_layers, network_settings, supervised};
use super::training::Body;
use crate::{Activation, Convolution, Layer, Pooling, Schedule, Shape, Solver};

/// The hidden layers of a [`ConvNet`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Design {
    /// For each of the `filters`, a convolution that keeps the image's size and a maximum pooling
    /// that halves it; then the `hidden` dense layers.
    Pooled,
    /// [`Layer::lecun_1989`].
    #[serde(rename = "lecun-1989")]
    Lecun1989,
    /// Any layers of your own. The linear output units are added.
    Layers(Vec<Layer>),
}

/// Its serde form: a word, or `{"layers": […]}`.
impl SettingType for Design {
    fn kind() -> Kind {
        Kind::one_of([Kind::Word("pooled"), Kind::Word("lecun-1989"), Kind::Json("layers")])
    }

    fn to_value(&self) -> Value {
        serde_json::to_string(self).unwrap_or_default().trim_matches('"').into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let text = value.to_string();
        serde_json::from_str(&text).or_else(|_| serde_json::from_value(text.into())).ok()
    }
}

network_settings! {
    /// Settings for a convolutional network (LeCun et al., 1989), which classifies or regresses on
    /// rows that are images.
    ///
    /// It is trained as an [`Mlp`](crate::Mlp) is, and an epoch takes O(rows × connections) time. By
    /// default it runs 10 epochs in batches of 64, while the learning rate falls from 0.003 to 0. A
    /// few thousand rows or fewer gain from more epochs.
    ///
    /// ```
    /// # use learnable_core::prelude::*;
    /// let digits = learnable_data::bundled::digits().sample();
    /// let model = learnable_neural::ConvNet::new().shape([8, 8]).filters([8]).epochs(5).fit(&digits)?;
    /// let predicted = model.predict(digits.features())?;
    /// assert!(learnable_core::metrics::error_rate(digits.targets(), &predicted)? < 0.1);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct ConvNet {
        /// The images' height, width and perhaps channels. By default they are squares of one channel
        /// or else of three; rows that are neither are signals of one line.
        ///
        /// They are laid out as a [`Shape`] says.
        #[setting(into)]
        shape: Vec<usize>,
        /// The hidden layers. The next four settings describe the design `pooled`.
        #[setting(default = Design::Pooled)]
        design: Design,
        /// The filters in each convolution.
        #[setting(default = vec![16, 32], domain = AtLeast(1), into)]
        filters: Vec<usize>,
        /// The side of a filter, an odd number.
        #[setting(default = 3)]
        kernel_size: usize,
        /// The units in each dense layer.
        #[setting(default = vec![128], domain = AtLeast(1), into)]
        hidden: Vec<usize>,
        /// The function of the hidden units.
        #[setting(default = Activation::Relu)]
        activation: Activation,
    }
    epochs = 10, batch_size = 64, learning_rate = 3e-3, schedule = Linear
}

impl Estimator for ConvNet {
    fn tags(&self) -> Tags {
        // Standardising would magnify the pixels that are seldom lit.
        Tags::new().probabilities().rescaled(Rescaling::Range)
    }
}

supervised!(ConvNet);

impl ConvNet {
    fn body(&self, n_features: usize) -> Result<Body> {
        let input = Shape::of_image(&self.shape, n_features)?;
        let layers = match &self.design {
            Design::Pooled => self.pooled([input.height, input.width])?,
            Design::Lecun1989 => Layer::lecun_1989(),
            Design::Layers(layers) => layers.clone(),
        };
        Ok((input, layers))
    }

    fn pooled(&self, mut sides: [usize; 2]) -> Result<Vec<Layer>> {
        if self.kernel_size.is_multiple_of(2) {
            return Err(Error::setting("kernel_size", self.kernel_size, "an odd number"));
        }
        let mut layers = Vec::new();
        for &filters in &self.filters {
            // A filter that reached past both edges would only ever see padding there.
            let size = sides.map(|side| self.kernel_size.min(2 * side - 1));
            layers.push(
                Convolution::new(filters, size, self.activation)
                    .padding(size.map(|size| size / 2))
                    .into(),
            );
            // Halving an odd side drops its last line, which is too much of a short one.
            let pool = sides.map(|side| if side > 5 || side == 4 { 2 } else { 1 });
            layers.extend((pool != [1, 1]).then(|| Pooling::max(pool).into()));
            sides = [sides[0] / pool[0], sides[1] / pool[1]];
        }
        layers.extend(dense_layers(&self.hidden, self.activation));
        Ok(layers)
    }
}
