//! Oblique trees, whose nodes split on a hyperplane.

mod climb;
mod search;
mod standardised;

use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

use crate::grow::{Grower, Limits};
use crate::ranks::Ranks;
use crate::search::{AxisSearch, Options};
use crate::task::Classification;
use crate::tree::{class_items, pruned};
use crate::{Criterion, Structure, TreeClassifier};

/// How a node finds its hyperplane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ObliqueMethod {
    /// CART's linear combinations (Breiman et al., 1984): from the best axis-parallel split, move
    /// one coefficient at a time until a cycle gains nothing.
    #[default]
    CartLc,
    /// OC1 (Murthy, Kasif and Salzberg, 1994): the same kind of climb, with random jumps out of
    /// local optima and with random restarts.
    Oc1,
    /// Logistic regression at each node, split on its sign. A node whose fit puts every row on one
    /// side is a leaf. With three or more classes in a node, the heaviest is fitted against the
    /// rest, and the best threshold on that fit competes with the best axis-parallel split.
    Logistic,
}

/// Settings for an oblique classification tree, on numeric features without missing cells.
///
/// Finding the best hyperplane is NP-hard (Heath, Kasif and Salzberg, 1993), so each
/// [`ObliqueMethod`] is a local search.
///
/// All standardise the features themselves. CART-LC and OC1 keep an axis-parallel split where no
/// hyperplane beats it, and in nodes with fewer than two rows for each feature.
///
/// **Cost.** For n rows of d columns, a level of the tree takes O(dn log n) time for each cycle of
/// the search, and memory is O(dn).
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_tree::{ObliqueMethod, ObliqueTree, Tree};
///
/// let grid = Array2::from_shape_fn((64, 2), |(i, j)| [i / 8, i % 8][j] as f64);
/// let above = grid.outer_iter().map(|x| usize::from(x[0] + x[1] > 7.0)).collect();
/// let sample = Sample::new(grid, above)?;
///
/// let oblique = ObliqueTree::new().method(ObliqueMethod::Oc1).fit(&sample)?;
/// assert_eq!(oblique.structure().n_leaves(), 2);
/// assert!(Tree::new().fit(&sample)?.structure().n_leaves() > 10);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct ObliqueTree {
    /// How hyperplanes are found.
    #[setting(default = ObliqueMethod::CartLc)]
    method: ObliqueMethod,
    /// What splits maximise. Hyperplanes take gain ratio as entropy.
    #[setting(default = Criterion::Gini)]
    criterion: Criterion,
    /// The most tests on the way to a leaf.
    #[setting(domain = AtLeast(1), search = 1..=12)]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    #[setting(default = 1, domain = AtLeast(1), search = 1..=50)]
    min_samples_leaf: usize,
    /// Prunes the grown tree, charging this much impurity for each leaf.
    #[setting(default = 0.0, domain = NonNegative)]
    ccp_alpha: f64,
    /// OC1's climbs in each node, all but the first from a random hyperplane.
    #[setting(default = 20, domain = AtLeast(1))]
    n_init: usize,
    /// The random directions that OC1 tries at each local optimum.
    #[setting(default = 5)]
    n_jumps: usize,
    /// The inverse strength of the logistic fits' penalty.
    #[setting(default = 1.0, domain = Positive)]
    c: f64,
    /// How much each class counts.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
}

impl Estimator for ObliqueTree {
    fn tags(&self) -> learnable_core::Tags {
        learnable_core::Tags::new().probabilities()
    }
}

impl Learner<usize> for ObliqueTree {
    type Model = TreeClassifier;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<TreeClassifier> {
        self.check_domains()?;
        context.install(|| {
            let criterion = self.criterion.require_classification()?;
            let Self { max_depth, min_samples_leaf, .. } = *self;
            let limits = Limits {
                max_depth,
                max_leaf_nodes: None,
                min_samples_split: 2,
                min_samples_leaf,
                min_impurity_decrease: 0.0,
            };

            let items = class_items(sample, &self.class_weight)?;
            let rows = sample.features().rows()?;
            let shape = (sample.n_rows(), sample.n_features());
            context.allow_table(
                shape,
                "an oblique tree's copy of the rows",
                "use an axis-parallel tree",
            )?;
            let ranks = Ranks::new(sample.features(), context)?;
            let standardised = standardised::Standardised::new(rows, &items);
            let options = Options {
                n_drawn: sample.n_features(),
                least_rows: min_samples_leaf,
                by_gain_ratio: criterion == Criterion::GainRatio,
                lookahead: false,
            };
            let search = search::ObliqueSearch {
                settings: self,
                features: sample.features(),
                standardised,
                axis: AxisSearch::new(&ranks, &items, options, context),
                context,
                n_searches: 0,
            };
            let task = Classification::new(sample.targets(), sample.n_classes(), criterion);
            let empty = Structure::empty(ranks.columns.clone(), sample.n_classes());
            let tree = Grower::new(task, items, search, limits, empty).grow(context)?;
            Ok(TreeClassifier(pruned(tree, self.ccp_alpha)))
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}
