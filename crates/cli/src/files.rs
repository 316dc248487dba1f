//! The model that a command reads, and the file that it writes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use learnable_model::Model;

pub(crate) fn load(path: &Path) -> Result<Model> {
    Model::load(path).with_context(|| format!("cannot load a model from {}", path.display()))
}

/// Refuses, before any long work, an `--out` that cannot be written or that would replace an input.
pub(crate) fn check_out<'a>(
    out: Option<&Path>,
    inputs: impl IntoIterator<Item = Option<&'a Path>>,
) -> Result<()> {
    check_written("--out", out, inputs)
}

/// The same for the file that any `option` names.
pub(crate) fn check_written<'a>(
    option: &str,
    out: Option<&Path>,
    inputs: impl IntoIterator<Item = Option<&'a Path>>,
) -> Result<()> {
    let Some(out) = out else { return Ok(()) };
    let name = out.display();
    ensure!(!out.is_dir(), "{option} {name} is a folder; name a file");
    let has_folder = std::path::absolute(out)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "{option} {name} is in a folder that does not exist");
    if let Ok(out) = fs::canonicalize(out) {
        let mut inputs = inputs.into_iter().flatten().flat_map(fs::canonicalize);
        ensure!(inputs.all(|input| input != out), "{option} {name} would replace an input");
    }
    Ok(())
}
