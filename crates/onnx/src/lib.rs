//! Writes a [`Program`], the running form of a model, as an ONNX file.
//!
//! It serves learnable's own crates, and may change in any release.
//!
//! ```
//! use learnable_core::program::{Binary, Builder};
//! use learnable_onnx::{Form, Output, write};
//!
//! let (mut builder, table) = Builder::of_array(2);
//! let row = builder.numbers(&table)?;
//! let value = builder.with(Binary::Multiply, row, [2.0, -2.0]);
//! let outputs = [Output { name: "doubled", value, form: Form::Numbers }];
//! let file: Vec<u8> = write(&builder.finish(), None, "doubler", &outputs, &[])?;
//! # Ok::<(), learnable_core::Error>(())
//! ```
//!
//! # Inputs
//!
//! A program of arrays has the one input `x`, of doubles. A program of tables has an input of shape
//! \[N, 1\] for each column, under its name: doubles with NaN for a gap, or strings with `""` for a
//! gap. A name that is empty, or is that of an output, gets underscores at its end until it is free.
//!
//! A level is found by its own spelling. In a column of up to 10,000 levels, it is also found in lower
//! case, in upper case, capitalised, trimmed, and as `1` or `1.0`. Any other spelling is a new level.
//! A level whose name is `""` is a gap.
//!
//! A graph cannot refuse a row. Where a model takes no gaps, a gap makes its scores NaN, and the
//! largest of those is no class.
//!
//! # Numbers
//!
//! All arithmetic is in double precision. Sums over trees are the program's to the last bit, so tied
//! votes fall the same way. Matrix products and functions such as eˣ may differ by rounding.
//!
//! The file has opset 16, and opset 3 of `ai.onnx.ml`. ONNX Runtime runs it from version 1.19 on.

mod affine;
mod blocks;
mod coupling;
mod functions;
mod graph;
mod inputs;
mod kernel;
mod operators;
mod outputs;
mod proto;
mod sets;
mod tensor;
mod trees;

use std::collections::HashSet;

use learnable_core::program::{Program, Value};
pub use learnable_core::{self, prelude};
use learnable_core::{Error, Result, Schema, quoted};
use prost::Message;

use graph::Graph;
use inputs::Inputs;
use operators::Values;

/// Protocol buffers measure a message in a signed 32-bit number.
const MOST_BYTES: usize = i32::MAX as usize;

/// One output of the graph.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    /// Its name in the file.
    pub name: &'a str,
    /// What the program makes it from.
    pub value: Value,
    /// Its type and shape.
    pub form: Form<'a>,
}

/// How the cells of N rows become a tensor.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    /// One cell, as doubles of shape \[N\].
    Number,
    /// Doubles of shape \[N, width\].
    Numbers,
    /// One cell, as 64-bit integers of shape \[N\]. NaN gives −1.
    Place,
    /// One cell with the place of one of these names, as strings of shape \[N\]. NaN gives `""`.
    Name(&'a [String]),
    /// Whether each cell is other than 0, as booleans of shape \[N, width\].
    Flags,
}

/// The bytes of an ONNX model called `name`, which makes `outputs` as `program` does.
///
/// `training` has the program's columns with their levels, which are all found as they are spelt there.
/// The same arguments give the same bytes.
///
/// # Errors
/// If the file would pass 2 GB, there is no column or no output, an output does not suit its form, or
/// the name of an output or a key of `metadata` is empty or repeats.
pub fn write(
    program: &Program,
    training: Option<&Schema>,
    name: &str,
    outputs: &[Output<'_>],
    metadata: &[(&str, String)],
) -> Result<Vec<u8>> {
    if program.n_columns() == 0 || outputs.is_empty() {
        return Err(Error::unsupported("an ONNX model needs at least one column and one output"));
    }
    let output_names = Vec::from_iter(outputs.iter().map(|output| output.name));
    require_distinct("output", output_names.iter().copied())?;
    require_distinct("metadata key", metadata.iter().map(|entry| entry.0))?;

    let input_names = inputs::names(program, &output_names);
    let graph = Graph::new(input_names.iter().map(String::as_str).chain(output_names));
    let route = program.route(&Vec::from_iter(outputs.iter().map(|output| output.value)));
    let values = Values::of(program, &route, Inputs::new(&graph, program, training, &input_names))?;
    for output in outputs {
        outputs::declare(output, values.rows(output.value))?;
    }

    let model = proto::Model::new(graph.finish(name), metadata);
    match model.encoded_len() {
        ..=MOST_BYTES => Ok(model.encode_to_vec()),
        bytes => Err(Error::unsupported(format!(
            "the model would take {} MB as an ONNX file, which holds at most 2 GB; fit a smaller one",
            bytes.div_ceil(1 << 20)
        ))),
    }
}

fn require_distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::from([""]);
    match names.find(|name| !seen.insert(name)) {
        Some(name) => Err(Error::data(format!("the {what} {} is empty or repeats", quoted(name)))),
        None => Ok(()),
    }
}
