//! PAC-Bayes bounds for a weighted vote.

mod record;
mod weights;

use learnable_bounds::{kl_lower, kl_upper, vote_cantelli, vote_first_order, vote_tandem};
use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_ensemble::{Bag, Bagging, Forest, Vote};
use learnable_tree::TreeClassifier;
use serde::{Deserialize, Serialize};

use crate::division::{evidence, require_independent};
use crate::{Certificate, Certified, Method};
use record::{Moments, Record};

/// Fits a forest or any bagged learner on all rows, and certifies the vote of its members.
///
/// The PAC-Bayes bounds rest on the members' out-of-bag mistakes (Masegosa, Lorenzen, Igel and
/// Seldin, 2020; Wu and the same, 2021).
///
/// The model that is returned gives each member one hard vote, with the weights that make the
/// bound least. That is not how a forest otherwise predicts. Bags of half the rows
/// (`max_samples` 0.5) leave more out, and give lower bounds. For m members and n rows it adds
/// O(m²n/64) time to the fit.
///
/// ```
/// use learnable_core::prelude::*;
///
/// let forest = learnable_ensemble::Forest::new().max_samples(0.5);
/// let tumours = learnable_data::bundled::wdbc().sample();
/// let certified = learnable_certify::Voting::tandem().certify_with(&forest, &tumours, &Context::new())?;
/// assert!(certified.certificate().bound() < 0.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Voting {
    /// Which theorem bounds the vote.
    #[setting(default = Inequality::Tandem, no_setter)]
    inequality: Inequality,
    /// The chance δ that the certificate is false.
    #[setting(default = 0.05, domain = Fraction)]
    delta: f64,
    /// Whether the weights minimise the bound, or are equal.
    #[setting(default = true)]
    optimize_weights: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
enum Inequality {
    FirstOrder,
    Tandem,
    Cantelli,
}

/// The learners that [`Voting`] takes: `Forest` and `Bagging`.
pub trait Voters: OnBags {}

impl<L: OnBags> Voters for L {}

/// Being out of reach, it also seals [`Voters`].
pub trait OnBags: Sync {
    /// One voter.
    #[doc(hidden)]
    type Member: Classifier;

    /// The members, and the rows that each was fitted on.
    #[doc(hidden)]
    fn members(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Vec<Self::Member>, Vec<Bag>)>;
}

impl OnBags for Forest {
    type Member = TreeClassifier;

    fn members(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Vec<Self::Member>, Vec<Bag>)> {
        let forest = self.fit_with(sample, context)?;
        Ok((forest.trees().to_vec(), forest.bags().to_vec()))
    }
}

impl<L: Learner<usize, Model: Classifier + Clone>> OnBags for Bagging<L> {
    type Member = L::Model;

    fn members(
        &self,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<(Vec<Self::Member>, Vec<Bag>)> {
        let bagged = self.fit_with(sample, context)?;
        Ok((bagged.vote().members().to_vec(), bagged.bags().to_vec()))
    }
}

impl Voting {
    /// Twice a bound on the members' mean error. It ignores that their mistakes cancel, so its
    /// weights favour the best members and may make the vote worse.
    pub fn first_order() -> Self {
        Self { inequality: Inequality::FirstOrder, ..Self::default() }
    }

    /// Four times a bound on how often two members are both wrong.
    pub fn tandem() -> Self {
        Self::default()
    }

    /// The Chebyshev-Cantelli inequality on both of those, each with half of δ.
    pub fn cantelli() -> Self {
        Self { inequality: Inequality::Cantelli, ..Self::default() }
    }

    /// [`certify_with`](Self::certify_with) under the default [`Context`].
    pub fn certify<L: Voters>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
    ) -> Result<Certified<Vote<L::Member>>> {
        self.certify_with(learner, sample, &Context::default())
    }

    /// Fits `learner` on all of `sample`, and certifies the vote.
    ///
    /// # Errors
    /// If the rows have groups or weights, or two bags leave fewer than 8 rows out of both.
    pub fn certify_with<L: Voters>(
        &self,
        learner: &L,
        sample: &Sample<usize>,
        context: &Context,
    ) -> Result<Certified<Vote<L::Member>>> {
        self.check_domains()?;
        context.install(|| {
            require_independent(sample, "a certificate for a vote")?;
            sample.refuse_weights("a certificate for a vote")?;
            let (members, bags) = learner.members(sample, &context.clone().keep_finished(false))?;
            context.allow_table(
                (bags.len(), bags.len()),
                "a table of all pairs",
                "use fewer members",
            )?;
            let record = Record::new(&members, &bags, sample)?;
            let (method, fewest) = match self.inequality {
                Inequality::FirstOrder => (Method::FirstOrder, record.least_single),
                Inequality::Tandem => (Method::Tandem, record.least_pair),
                Inequality::Cantelli => (Method::Cantelli, record.least_pair),
            };
            if fewest < 8 {
                return Err(Error::data(format!(
                    "some members can be scored on only {fewest} out-of-bag rows, but 8 are needed; \
                     lower `max_samples`, or use hold-out"
                )));
            }

            let bound = |moments| self.bound(moments, &record);
            let weights = match self.optimize_weights {
                true => weights::minimising(&record, &bound).map_err(Error::other)?,
                false => record.equal_weights(),
            };
            let evidence = evidence(sample, sample.n_rows(), fewest as usize);
            let certificate =
                Certificate::new(method, bound(record.moments(&weights)), self.delta, evidence)?;
            let model = Vote::weighted(members, weights.to_vec())?.undivided();
            Ok(Certified { model, certificate })
        })
    }

    fn bound(&self, moments: Moments, record: &Record) -> learnable_bounds::Result<f64> {
        let ([gibbs, tandem, kl], delta) = (moments, self.delta);
        let (gibbs, tandem, kl) = (gibbs.clamp(0.0, 1.0), tandem.clamp(0.0, 1.0), kl.max(0.0));
        let (n1, n2) = (record.least_single, record.least_pair);
        match self.inequality {
            Inequality::FirstOrder => vote_first_order(gibbs, kl, n1, delta),
            Inequality::Tandem => vote_tandem(tandem, kl, n2, delta),
            Inequality::Cantelli => {
                // Any offset is valid. For limits g and t on the two losses, the best one is
                // (g/2 − t)/(½ − g), and its sign decides which limit g must be.
                let budget =
                    |kl: f64, n: u64| (kl + (4.0 * (n as f64).sqrt()).ln() - delta.ln()) / n as f64;
                let t = kl_upper(tandem, budget(2.0 * kl, n2))?;
                let limits = [kl_lower(gibbs, budget(kl, n1))?, kl_upper(gibbs, budget(kl, n1))?];
                let offsets = limits.map(|g| (g / 2.0 - t) / (0.5 - g));
                let mut offsets =
                    offsets.into_iter().filter(|mu| mu.is_finite() && *mu < 0.5).chain([0.0]);
                offsets.try_fold(f64::INFINITY, |least, mu| {
                    Ok(least.min(vote_cantelli(gibbs, tandem, kl, n1, n2, mu, delta)?))
                })
            }
        }
    }
}
