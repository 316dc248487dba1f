//! Draws files from a population, and counts how often their certificates are false.

use learnable_certify::Certified;
use learnable_core::Target;
use learnable_selection::loss;

use crate::frame::prelude::*;

/// Files of `rows` independent rows of `population`.
#[derive(Clone, Copy)]
pub(super) struct Trials<'a, T> {
    pub(super) run: &'a Run,
    pub(super) population: &'a Sample<T>,
    pub(super) rows: usize,
}

impl<T: Target + PartialOrd + Copy> Trials<'_, T> {
    /// The rate test of `certify`, on files in the order of their draw.
    pub(super) fn rate(
        self,
        certify: impl Fn(&Sample<T>, &Context) -> Result<Case> + Sync,
    ) -> Result<Comparison> {
        Ok(judge::rate(&self.cases(false, &certify)?, DELTA))
    }

    /// The same, on files that are sorted by their targets.
    pub(super) fn sorted_rate(
        self,
        certify: impl Fn(&Sample<T>, &Context) -> Result<Case> + Sync,
    ) -> Result<Comparison> {
        Ok(judge::rate(&self.cases(true, &certify)?, DELTA))
    }

    /// Both tests, which must both pass.
    pub(super) fn in_both_orders(
        self,
        certify: impl Fn(&Sample<T>, &Context) -> Result<Case> + Sync,
    ) -> Result<Comparison> {
        let [drawn, sorted] = [self.cases(false, &certify)?, self.cases(true, &certify)?];
        let false_ones =
            |cases: &[Case]| cases.iter().filter(|(error, bound)| error > bound).count();
        let (first, second, count) = (false_ones(&drawn), false_ones(&sorted), drawn.len());
        let detail =
            format!("exceeded in {first} of {count} draws, and in {second} of {count} sorted ones");
        Ok(judge::rate(&drawn, DELTA).and(judge::rate(&sorted, DELTA)).detail(detail))
    }

    pub(super) fn file(self, is_sorted: bool, context: &Context) -> Result<Sample<T>> {
        let (mut random, targets) =
            (context.named_child("file").random(), self.population.targets());
        let mut rows: Vec<_> =
            (0..self.rows).map(|_| random.random_range(0..targets.len())).collect();
        if is_sorted {
            rows.sort_by(|&a, &b| targets[a].partial_cmp(&targets[b]).expect("targets are finite"));
        }
        Ok(self.population.select(&rows)?)
    }

    fn cases(
        self,
        is_sorted: bool,
        certify: &(impl Fn(&Sample<T>, &Context) -> Result<Case> + Sync),
    ) -> Result<Vec<Case>> {
        let name = if is_sorted { "sorted" } else { "drawn" };
        self.run.draws(name, self.run.rate_draws(), |context| {
            certify(&self.file(is_sorted, context)?, context)
        })
    }
}

/// The rate test of draws that each make several claims, and are false if any of those is.
pub(super) fn all_hold(
    run: &Run,
    claims: impl Fn(&Context) -> Result<Vec<Case>> + Sync,
) -> Result<Comparison> {
    let worst = run.draws("claims", run.rate_draws(), |context| {
        let worst = claims(context)?.into_iter().max_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1)));
        Ok(worst.unwrap_or((f64::NAN, f64::NAN)))
    })?;
    Ok(judge::rate(&worst, DELTA))
}

/// A model's true error on `population`, and its bound.
pub(super) fn case<M: Classifier>(
    certified: Certified<M>,
    population: &Sample<usize>,
) -> Result<Case> {
    Ok((loss::error_rate(&certified, population)?, certified.certificate().bound()))
}

/// The 569 tumours, with standardised features. As they are the whole population, that scaling is
/// fixed before any draw.
pub(super) fn tumours() -> Result<Sample<usize>> {
    let sample = learnable_data::bundled::wdbc().sample();
    let scaling = learnable_selection::StandardScaler::new().fit(sample.features())?;
    Ok(sample.with_features(scaling.transform(sample.features())?)?)
}
