//! Chooses settings by cross-validation.

mod candidates;
mod halving;

use std::sync::Arc;

pub use candidates::Candidates;
pub use halving::{Halving, HalvingRound};
use learnable_core::Target;
use learnable_core::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::loss::Loss;
use crate::{CrossValidation, FoldLosses};

/// Cross-validates every candidate, and refits the one of least mean loss on all rows. Of equals
/// the first wins.
///
/// A search is itself a learner, so rows that are held out from it play no part in the choice.
/// The winner's own loss is optimistic; cross-validate or certify the search for a fair figure.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_linear::Ridge;
/// use learnable_selection::{Candidates, Search, loss};
///
/// let x = array![[0.0], [1.0], [2.0], [3.0], [4.0]];
/// let line = Sample::new(x, vec![1.0, 3.0, 5.0, 7.0, 9.0])?;
/// let grid = Candidates::grid(Ridge::new()).vary([10.0, 0.001, 1.0], Ridge::alpha);
/// let tuned = Search::new(grid, loss::squared_error).fit(&line)?;
/// assert_eq!(tuned.best_index(), 1);
///
/// let winner: &Ridge = tuned.best_settings();
/// assert_eq!(winner.fit(&line)?.weights(), tuned.model().weights());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search<L, F> {
    /// Shared with each [`Tuned`], so that settings need not be `Clone`.
    candidates: Arc<[L]>,
    loss: F,
    validation: CrossValidation,
    halves: bool,
}

impl<L, F> Search<L, F> {
    /// A search for the least [`loss`](crate::loss), under the default [`CrossValidation`].
    pub fn new(candidates: Candidates<L>, loss: F) -> Self {
        Self {
            candidates: candidates.into_iter().collect(),
            loss,
            validation: CrossValidation::new(),
            halves: false,
        }
    }

    /// How the candidates are cross-validated.
    #[must_use]
    pub fn validation(self, validation: CrossValidation) -> Self {
        Self { validation, ..self }
    }

    /// Whether poor candidates are dropped early, by successive halving.
    ///
    /// All have as many folds as hold 300 rows, the best third have about twice as many, and so on up
    /// to all folds. Of rows that have times, the latest periods come first. Every fit has its fold's
    /// whole training side, so a setting means in each round what it means in the last.
    ///
    /// The first candidate, which should be the defaults, is in every round. A candidate that fails
    /// is dropped, and so is one whose solver takes over 200,000 steps and 50 times the first's.
    #[must_use]
    pub fn halving(self, halves: bool) -> Self {
        Self { halves, ..self }
    }

    /// The settings that are tried.
    pub fn candidates(&self) -> &[L] {
        &self.candidates
    }
}

impl<T: Target, L: Learner<T>, F: Loss<L::Model, T>> Learner<T> for Search<L, F> {
    type Model = Tuned<L::Model, L>;

    /// # Errors
    /// If there is no candidate, or every loss is NaN, or one cannot be fitted: with
    /// [`halving`](Search::halving), if none of its last round can.
    fn fit_with(&self, sample: &Sample<T>, context: &Context) -> Result<Self::Model> {
        let Self { candidates, loss, validation, halves } = self;
        let (losses, halving) = if *halves && !candidates.is_empty() {
            let (losses, halving) = halving::halve(candidates, validation, sample, loss, context)?;
            (losses, Some(halving))
        } else {
            (validation.compare(candidates, sample, loss, context)?, None)
        };
        let means = match halving.as_ref().and_then(|it| it.rounds.last()) {
            Some(last) => last.losses.clone(),
            None => losses.iter().map(FoldLosses::mean).enumerate().collect(),
        };
        let means = means.into_iter();
        let least = means.filter(|(_, mean)| !mean.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1));
        let none = || Error::data("a search needs a candidate whose loss is a number");
        let (best_index, _) = least.ok_or_else(none)?;
        Ok(Tuned {
            model: self.candidates[best_index]
                .fit_with(sample, &context.clone().keep_finished(false))?,
            candidates: Arc::clone(&self.candidates),
            best_index,
            losses,
            halving,
        })
    }

    fn uses_weights(&self) -> bool {
        self.candidates.iter().all(L::uses_weights)
    }
}

/// The winner of a [`Search`], refitted on all rows. It can do whatever that model can.
///
/// The settings `L` and the rounds are not part of its serde form, so it is read back as a `Tuned<M>`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuned<M, L = ()> {
    model: M,
    #[serde(skip)]
    candidates: Arc<[L]>,
    best_index: usize,
    losses: Vec<FoldLosses>,
    #[serde(skip)]
    halving: Option<Halving>,
}

#[derive(Deserialize)]
struct Stored<M> {
    model: M,
    best_index: usize,
    losses: Vec<FoldLosses>,
}

impl<'de, M: Deserialize<'de>> Deserialize<'de> for Tuned<M> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Stored { model, best_index, losses } = Stored::deserialize(input)?;
        let folds = losses.get(best_index).map_or(0, |own| own.folds().len());
        if folds < 2 || losses.iter().any(|other| other.folds().len() > folds) {
            let fault = Error::damaged("its choice and its candidates' losses do not match");
            return Err(de::Error::custom(fault));
        }
        let candidates = vec![(); losses.len()].into();
        Ok(Self { model, candidates, best_index, losses, halving: None })
    }
}

impl<M, L> Tuned<M, L> {
    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The model alone.
    pub fn into_model(self) -> M {
        self.model
    }

    /// The winner's settings, as scikit-learn's `best_params_`.
    pub fn best_settings(&self) -> &L {
        &self.candidates[self.best_index]
    }

    /// The winner's place among the candidates.
    pub fn best_index(&self) -> usize {
        self.best_index
    }

    /// Every candidate's losses, in their order. One that halving dropped has fewer folds.
    pub fn losses(&self) -> &[FoldLosses] {
        &self.losses
    }

    /// The rounds, if the search was by [halving](Search::halving).
    pub fn halving(&self) -> Option<&Halving> {
        self.halving.as_ref()
    }
}

crate::forward_to_model!(Tuned, L);

impl<M: Transform, L: Send + Sync> Transform for Tuned<M, L> {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.model.transform(features)
    }
}
