//! Boosting by filtering.

use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::trainer::{Trainer, mean, shares};
use crate::vote::ballot;

/// Settings for boosting any classifier by filtering (Schapire, 1990), the first boosting algorithm.
/// [`AdaBoost`](crate::AdaBoost) gets more from as many fits.
///
/// The first of three members is fitted to the sample. The second sees it filtered so that the
/// first is right on just half, and the third sees only the rows on which those two disagree. For
/// two classes, if each errs at most ε on what it saw, their majority errs at most 3ε² − 2ε³. Each
/// member may itself be such a majority.
///
/// The sample stands for the stream of examples. A learner that takes weights gets each filter's
/// exact distribution, and any other gets rows drawn from it.
///
/// **Cost.** Up to 3^`depth` fits on the n rows, and O(n) memory for each level.
///
/// ```
/// # use learnable_core::prelude::*;
/// # use learnable_ensemble::Filtering;
/// # use learnable_tree::Tree;
/// let band = Sample::new(array![[0.0], [1.0], [2.0], [3.0], [4.0]], vec![0, 0, 1, 1, 0])?;
/// let model = Filtering::new(Tree::stump()).depth(2).fit(&band)?;
/// assert_eq!(model.predict(band.features())?, band.targets());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct Filtering<L> {
    #[setting(given, unlisted)]
    estimator: L,
    /// The levels of majorities.
    #[setting(default = 1, domain = Between(1, 10))]
    depth: usize,
}

impl<L: Learner<usize, Model: Classifier>> Learner<usize> for Filtering<L> {
    type Model = Filtered<L::Model>;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        self.check_domains()?;
        context.install(|| {
            let trainer = Trainer::new(&self.estimator, sample, context)?;
            let mut model = boost(&trainer, sample, &shares(sample), self.depth, context)?;
            self.estimator.unite(model.members_mut());
            Ok(model)
        })
    }

    fn uses_weights(&self) -> bool {
        self.estimator.uses_weights()
    }
}

fn boost<L: Learner<usize, Model: Classifier>>(
    trainer: &Trainer<'_, usize, L>,
    sample: &Sample<usize>,
    shares: &[f64],
    depth: usize,
    context: &Context,
) -> Result<Filtered<L::Model>> {
    if depth == 0 {
        return trainer
            .fit_distribution(shares, context)
            .map(|member| Filtered(Part::Member(member)));
    }
    let fit = |part: usize, shares: &[f64]| {
        let model = boost(trainer, sample, shares, depth - 1, &context.child(part))?;
        context.report("boosting", part + 1, Some(3))?;
        Ok::<_, Error>((ballot(&model, sample.features(), sample.n_classes())?, model))
    };
    let given = |passes: &dyn Fn(usize) -> bool| {
        let mass = mean(shares, |row| f64::from(passes(row)));
        let share = |row| if passes(row) { shares[row] / mass } else { 0.0 };
        (mass > 0.0).then(|| (0..shares.len()).map(share).collect::<Vec<_>>())
    };

    let (first_says, first) = fit(0, shares)?;
    let is_right = |row: usize| first_says[row] == sample.targets()[row];
    let (Some(right), Some(wrong)) = (given(&is_right), given(&|row| !is_right(row))) else {
        return Ok(first);
    };
    let balanced: Vec<_> =
        right.iter().zip(wrong).map(|(right, wrong)| right.midpoint(wrong)).collect();
    let (second_says, second) = fit(1, &balanced)?;
    let Some(disputed) = given(&|row| first_says[row] != second_says[row]) else {
        return Ok(first);
    };
    Ok(Filtered(Part::Majority(Box::new([first, second, fit(2, &disputed)?.1]))))
}

/// Fitted [`Filtering`]: where the first two members disagree, the third decides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Filtered<M>(Part<M>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Part<M> {
    Member(M),
    Majority(Box<[Filtered<M>; 3]>),
}

impl<M> Filtered<M> {
    /// Every fitted member. A majority is left out where its first member left nothing to filter.
    pub fn members(&self) -> Vec<&M> {
        match &self.0 {
            Part::Member(member) => vec![member],
            Part::Majority(parts) => parts.iter().flat_map(Self::members).collect(),
        }
    }

    fn members_mut(&mut self) -> Vec<&mut M> {
        match &mut self.0 {
            Part::Member(member) => vec![member],
            Part::Majority(parts) => parts.iter_mut().flat_map(Self::members_mut).collect(),
        }
    }
}

impl<M: Classifier> Classifier for Filtered<M> {
    fn n_classes(&self) -> usize {
        match &self.0 {
            Part::Member(member) => member.n_classes(),
            Part::Majority(parts) => parts[0].n_classes(),
        }
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        let parts = match &self.0 {
            Part::Member(member) => return member.predict(features),
            Part::Majority(parts) => parts,
        };
        let [first, second, third] =
            parts.each_ref().map(|part| ballot(part, features, self.n_classes()));
        let ballots = first?.into_iter().zip(second?).zip(third?);
        Ok(ballots
            .map(|((first, second), third)| if first == second { first } else { third })
            .collect())
    }
}
