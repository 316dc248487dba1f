//! The option `--plot` of the commands whose picture is a score or a model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use learnable_model::{AnyClassifier, AnyRegressor, Model};
use learnable_report::drawing;

use crate::files;

/// Deeper levels would fit no screen.
const SHOWN_DEPTH: usize = 5;

/// Refuses, before any long work, a `--plot` that cannot be written or would replace one of `others`.
pub(crate) fn check<'a>(
    plot: Option<&PathBuf>,
    others: impl IntoIterator<Item = Option<&'a Path>>,
) -> Result<()> {
    let Some(path) = plot else { return Ok(()) };
    let is_svg = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    ensure!(is_svg, "--plot writes SVG, so name a file that ends in .svg");
    let others = Vec::from_iter(others);
    ensure!(!others.contains(&Some(path)), "--plot needs a file of its own");
    files::check_written("--plot", Some(path), others)
}

pub(crate) fn save(plot: Option<&PathBuf>, svg: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(path) = plot else { return Ok(()) };
    std::fs::write(path, svg()?).with_context(|| format!("cannot write {}", path.display()))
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
                    open.extend([(no, depth + 1, "no: "), (yes, depth + 1, "yes: ")]);
                    question + "?"
                }
                None => diagram.answer(node),
            };
        nodes.push((depth, format!("{reply}{words}")));
    }
    Ok(drawing::tree(model.name(), &nodes))
}
