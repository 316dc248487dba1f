//! What goes around a learner: preprocessing, pipelines, and the choice among models.

mod pipeline;
mod rademacher;
mod scale;
mod srm;

pub use pipeline::{Pipeline, PipelineModel};
pub use rademacher::{Complexity, Rademacher};
pub use scale::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};
pub use srm::{Srm, SrmCandidate, SrmModel};
