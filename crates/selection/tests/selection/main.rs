//! Tests of the public API.

mod capacity;
mod columns;
mod halving;
mod metrics;
mod pipelines;
mod scalers;
mod searches;
mod tables;
