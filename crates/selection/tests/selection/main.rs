//! Tests of the public API.

mod capacity;
mod pipelines;
mod scalers;
