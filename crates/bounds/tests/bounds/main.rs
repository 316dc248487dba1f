//! The bounds against independent values and against the laws that they must obey.

mod extremes;
mod properties;
mod registry;
mod vectors;
