//! AdaBoost and SAMME.

use std::fmt;

use learnable_core::prelude::*;
use learnable_core::{Learned, Schema, Summary, best_classes};
use serde::{Deserialize, Serialize};

use crate::Vote;
use crate::trainer::{Trainer, mean, shares};
use crate::vote::ballot;

/// No row's share falls below this, so that an error of 0 means that no row is wrong.
const LEAST_SHARE: f64 = 1e-250;
/// An edge over guessing that is smaller than this is rounding error.
const LEAST_EDGE: f64 = 1e-12;

/// Settings for boosting any classifier: discrete AdaBoost (Freund and Schapire, 1997), and with more
/// than two classes SAMME (Zhu, Zou, Rosset and Hastie, 2009).
///
/// Each round fits the learner to weighted rows. With weighted error ε among K classes, the new
/// member's vote is α = ln((1 − ε)/ε) + ln(K − 1), and the rows that it got wrong weigh e^α times as
/// much from then on.
///
/// A learner that takes no weights is fitted to rows drawn by weight. [`Tree`](crate::Tree)
/// ranks its features once for all rounds, and a stump never visits a column's most common value.
///
/// **Cost.** A round is one fit, one prediction, and O(nK) time for n rows of K classes, with O(nK)
/// memory. With stumps on d columns a round takes O(dn) time and memory, after O(dn log n) to rank.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_ensemble::AdaBoost;
/// use learnable_tree::Tree;
///
/// let cancer = learnable_data::bundled::wdbc().sample();
/// let model = AdaBoost::new(Tree::stump()).fit(&cancer)?;
/// assert!(model.rounds().iter().all(|round| round.training_error <= round.bound));
/// assert_eq!(model.rounds()[49].training_error, 0.0);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "SAMME")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
#[settings(sklearn = ["AdaBoostClassifier"])]
pub struct AdaBoost<L> {
    #[setting(given, unlisted)]
    estimator: L,
    /// The most rounds.
    #[setting(default = 50, domain = AtLeast(1))]
    n_estimators: usize,
    /// A factor on every α.
    #[setting(default = 1.0, domain = Positive)]
    learning_rate: f64,
}

impl Default for AdaBoost<learnable_tree::Tree> {
    fn default() -> Self {
        Self::new(learnable_tree::Tree::stump())
    }
}

impl<L: Learner<usize, Model: Classifier>> Learner<usize> for AdaBoost<L> {
    type Model = AdaBoosted<L::Model>;

    /// # Errors
    /// Also if the very first member is no better than guessing.
    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        self.check_domains()?;
        let n_rounds = self.n_estimators;
        let rate = self.learning_rate;
        let trainer = Trainer::new(&self.estimator, sample, context)?;
        let (truth, first_shares) = (sample.targets(), shares(sample));
        let n_present = sample.class_totals().iter().filter(|&&total| total > 0.0).count() as f64;

        let mut log_weights: Vec<f64> = first_shares.iter().map(|share| share.ln()).collect();
        let mut votes = Array2::zeros((sample.n_rows(), sample.n_classes()));
        let (mut members, mut rounds, mut log_bound) = (Vec::new(), Vec::new(), 0.0);
        let mut ending = Ending::AllRounds;
        for round in 0..n_rounds {
            let shares = normalised(&log_weights);
            let member = trainer.fit_distribution(&shares, &context.child(round))?;
            let labels = ballot(&member, sample.features(), sample.n_classes())?;
            let error = mean(&shares, |row| f64::from(labels[row] != truth[row]));
            if error == 0.0 {
                // Its vote would be infinite, so it decides alone.
                let alone = Round { error, weight: 1.0, training_error: 0.0, bound: 0.0 };
                (members, rounds, ending) = (vec![member], vec![alone], Ending::Perfect);
                break;
            }
            if error > 1.0 - 1.0 / n_present - LEAST_EDGE {
                if round == 0 {
                    return Err(no_better_than_chance(error, n_present));
                }
                ending = Ending::NoEdge;
                break;
            }

            let weight = rate * (((1.0 - error) / error).ln() + (n_present - 1.0).ln());
            if weight > 1e6 {
                return Err(Error::setting("learning_rate", rate, "lower, as the votes overflow"));
            }
            for (row, &label) in labels.iter().enumerate() {
                votes[(row, label)] += weight;
                log_weights[row] += if label == truth[row] { 0.0 } else { weight };
            }
            // A row is wrong only if half the votes on it are, so the product of these bounds the error.
            log_bound += weight / 2.0 + (error + (1.0 - error) * (-weight).exp()).ln();
            let winners = best_classes(votes.view());
            let training_error = mean(&first_shares, |row| f64::from(winners[row] != truth[row]));
            rounds.push(Round {
                error,
                weight,
                training_error,
                bound: f64::exp(log_bound).min(1.0),
            });
            members.push(member);
            context.report("boosting", round + 1, Some(n_rounds))?;
        }
        self.estimator.unite(members.iter_mut().collect());
        AdaBoosted::new(members, rounds, ending)
    }

    fn uses_weights(&self) -> bool {
        self.estimator.uses_weights()
    }
}

fn normalised(log_weights: &[f64]) -> Vec<f64> {
    let top = log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weight =
        |&log: &f64| if log.is_finite() { (log - top).exp().max(LEAST_SHARE) } else { 0.0 };
    let weights: Vec<_> = log_weights.iter().map(weight).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

fn no_better_than_chance(error: f64, n_classes: f64) -> Error {
    Error::data(format!(
        "the first member errs on {:.1}% of the weight, which is no better than chance among \
         {n_classes} classes; boost a stronger learner, such as a tree with a larger `max_depth`",
        100.0 * error
    ))
}

/// What one round of boosting did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// ε, the new member's error under this round's weights.
    pub error: f64,
    /// α, its vote.
    pub weight: f64,
    /// The error of the vote so far on the training rows.
    pub training_error: f64,
    /// The theorem's bound on that, capped at 1. For two classes at rate 1 it is Π 2√(ε(1 − ε)).
    pub bound: f64,
}

/// Why boosting ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// It ran `n_estimators` rounds.
    AllRounds,
    /// A member made no mistake. The model is that member alone.
    Perfect,
    /// The next member was no better than chance, and was left out.
    NoEdge,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::AllRounds => "all rounds ran",
            Self::Perfect => "a member made no mistake",
            Self::NoEdge => "the next member was no better than chance",
        })
    }
}

/// Fitted [`AdaBoost`]. Probabilities are shares of the vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "Vote<M>: Serialize", deserialize = "Vote<M>: Deserialize<'de>"))]
pub struct AdaBoosted<M> {
    vote: Vote<M>,
    rounds: Vec<Round>,
    ending: Ending,
}

impl<M> AdaBoosted<M> {
    fn new(members: Vec<M>, rounds: Vec<Round>, ending: Ending) -> Result<Self> {
        let vote = Vote::weighted(members, rounds.iter().map(|round| round.weight).collect())?;
        Ok(Self { vote: vote.undivided(), rounds, ending })
    }

    /// The members and their votes, with margins and errors after each round.
    pub fn vote(&self) -> &Vote<M> {
        &self.vote
    }

    /// One record for each member.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// Why there are no more rounds.
    pub fn ending(&self) -> Ending {
        self.ending
    }
}

crate::vote::classifies_by_vote!(AdaBoosted);

impl Fitted for AdaBoosted<learnable_tree::TreeClassifier> {
    fn summary(&self) -> Summary {
        let advice = "boosting ended early, as a tree did no better than chance; see the setting `max_depth`";
        let last = self.rounds().last();
        // A fit that found no stump better than chance did not get as far as was asked.
        Summary::iterative(self.ending() != Ending::NoEdge, self.rounds().len())
            .advising(advice)
            .real("training_error", last.map(|last| last.training_error))
            .real("training_error_bound", last.map(|last| last.bound))
    }

    fn learned(&self) -> Option<Learned> {
        self.vote().learned()
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }

    fn tested_columns(&self) -> Option<&Schema> {
        self.vote().tested_columns()
    }
}
