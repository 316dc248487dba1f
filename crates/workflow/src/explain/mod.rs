//! Why a model says what it does, in terms of its input columns.

mod dependence;
mod drafts;
mod explainer;
mod importances;
mod linear;
mod outputs;
mod sampled;

pub use dependence::{Dependence, Tried};
pub use explainer::{Against, Explainer, Explanation, ShareMethod};
pub use importances::{Importances, Measure};
