//! Tests of the public API.

mod scalers;
