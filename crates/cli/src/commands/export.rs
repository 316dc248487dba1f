//! `learnable export`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::files::Kind;
use crate::{Global, Outcome, files, output};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable export churn.model --out churn.onnx")]
pub(crate) struct Export {
    /// A model that `fit --out` or `--save` saved
    file: PathBuf,
    /// The file to write, which ends in .onnx
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Export {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        files::check(&[("--out", Kind::Onnx, Some(&self.out))], [Some(self.file.as_path())])?;
        let model = files::load(&self.file)?;
        let bytes = model.to_onnx()?;
        files::write(&self.out, |file| Ok(file.write_all(&bytes)?))?;
        if global.json {
            output::json(&json!({ "model": model.name(), "bytes": bytes.len() }))?;
        }
        Ok(Outcome::Done)
    }
}
