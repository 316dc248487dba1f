//! A model as an ONNX file.

use std::io::Write;
use std::path::Path;

use learnable_core::listed;
use learnable_core::prelude::*;
use learnable_core::program::{Operator, Program, Value};
use learnable_data::Kind;
use learnable_onnx::{Form, Output};

use crate::prediction::Running;
use crate::replace::replace_file;
use crate::{Inputs, Model};

const MOST_NUMBERS: usize = (1 << 31) / size_of::<f64>();
const EXPORTED: &str = "linear models, SVMs, trees and their ensembles, feed-forward networks, \
                        k-means, PCA and the blends of `auto`";

impl Model {
    /// The whole model in ONNX, from its raw columns to its answer, with its certificate as metadata.
    /// `docs/export.md` describes the inputs and outputs.
    ///
    /// # Errors
    /// If a part of it cannot be exported exactly. The message names that part.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let Running { program, outputs } =
            Running::of(self).map_err(|error| self.refusal(error))?;
        self.require_room(&program, outputs.prediction)?;
        let names = self.as_labeller().map(|(_, classes)| classes.names());
        let form = match names {
            Some(names) => Form::Name(names),
            None if self.as_regressor().is_some() => Form::Number,
            None if self.as_clustering().is_some() => Form::Place,
            None => Form::Numbers,
        };
        let mut all = vec![Output { name: "prediction", value: outputs.prediction, form }];
        all.extend(outputs.probabilities.map(|value| Output {
            name: "probabilities",
            value,
            form: Form::Numbers,
        }));
        all.extend(outputs.set.map(|value| Output { name: "set", value, form: Form::Flags }));
        let ends = ["lower", "upper"].into_iter().zip(outputs.interval.into_iter().flatten());
        all.extend(ends.map(|(name, value)| Output { name, value, form: Form::Number }));

        let mut metadata = vec![("model", self.name().to_owned())];
        metadata.extend(self.inputs().target().map(|target| ("target", target.name().to_owned())));
        if let Some(names) = names {
            metadata.push(("classes", serde_json::to_string(names).map_err(Error::other)?));
        }
        metadata.extend(self.certificate().map(|it| ("certificate", it.to_json().to_string())));
        learnable_onnx::write(
            &program,
            self.inputs().schema().as_ref(),
            self.name(),
            &all,
            &metadata,
        )
    }

    /// Writes [`to_onnx`](Self::to_onnx) to `path`, which is replaced only once the new file is whole.
    ///
    /// # Errors
    /// Also if the file cannot be written.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, bytes) = (path.as_ref(), self.to_onnx()?);
        replace_file(path, |file| file.write_all(&bytes)).map_err(|cause| Error::file(path, cause))
    }

    /// The rows that a kernel machine keeps may be sparse here, but are dense in the file.
    fn require_room(&self, program: &Program, prediction: Value) -> Result<()> {
        let route = program.route(&[prediction]);
        let width = program.operators(&route).find_map(|(_, operator)| match operator {
            Operator::Engine(_, rows) => Some(rows.width()),
            _ => None,
        });
        let (rows, width) = (self.summary().kept_rows, width.unwrap_or(0));
        match rows.saturating_mul(width) <= MOST_NUMBERS {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "the model keeps {rows} rows of {width} features, which would pass the 2 GB of an \
                 ONNX file; fit a linear one, or use fewer features"
            ))),
        }
    }

    /// Words the `error` of a model that has no running form.
    fn refusal(&self, error: Error) -> Error {
        let Error::Unsupported(part) = error else { return error };
        let texts = match self.inputs() {
            Inputs::Table(layout) => {
                listed(layout.kinds().filter(|it| it.1 == Kind::Text).map(|it| it.0))
            }
            _ => String::new(),
        };
        Error::unsupported(match texts.is_empty() {
            true => format!("{part} cannot be exported to ONNX; these can: {EXPORTED}"),
            false => format!(
                "free text cannot be exported, since ONNX would split it into other words; fit the \
                 model without {texts}"
            ),
        })
    }
}
