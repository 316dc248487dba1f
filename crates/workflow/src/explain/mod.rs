//! Why a model says what it does, in terms of its input columns.

mod dependence;
mod drafts;
mod importances;
mod outputs;

pub use dependence::{Dependence, Tried};
pub use importances::{Importances, Measure};
