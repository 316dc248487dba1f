//! Fitted trees.

use std::any::Any;
use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::setting::non_negative;
use learnable_core::{Learned, Predictor, Schema, Shapley, Summary};
use serde::{Deserialize, Serialize};

use crate::columns::Aligned;
use crate::grove::{Casting, Grove};
use crate::internal::Member;
use crate::prune::Pruning;
use crate::structure::{Step, Steps};
use crate::{Diagram, Node, PruningCost, PruningStep, Structure};

/// A tree that predicts the heaviest class of a row's leaf, with the leaf's shares as probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TreeClassifier(pub(crate) Structure);

/// A tree that predicts the mean target of a row's leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TreeRegressor(pub(crate) Structure);

impl TreeClassifier {
    /// The nodes, with decision paths and feature importances.
    pub fn structure(&self) -> &Structure {
        &self.0
    }

    /// The tree as text or Graphviz.
    pub fn diagram(&self) -> Diagram<'_> {
        Diagram::new(&self.0, true)
    }

    /// The subtrees that are best for some α, from this tree down to its root.
    pub fn pruning_path(&self, cost: PruningCost) -> Vec<PruningStep> {
        Pruning::new(&self.0, cost).path()
    }

    /// The smallest subtree that minimises its cost plus `alpha` for each leaf.
    ///
    /// # Errors
    /// If `alpha` is negative or not finite.
    pub fn pruned(&self, alpha: f64, cost: PruningCost) -> Result<Self> {
        Ok(Self(
            Pruning::new(&self.0, cost).at(non_negative("alpha", alpha)?).without_spare_levels(),
        ))
    }

    /// The smallest subtree on the pruning path that errs least on rows it was not grown on.
    ///
    /// # Errors
    /// As [`Structure::leaves`].
    pub fn pruned_on(&self, held_out: &Sample<usize>, cost: PruningCost) -> Result<Self> {
        let loss = |node: Node<'_>, &label: &usize| f64::from(node.class() != label);
        Pruning::new(&self.0, cost).best_on(held_out, loss).map(Self)
    }
}

impl TreeRegressor {
    /// The nodes, with decision paths and feature importances.
    pub fn structure(&self) -> &Structure {
        &self.0
    }

    /// The tree as text or Graphviz.
    pub fn diagram(&self) -> Diagram<'_> {
        Diagram::new(&self.0, false)
    }

    /// The subtrees that are best for some α, from this tree down to its root. The cost is the mean
    /// squared error in training.
    pub fn pruning_path(&self) -> Vec<PruningStep> {
        self.pruning().path()
    }

    /// The smallest subtree that minimises its cost plus `alpha` for each leaf.
    ///
    /// # Errors
    /// If `alpha` is negative or not finite.
    pub fn pruned(&self, alpha: f64) -> Result<Self> {
        Ok(Self(self.pruning().at(non_negative("alpha", alpha)?).without_spare_levels()))
    }

    /// The smallest subtree on the pruning path that errs least on rows it was not grown on.
    ///
    /// # Errors
    /// As [`Structure::leaves`].
    pub fn pruned_on(&self, held_out: &Sample<f64>) -> Result<Self> {
        self.pruning().best_on(held_out, |node, target| (node.value() - target).powi(2)).map(Self)
    }

    fn pruning(&self) -> Pruning<'_> {
        Pruning::new(&self.0, PruningCost::Impurity)
    }
}

impl Classifier for TreeClassifier {
    fn n_classes(&self) -> usize {
        self.0.n_outputs()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        answers(&self.0, &self.columns().align(features)?, Steps::class)
    }

    fn predictor<'a>(trees: &'a [Self], features: &'a Features) -> Result<Predictor<'a, usize>> {
        predictor(trees, features, Steps::class)
    }

    fn as_tree(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl Probabilities for TreeClassifier {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        Grove::of_one(&self.0, Casting::Shares).table(features)
    }
}

impl Scores for TreeClassifier {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.probabilities(features)
    }
}

impl Regressor for TreeRegressor {
    fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        answers(&self.0, &self.columns().align(features)?, Steps::value)
    }

    fn predictor<'a>(trees: &'a [Self], features: &'a Features) -> Result<Predictor<'a, f64>> {
        predictor(trees, features, Steps::value)
    }

    fn as_tree(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

/// What `answer` reads from the leaf that each row reaches.
fn answers<T: Clone + Default + Send>(
    tree: &Structure,
    rows: &Aligned,
    answer: impl Fn(&Steps, Step) -> T + Sync,
) -> Result<Vec<T>> {
    let steps = tree.steps();
    tree.map_leaves(rows, |leaf| answer(steps, steps.all()[leaf]))
}

/// Aligns the rows once for all trees that have the columns of the first, as an ensemble's have.
fn predictor<'a, T: Clone + Default + Send>(
    trees: &'a [impl Member],
    features: &'a Features,
    answer: impl Fn(&Steps, Step) -> T + Sync + 'a,
) -> Result<Predictor<'a, T>> {
    let shared = trees.first().map(|first| first.columns().align(features)).transpose()?;
    Ok(Box::new(move |place| {
        let tree = trees[place].nodes();
        match shared.as_ref().filter(|_| tree.columns() == trees[0].columns()) {
            Some(rows) => answers(tree, rows, &answer),
            None => answers(tree, &tree.columns().align(features)?, &answer),
        }
    }))
}

fn shape(tree: &Structure) -> Summary {
    Summary::direct().count("leaves", tree.n_leaves()).count("depth", tree.depth())
}

impl Fitted for TreeClassifier {
    fn summary(&self) -> Summary {
        shape(self.structure())
    }

    fn learned(&self) -> Option<Learned> {
        Some(Learned::Importances(self.structure().feature_importances()))
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }

    fn as_shapley(&self) -> Option<&dyn Shapley> {
        (!self.0.is_oblique()).then_some(self)
    }

    fn tested_columns(&self) -> Option<&Schema> {
        self.structure().schema()
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        Arc::new(Grove::of_one(&self.0, Casting::Shares)).lower_shares(builder, rows)
    }
}

impl Fitted for TreeRegressor {
    fn summary(&self) -> Summary {
        shape(self.structure())
    }

    fn learned(&self) -> Option<Learned> {
        Some(Learned::Importances(self.structure().feature_importances()))
    }

    fn as_shapley(&self) -> Option<&dyn Shapley> {
        (!self.0.is_oblique()).then_some(self)
    }

    fn tested_columns(&self) -> Option<&Schema> {
        self.structure().schema()
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        Arc::new(Grove::of_one(&self.0, Casting::Number)).lower(builder, rows).map(Outcome::Number)
    }
}
