//! Tests of the public API.

mod capacity;
mod metrics;
mod pipelines;
mod scalers;
mod searches;
mod tables;
