//! Random forests. The features are ranked once for all trees, and a bag is a weight for each row,
//! not a copy.

mod model;
mod parts;
mod stored;
mod trees;

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_core::{ClassWeight, Tags, Target};
use learnable_tree::{Criterion, MaxFeatures, Tree};
use serde::{Deserialize, Serialize};

pub use model::{ForestClassifier, ForestRegressor};
pub use parts::ForestPart;

use crate::bags::fit_on_bags;
use crate::resuming::{DrawnFrom, members_to_add};
use trees::Trees;

/// Settings for a random forest, which classifies or regresses as its sample asks.
///
/// It is Breiman's Forest-RI (2001): bagged trees, grown in parallel, whose nodes each choose among a
/// few random columns.
///
/// Categorical columns and missing cells are handled as by [`Tree`]. If the sample has groups, whole
/// groups are drawn, so out-of-bag rows stay independent.
///
/// [`Resume`] adds trees to a fitted forest until it has `n_estimators`, a fit that is stopped keeps
/// its finished trees, and [`parts`](Forest::parts) can be fitted elsewhere.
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[settings(sklearn = ["RandomForestClassifier", "RandomForestRegressor"])]
pub struct Forest {
    /// The number of trees.
    #[setting(default = 100, domain = AtLeast(1))]
    n_estimators: usize,
    /// How many of the d columns each node draws: a word, a count, or a share. `auto` is √d to
    /// classify, and all to regress.
    #[setting(default = Drawn::Auto, no_setter)]
    max_features: Drawn,
    /// The draws for each bag, as a share of the rows.
    #[setting(default = 1.0, domain = Share)]
    max_samples: f64,
    /// What splits maximise. By default Gini to classify, and squared error to regress.
    criterion: Option<Criterion>,
    /// The most tests on the way to a leaf.
    #[setting(domain = AtLeast(1))]
    max_depth: Option<usize>,
    /// The most leaves of a tree. With a limit, the leaf that gains most is split first.
    #[setting(domain = AtLeast(2))]
    max_leaf_nodes: Option<usize>,
    /// The fewest rows that a node needs to be split. A row that was drawn twice counts once.
    #[setting(default = 2, domain = AtLeast(2))]
    min_samples_split: usize,
    /// The fewest rows in a leaf. A row that was drawn twice counts once.
    #[setting(default = 1, domain = AtLeast(1), search = 1..=20)]
    min_samples_leaf: usize,
    /// How much each class counts. Balanced weights are worked out within each bag.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
    /// Whether to compute the out-of-bag error.
    oob_score: bool,
}

/// The default is not an absent value, since scikit-learn takes that for all columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[serde(expecting = "`auto`, `all`, `sqrt`, `log2`, a count or a fraction")]
enum Drawn {
    Auto,
    #[serde(untagged)]
    Chosen(MaxFeatures),
}

impl Forest {
    /// How many of the d columns each node draws. The default is √d to classify, and all to regress.
    #[must_use]
    pub fn max_features(self, max_features: impl Into<MaxFeatures>) -> Self {
        Self { max_features: Drawn::Chosen(max_features.into()), ..self }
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

    /// The trees numbered `members`. `rows` stands for those of `sample`.
    fn grow<T: Target, L: Learner<T, Model: Send>>(
        &self,
        tree: &L,
        members: Range<usize>,
        sample: &Sample<T>,
        rows: DrawnFrom,
        context: &Context,
    ) -> Result<Trees<L::Model>> {
        let wanted = members.len();
        let (trees, bags) = fit_on_bags(tree, sample, members, self.max_samples, context)?;
        Ok(Trees { stopped: trees.len() < wanted, trees, bags, oob_error: None, drawn_from: rows })
    }
}

impl Estimator for Forest {
    fn tags(&self) -> Tags {
        Tags::tables().probabilities()
    }
}

macro_rules! learner {
    ($target:ty, $model:ident) => {
        impl Learner<$target> for Forest {
            type Model = $model;

            fn fit_with(&self, sample: &Sample<$target>, context: &Context) -> Result<$model> {
                self.check_domains()?;
                context.install(|| {
                    let (tree, rows) = (self.tree($model::DRAWN), DrawnFrom::sample(sample));
                    let trees = self.grow(&tree, 0..self.n_estimators, sample, rows, context)?;
                    $model::new(trees, self.oob_score.then_some(sample))
                })
            }

            fn uses_weights(&self) -> bool {
                true
            }
        }

        /// Keeps the trees, and adds more until there are `n_estimators`. With the same sample and
        /// seed, that gives the forest of one fit. There is an out-of-bag error only if all trees
        /// were drawn from the rows of this sample.
        impl Resume<$target> for Forest {
            fn resume_with(
                &self,
                model: &$model,
                sample: &Sample<$target>,
                context: &Context,
            ) -> Result<$model> {
                self.check_domains()?;
                model.require_to_suit(sample)?;
                let members = members_to_add(model.trees().len(), self.n_estimators)?;
                context.install(|| {
                    let (tree, rows) = (self.tree($model::DRAWN), DrawnFrom::sample(sample));
                    let added = self.grow(&tree, members, sample, rows, context)?;
                    let trees = Trees::merge([Trees { stopped: false, ..model.0.clone() }, added])?;
                    let is_scored = self.oob_score && trees.drawn_from == rows;
                    $model::new(trees, is_scored.then_some(sample))
                })
            }
        }
    };
}

learner!(usize, ForestClassifier);
learner!(f64, ForestRegressor);
