//! What goes around a learner: preprocessing, pipelines, and the choice among models.
//!
//! A [`Pipeline`] and a [`Search`] are learners themselves, so whatever holds rows out from them
//! holds those rows out from the preprocessing and the tuning too.

mod cross_validation;
mod forward;
mod impute;
pub mod loss;
pub mod metrics;
mod one_hot;
mod pipeline;
mod rademacher;
mod scale;
mod search;
mod srm;

pub use cross_validation::{CrossValidation, CurvePoint, FoldLosses};
pub use impute::{Imputation, Imputer, Strategy};
pub use one_hot::{OneHotEncoder, OneHotEncoding};
pub use pipeline::{Pipeline, PipelineModel};
pub use rademacher::{Complexity, Rademacher};
pub use scale::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};
pub use search::{Candidates, Search, Tuned};
pub use srm::{Srm, SrmCandidate, SrmModel};
