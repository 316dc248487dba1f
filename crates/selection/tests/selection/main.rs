//! Tests of the public API.

mod pipelines;
mod scalers;
