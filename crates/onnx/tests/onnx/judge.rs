//! Has ONNX's checker and ONNX Runtime judge some models, in one Python process.
//!
//! Other crates include this file by its path. It needs `serde_json` and `tempfile`.

#![allow(dead_code, reason = "each crate that includes it uses a part")]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

const SCRIPT: &str = include_str!("../judge.py");

/// A model, and the rows to run it on.
pub(crate) struct Case {
    /// For messages.
    pub(crate) name: String,
    pub(crate) model: Vec<u8>,
    pub(crate) inputs: Vec<(String, Tensor)>,
}

/// What ONNX Runtime makes of a [`Case`].
#[derive(Debug)]
pub(crate) struct Verdict {
    /// The names of the model's inputs, in order.
    pub(crate) inputs: Vec<String>,
    pub(crate) outputs: BTreeMap<String, Tensor>,
    pub(crate) metadata: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tensor {
    pub(crate) shape: Vec<usize>,
    pub(crate) cells: Cells,
}

/// Row by row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cells {
    Numbers(Vec<f64>),
    Places(Vec<i64>),
    Texts(Vec<String>),
    Flags(Vec<bool>),
}

impl Tensor {
    /// An input of doubles with `width` columns.
    pub(crate) fn of_numbers(width: usize, cells: impl IntoIterator<Item = f64>) -> Self {
        let cells = Vec::from_iter(cells);
        Self { shape: vec![cells.len() / width, width], cells: Cells::Numbers(cells) }
    }

    /// An input of strings with one column.
    pub(crate) fn of_texts(cells: impl IntoIterator<Item: Into<String>>) -> Self {
        let cells = Vec::from_iter(cells.into_iter().map(Into::into));
        Self { shape: vec![cells.len(), 1], cells: Cells::Texts(cells) }
    }

    #[track_caller]
    pub(crate) fn numbers(&self) -> &[f64] {
        let Cells::Numbers(cells) = &self.cells else { panic!("these are no doubles") };
        cells
    }

    #[track_caller]
    pub(crate) fn texts(&self) -> &[String] {
        let Cells::Texts(cells) = &self.cells else { panic!("these are no strings") };
        cells
    }

    fn to_json(&self) -> Value {
        let (kind, cells) = match &self.cells {
            Cells::Numbers(cells) => {
                ("float64", cells.iter().map(|it| format!("{it:?}")).collect())
            }
            Cells::Places(cells) => ("int64", json!(cells)),
            Cells::Texts(cells) => ("object", json!(cells)),
            Cells::Flags(cells) => ("bool", json!(cells)),
        };
        json!({ "type": kind, "shape": self.shape, "cells": cells })
    }

    fn from_json(tensor: &Value) -> Self {
        let cells = tensor["cells"].as_array().unwrap().iter();
        let text = |cell: &Value| cell.as_str().unwrap().to_owned();
        let cells = match tensor["type"].as_str().unwrap() {
            "float64" => Cells::Numbers(cells.map(|it| text(it).parse().unwrap()).collect()),
            "int64" => Cells::Places(cells.map(|it| it.as_i64().unwrap()).collect()),
            "object" => Cells::Texts(cells.map(text).collect()),
            "bool" => Cells::Flags(cells.map(|it| it.as_bool().unwrap()).collect()),
            other => panic!("an output has the type {other}"),
        };
        Self { shape: serde_json::from_value(tensor["shape"].clone()).unwrap(), cells }
    }
}

/// `LEARNABLE_PYTHON`, or else `python3` if that has the packages.
fn python() -> Option<OsString> {
    std::env::var_os("LEARNABLE_PYTHON").or_else(|| {
        let probe = Command::new("python3").args(["-c", "import onnx, onnxruntime"]).output();
        probe.is_ok_and(|it| it.status.success()).then(|| "python3".into())
    })
}

/// A verdict for each of `cases`, or `None` if there is no Python to give one.
///
/// # Panics
/// If a model fails the checker, does not run, or gives other answers for no rows or the first alone.
pub(crate) fn judge(cases: &[Case]) -> Option<Vec<Verdict>> {
    let Some(python) = python() else {
        // The harness would hide what `eprintln!` says in a test that passes.
        let reason =
            b"SKIPPED: python3 lacks onnx or onnxruntime, and LEARNABLE_PYTHON is not set\n";
        _ = std::io::stderr().write_all(reason);
        return None;
    };
    let folder = tempfile::tempdir().unwrap();
    let file = |place: usize, extension: &str| folder.path().join(format!("{place}.{extension}"));
    for (place, case) in cases.iter().enumerate() {
        let inputs = Value::from_iter(case.inputs.iter().map(|(name, it)| (name, it.to_json())));
        fs::write(file(place, "onnx"), &case.model).unwrap();
        fs::write(file(place, "json"), inputs.to_string()).unwrap();
    }
    let run = Command::new(&python).args(["-c", SCRIPT]).arg(folder.path()).output();
    let run = run.unwrap_or_else(|error| panic!("{}: {error}", python.display()));
    assert!(run.status.success(), "{}: {}", run.status, String::from_utf8_lossy(&run.stderr));

    let read = |place| serde_json::from_slice(&fs::read(file(place, "out.json")).unwrap()).unwrap();
    let verdicts: Vec<Value> = (0..cases.len()).map(read).collect();
    let error =
        |(case, it): (&Case, &Value)| Some(format!("{}: {}", case.name, it["error"].as_str()?));
    let errors = Vec::from_iter(cases.iter().zip(&verdicts).filter_map(error));
    assert!(errors.is_empty(), "{}", errors.join("\n"));

    let verdict = |verdict: &Value| {
        let outputs = verdict["outputs"].as_object().unwrap().iter();
        Verdict {
            inputs: serde_json::from_value(verdict["inputs"].clone()).unwrap(),
            outputs: outputs.map(|(name, it)| (name.clone(), Tensor::from_json(it))).collect(),
            metadata: serde_json::from_value(verdict["metadata"].clone()).unwrap(),
        }
    };
    Some(verdicts.iter().map(verdict).collect())
}
