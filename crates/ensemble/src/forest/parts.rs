//! Some of a forest's trees, as work that can be done elsewhere.

use std::ops::Range;

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Forest, ForestClassifier, ForestRegressor};
use crate::resuming::DrawnFrom;

/// A range of the trees of a [`Forest`], with its settings and its seed.
///
/// It is plain data, to be sent to another process and fitted there. If all parts are fitted on the
/// same sample and merged in order, the result is exactly the forest of one fit. It lacks only the
/// out-of-bag error, which [`Resume`] works out. A part that is stopped gives no model.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_ensemble::{Forest, ForestClassifier};
///
/// let (wine, forest) = (learnable_data::bundled::wine().sample(), Forest::new());
/// let fitted: Result<Vec<_>> = forest.parts(3, 7).iter().map(|part| part.fit(&wine)).collect();
/// let whole = forest.fit_with(&wine, &Context::new().seed(7))?;
/// assert_eq!(ForestClassifier::merge_all(fitted?)?, whole);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForestPart {
    forest: Forest,
    seed: u64,
    members: Range<usize>,
}

impl Forest {
    /// The trees numbered `members`, of the forest that these settings give under `seed`.
    pub fn part(&self, members: Range<usize>, seed: u64) -> ForestPart {
        ForestPart { forest: self.clone(), seed, members }
    }

    /// The whole forest in `count` parts of nearly equal size. There is at least one part, and at
    /// most one for each tree.
    pub fn parts(&self, count: usize, seed: u64) -> Vec<ForestPart> {
        let count = count.min(self.n_estimators).max(1);
        let (each, spare) = (self.n_estimators / count, self.n_estimators % count);
        let start = |part: usize| part * each + part.min(spare);
        (0..count).map(|part| self.part(start(part)..start(part + 1), seed)).collect()
    }
}

impl ForestPart {
    /// The numbers of its trees.
    pub fn members(&self) -> Range<usize> {
        self.members.clone()
    }

    fn check(&self) -> Result<()> {
        let count = self.forest.n_estimators;
        if self.members.is_empty() || self.members.end > count {
            let expected = format!("one or more of the forest's trees, 0..{count}");
            return Err(Error::setting("members", format!("{:?}", self.members), expected));
        }
        Ok(())
    }
}

macro_rules! learner {
    ($target:ty, $model:ident) => {
        impl Learner<$target> for ForestPart {
            type Model = $model;

            /// The seed is the part's own, and not that of `context`.
            fn fit_with(&self, sample: &Sample<$target>, context: &Context) -> Result<$model> {
                let growth = self.forest.growth()?;
                self.check()?;
                let context = context.clone().seed(self.seed).keep_finished(false);
                context.install(|| {
                    let rows = (sample, DrawnFrom::sample(sample));
                    growth.grow($model::DRAWN, self.members(), rows, &context).map($model)
                })
            }

            fn uses_weights(&self) -> bool {
                true
            }
        }
    };
}

learner!(usize, ForestClassifier);
learner!(f64, ForestRegressor);
