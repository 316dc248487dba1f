//! The option `--plot` of the commands whose picture is a score or a model.

use std::path::PathBuf;

use anyhow::{Context, Result};
use learnable_model::Model;
use learnable_report::{Plot, drawing};

use crate::files;

/// Deeper levels would fit no screen.
const SHOWN_DEPTH: usize = 5;

pub(crate) fn save(plot: Option<&PathBuf>, svg: impl FnOnce() -> Result<String>) -> Result<()> {
    plot.map_or(Ok(()), |path| files::write_text(path, &svg()?))
}

/// The states along the first of the decoded symbols.
pub(crate) fn states(states: &[usize]) -> String {
    const MOST_SYMBOLS: usize = 1000;
    let shown = states.iter().take(MOST_SYMBOLS).zip(1u32..);
    let (x, y): (Vec<_>, Vec<_>) = shown.map(|(&state, at)| (f64::from(at), state as f64)).unzip();
    let title = format!("Most probable states of the first {} symbols", x.len());
    Plot::new(title, "symbol", "state").line("", x, y).svg()
}

/// The first levels of a model that is one tree.
pub(crate) fn tree(model: &Model) -> Result<String> {
    let nodes = model.outline(SHOWN_DEPTH);
    let nodes = nodes.with_context(|| format!("{} has no picture of its own", model.name()))?;
    Ok(drawing::tree(model.name(), &nodes))
}
