//! Programs that are written by hand, and run both here and by ONNX Runtime.

mod formulas;
mod interface;
mod judge;
mod operators;
mod plain;
mod trees;
mod trial;
