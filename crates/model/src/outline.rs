//! A model that is one tree, as lines that a front end can draw.

use crate::{AnyLearner, Model};

impl AnyLearner {
    /// Whether its model is a single tree, and so has an [`outline`](Model::outline).
    pub fn grows_one_tree(&self) -> bool {
        match self {
            #[cfg(feature = "tree")]
            Self::Tree(_) => true,
            #[cfg(feature = "oblique")]
            Self::ObliqueTree(_) => true,
            _ => false,
        }
    }
}

#[cfg(feature = "tree")]
impl Model {
    /// If the model is a single tree, the depth and the words of each node down to `most_depth`.
    /// A node comes before its children.
    pub fn outline(&self, most_depth: usize) -> Option<Vec<(usize, String)>> {
        use crate::{AnyClassifier, AnyRegressor};

        let (root, diagram) = match (self.as_classifier(), self.as_regressor()) {
            (Some((pipeline, classes)), _) => {
                let tree = match pipeline.model() {
                    AnyClassifier::Tree(tree) => tree,
                    #[cfg(feature = "oblique")]
                    AnyClassifier::ObliqueTree(tree) => tree,
                    _ => return None,
                };
                (tree.structure().root(), tree.diagram().class_names(classes.names()))
            }
            (_, regressor) => match regressor?.model() {
                AnyRegressor::Tree(tree) => (tree.structure().root(), tree.diagram()),
                _ => return None,
            },
        };
        let (mut nodes, mut open) = (Vec::new(), vec![(root, 0, "")]);
        while let Some((node, depth, reply)) = open.pop() {
            let split = node.children().zip(diagram.question(node)).filter(|_| depth < most_depth);
            let words = match split {
                Some(((yes, no), question)) => {
                    open.extend([(no, depth + 1, diagram.denial(node)), (yes, depth + 1, "yes")]);
                    question + "?"
                }
                None => diagram.answer(node),
            };
            nodes.push((depth, if depth == 0 { words } else { format!("{reply}: {words}") }));
        }
        Some(nodes)
    }
}
