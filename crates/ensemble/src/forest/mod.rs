//! Random forests. The features are ranked once for all trees, and a bag is a weight for each row,
//! not a copy.

mod model;
mod stored;
mod trees;

use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_tree::{Criterion, MaxFeatures, Tree};
use serde::{Deserialize, Serialize};

pub use model::{ForestClassifier, ForestRegressor};

use crate::bags::fit_on_bags;

/// Settings for a random forest, which classifies or regresses as its sample asks.
///
/// It is Breiman's Forest-RI (2001): bagged trees, grown in parallel, whose nodes each choose among a
/// few random columns.
///
/// Categorical columns and missing cells are handled as by [`Tree`]. If the sample has groups, whole
/// groups are drawn, so out-of-bag rows stay independent.
///
/// **Cost.** Ranking n rows of d columns takes O(dn log n) time, once. With F columns drawn, a tree
/// of depth h takes O(Fnh), which at the usual depth is O(Fn log n). Memory is O(dn) for the ranks,
/// and O(n) for each tree: up to 2n nodes of about 120 bytes. A prediction takes O(h) for each tree.
///
/// ```
/// # use learnable_core::prelude::*;
/// let diabetes = learnable_data::bundled::diabetes().sample();
/// let forest = learnable_ensemble::Forest::new().min_samples_leaf(5).fit(&diabetes)?;
/// let importances = forest.permutation_importances(&diabetes, &Context::new())?;
/// assert!(importances[2] > 10.0 * importances[0], "body mass matters more than age");
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "Forest-RI", alias = "RandomForest")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    n_estimators: usize,
    max_features: Drawn,
    max_samples: f64,
    criterion: Option<Criterion>,
    max_depth: Option<usize>,
    max_leaf_nodes: Option<usize>,
    min_samples_split: usize,
    min_samples_leaf: usize,
    class_weight: ClassWeight,
    oob_score: bool,
}

/// The default is not an absent value, since scikit-learn takes that for all columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[serde(expecting = "`auto`, `all`, `sqrt`, `log2`, a count or a fraction")]
enum Drawn {
    Auto,
    #[serde(untagged)]
    Chosen(MaxFeatures),
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            n_estimators: 100,
            max_features: Drawn::Auto,
            max_samples: 1.0,
            criterion: None,
            max_depth: None,
            max_leaf_nodes: None,
            min_samples_split: 2,
            min_samples_leaf: 1,
            class_weight: ClassWeight::Uniform,
            oob_score: false,
        }
    }
}

impl Forest {
    /// 100 trees, grown until their leaves are pure.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of trees.
    #[must_use]
    pub fn n_estimators(self, n_estimators: usize) -> Self {
        Self { n_estimators, ..self }
    }

    /// How many of the d columns each node draws. The default is √d to classify, and all to regress.
    #[must_use]
    pub fn max_features(self, max_features: impl Into<MaxFeatures>) -> Self {
        Self { max_features: Drawn::Chosen(max_features.into()), ..self }
    }

    /// The draws for each bag, as a share of the rows. The default is 1.
    #[must_use]
    pub fn max_samples(self, max_samples: f64) -> Self {
        Self { max_samples, ..self }
    }

    /// As [`Tree::criterion`].
    #[must_use]
    pub fn criterion(self, criterion: impl Into<Option<Criterion>>) -> Self {
        Self { criterion: criterion.into(), ..self }
    }

    /// As [`Tree::max_depth`].
    #[must_use]
    pub fn max_depth(self, max_depth: impl Into<Option<usize>>) -> Self {
        Self { max_depth: max_depth.into(), ..self }
    }

    /// As [`Tree::max_leaf_nodes`].
    #[must_use]
    pub fn max_leaf_nodes(self, max_leaf_nodes: impl Into<Option<usize>>) -> Self {
        Self { max_leaf_nodes: max_leaf_nodes.into(), ..self }
    }

    /// As [`Tree::min_samples_split`], counting a row that was drawn twice as one.
    #[must_use]
    pub fn min_samples_split(self, min_samples_split: usize) -> Self {
        Self { min_samples_split, ..self }
    }

    /// As [`Tree::min_samples_leaf`], counting a row that was drawn twice as one.
    #[must_use]
    pub fn min_samples_leaf(self, min_samples_leaf: usize) -> Self {
        Self { min_samples_leaf, ..self }
    }

    /// How much each class counts. Balanced weights are worked out within each bag.
    #[must_use]
    pub fn class_weight(self, class_weight: ClassWeight) -> Self {
        Self { class_weight, ..self }
    }

    /// Whether to compute the out-of-bag error.
    #[must_use]
    pub fn oob_score(self, oob_score: bool) -> Self {
        Self { oob_score, ..self }
    }

    fn tree(&self, default_features: MaxFeatures) -> Tree {
        let max_features = match self.max_features {
            Drawn::Auto => default_features,
            Drawn::Chosen(chosen) => chosen,
        };
        Tree::new()
            .max_features(max_features)
            .criterion(self.criterion)
            .max_depth(self.max_depth)
            .max_leaf_nodes(self.max_leaf_nodes)
            .min_samples_split(self.min_samples_split)
            .min_samples_leaf(self.min_samples_leaf)
            .class_weight(self.class_weight.clone())
    }
}

impl Learner<usize> for Forest {
    type Model = ForestClassifier;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<ForestClassifier> {
        let tree = self.tree(MaxFeatures::Sqrt);
        let (trees, bags) =
            fit_on_bags(&tree, sample, self.n_estimators, self.max_samples, context)?;
        ForestClassifier::new(trees, bags, self.oob_score.then_some(sample))
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

impl Learner<f64> for Forest {
    type Model = ForestRegressor;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<ForestRegressor> {
        let tree = self.tree(MaxFeatures::All);
        let (trees, bags) =
            fit_on_bags(&tree, sample, self.n_estimators, self.max_samples, context)?;
        ForestRegressor::new(trees, bags, self.oob_score.then_some(sample))
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
