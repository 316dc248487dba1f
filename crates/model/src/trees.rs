//! Ensembles of trees with flat settings, and what tree models show of themselves.

use learnable_core::Schema;
use learnable_core::prelude::*;
use learnable_ensemble::{
    AdaBoost, AdaBoosted, Bagged, Bagging, Ending, ForestClassifier, ForestRegressor,
    GradientBoostedClassifier, GradientBoostedRegressor, Vote,
};
use learnable_tree::{MaxFeatures, Structure, Tree, TreeClassifier, TreeRegressor};
use serde::{Deserialize, Serialize};

use crate::fitted::{Fitted, Summary};
use crate::{AnyClassifier, AnyRegressor};

/// [`Bagging`] of a [`Tree`], with the settings of both side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BaggedTrees {
    n_estimators: usize,
    max_samples: f64,
    oob_score: bool,
    max_features: MaxFeatures,
    max_depth: Option<usize>,
    min_samples_leaf: usize,
}

impl Default for BaggedTrees {
    fn default() -> Self {
        Self {
            n_estimators: 10,
            max_samples: 1.0,
            oob_score: false,
            max_features: MaxFeatures::All,
            max_depth: None,
            min_samples_leaf: 1,
        }
    }
}

impl<T> Learner<T> for BaggedTrees
where
    Bagging<Tree>: Learner<T>,
{
    type Model = <Bagging<Tree> as Learner<T>>::Model;

    fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<Self::Model> {
        Bagging::new(tree(self.max_features, self.max_depth, self.min_samples_leaf))
            .n_estimators(self.n_estimators)
            .max_samples(self.max_samples)
            .oob_score(self.oob_score)
            .fit_with(sample, context)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// [`AdaBoost`] over a [`Tree`], a stump by default, with the settings of both side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoostedTrees {
    n_estimators: usize,
    learning_rate: f64,
    max_features: MaxFeatures,
    max_depth: Option<usize>,
    min_samples_leaf: usize,
}

impl Default for BoostedTrees {
    fn default() -> Self {
        Self {
            n_estimators: 50,
            learning_rate: 1.0,
            max_features: MaxFeatures::All,
            max_depth: Some(1),
            min_samples_leaf: 1,
        }
    }
}

impl Learner<usize> for BoostedTrees {
    type Model = AdaBoosted<TreeClassifier>;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        AdaBoost::new(tree(self.max_features, self.max_depth, self.min_samples_leaf))
            .n_estimators(self.n_estimators)
            .learning_rate(self.learning_rate)
            .fit_with(sample, context)
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

fn tree(max_features: MaxFeatures, max_depth: Option<usize>, min_samples_leaf: usize) -> Tree {
    Tree::new().max_features(max_features).max_depth(max_depth).min_samples_leaf(min_samples_leaf)
}

impl AnyClassifier {
    /// For a tree model that was fitted on a table, its columns with just the levels that it keeps.
    pub fn tested_columns(&self) -> Option<&Schema> {
        let trees = match self {
            Self::Tree(tree) | Self::ObliqueTree(tree) => std::slice::from_ref(tree),
            Self::Forest(forest) => forest.trees(),
            Self::ForestVote(vote) => vote.members(),
            Self::BaggedTrees(bagged) => bagged.vote().members(),
            Self::BoostedTrees(boosted) => boosted.vote().members(),
            Self::GradientBoosting(boosted) => return boosted.schema(),
            _ => return None,
        };
        shared_schema(trees.iter().map(TreeClassifier::structure))
    }
}

impl AnyRegressor {
    /// As [`AnyClassifier::tested_columns`].
    pub fn tested_columns(&self) -> Option<&Schema> {
        let trees = match self {
            Self::Tree(tree) => std::slice::from_ref(tree),
            Self::Forest(forest) => forest.trees(),
            Self::BaggedTrees(bagged) => bagged.vote().members(),
            Self::GradientBoosting(boosted) => return boosted.schema(),
            _ => return None,
        };
        shared_schema(trees.iter().map(TreeRegressor::structure))
    }
}

/// `None` also for a vote of trees that were fitted apart, and keep different levels.
fn shared_schema<'a>(mut trees: impl Iterator<Item = &'a Structure>) -> Option<&'a Schema> {
    let first = trees.next()?.schema()?;
    let is_first = |own: &Schema| std::ptr::eq(own, first) || own == first;
    trees.all(|tree| tree.schema().is_some_and(is_first)).then_some(first)
}

fn shape(tree: &Structure) -> Summary {
    Summary::direct().count("leaves", tree.n_leaves()).count("depth", tree.depth())
}

fn bagged(n_trees: usize, error_name: &'static str, error: Option<f64>) -> Summary {
    Summary::direct().count("trees", n_trees).real(error_name, error.unwrap_or(f64::NAN))
}

fn boosted(converged: bool, n_rounds: usize, validation_losses: &[f64]) -> Summary {
    let advice = "the loss was still falling in the last round; more `n_estimators` may help, and \
                  `early_stopping` finds out how many";
    let loss = validation_losses.get(n_rounds).copied().unwrap_or(f64::NAN);
    Summary::iterative(converged, n_rounds).advising(advice).real("validation_loss", loss)
}

fn adaboosted(model: &AdaBoosted<TreeClassifier>) -> Summary {
    // A fit that found no stump better than chance did not get as far as was asked.
    let summary = Summary::iterative(model.ending() != Ending::NoEdge, model.rounds().len()).advising("boosting ended early, as a tree did no better than chance; see the setting `max_depth`");
    let last =
        model.rounds().last().map_or([f64::NAN; 2], |last| [last.training_error, last.bound]);
    summary.real("training_error", last[0]).real("training_error_bound", last[1])
}

macro_rules! fitted {
    ($($model:ty $(: $has:ident)?, |$it:ident| $summary:expr;)*) => {$(
        impl Fitted for $model {
            fn summary(&self) -> Summary {
                let $it = self;
                $summary
            }

            $(fn as_probabilities(&self) -> Option<&dyn $has> {
                Some(self)
            })?
        }
    )*};
}

fitted! {
    TreeClassifier: Probabilities, |it| shape(it.structure());
    TreeRegressor, |it| shape(it.structure());
    ForestClassifier: Probabilities, |it| bagged(it.trees().len(), "oob_error", it.oob_error());
    Vote<TreeClassifier>: Probabilities, |it| bagged(it.members().len(), "oob_error", None);
    ForestRegressor, |it| bagged(it.trees().len(), "oob_rmse", it.oob_error().map(f64::sqrt));
    Bagged<TreeClassifier>: Probabilities, |it| bagged(it.bags().len(), "oob_error", it.oob_error());
    Bagged<TreeRegressor>, |it| bagged(it.bags().len(), "oob_rmse", it.oob_error().map(f64::sqrt));
    AdaBoosted<TreeClassifier>: Probabilities, |it| adaboosted(it);
    GradientBoostedClassifier: Probabilities, |it| boosted(it.converged(), it.n_rounds(), it.validation_losses());
    GradientBoostedRegressor, |it| boosted(it.converged(), it.n_rounds(), it.validation_losses());
}
