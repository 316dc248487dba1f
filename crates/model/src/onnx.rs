//! A model as an ONNX file.

use std::io::Write;
use std::path::Path;

use learnable_core::listed;
use learnable_core::prelude::*;
use learnable_data::Kind;
use learnable_onnx::{Form, Output};

use crate::prediction::Running;
use crate::replace::replace_file;
use crate::{Inputs, Model};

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
        learnable_onnx::write(&program, self.name(), &all, &metadata)
    }

    /// Writes [`to_onnx`](Self::to_onnx) to `path`, which is replaced only once the new file is whole.
    ///
    /// # Errors
    /// Also if the file cannot be written.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, bytes) = (path.as_ref(), self.to_onnx()?);
        replace_file(path, |file| file.write_all(&bytes)).map_err(|cause| Error::file(path, cause))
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
