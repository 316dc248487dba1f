//! Networks as ordinary learners, which can be tuned, bagged and certified.

mod autoencoder;
mod constant;
mod convnet;
mod descent;
mod mlp;
mod models;
mod rnn;
mod settings;
mod task;
mod training;

pub use autoencoder::{Autoencoder, AutoencoderModel};
pub use convnet::{ConvNet, Design};
pub use mlp::Mlp;
pub use models::{NetworkClassifier, NetworkRegressor, TrainedNetwork};
pub use rnn::Rnn;
pub use settings::Schedule;
