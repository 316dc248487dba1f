//! The option `--plot` of the commands whose picture is a score or a model.

use std::path::PathBuf;

use anyhow::{Result, bail};
use learnable_model::{AnyClassifier, AnyRegressor, Model};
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
    let classifier = model.as_classifier().map(|(pipeline, classes)| (pipeline.model(), classes));
    let (root, diagram) = match (classifier, model.as_regressor().map(|it| it.model())) {
        (Some((AnyClassifier::Tree(tree) | AnyClassifier::ObliqueTree(tree), classes)), _) => {
            (tree.structure().root(), tree.diagram().class_names(classes.names()))
        }
        (_, Some(AnyRegressor::Tree(tree))) => (tree.structure().root(), tree.diagram()),
        _ => bail!("{} has no picture of its own", model.name()),
    };
    let (mut nodes, mut open) = (Vec::new(), vec![(root, 0, "")]);
    while let Some((node, depth, reply)) = open.pop() {
        let words =
            match node.children().zip(diagram.question(node)).filter(|_| depth < SHOWN_DEPTH) {
                Some(((yes, no), question)) => {
                    open.extend([(no, depth + 1, diagram.denial(node)), (yes, depth + 1, "yes")]);
                    question + "?"
                }
                None => diagram.answer(node),
            };
        nodes.push((depth, if depth == 0 { words } else { format!("{reply}: {words}") }));
    }
    Ok(drawing::tree(model.name(), &nodes))
}
