//! What goes around a learner: preprocessing, pipelines, and the choice among models.

mod pipeline;
mod scale;

pub use pipeline::{Pipeline, PipelineModel};
pub use scale::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};
