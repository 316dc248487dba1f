//! Whether scored rows speak against a certificate.
//!
//! A lower bound on their rate must exceed what it promises. The error and a required rate share
//! its δ. Its bound holds for rows and for groups alike, so a test of either is sound.

use learnable_bounds::{binomial_lower, kl_lower, weighted_betting_upper};
use learnable_certify::{Certificate, Evidence, Population, Rate, Requirement};
use learnable_core::prelude::*;
use learnable_model::internal::digest;
use learnable_model::{Model, Notice};

use super::TestSet;
use super::outputs::Outputs;
use crate::later::units::{Weighing, are_originals, drop_repeats};

/// A rate that a certificate limits.
struct Promise {
    measure: &'static str,
    /// Whether each row counts against it, if it counts at all.
    misses: Vec<Option<bool>>,
    /// The share of misses that is allowed.
    limit: f64,
    /// Whether the measure is the share that does not miss.
    is_gain: bool,
}

impl Promise {
    fn all(certificate: &Certificate, outputs: &Outputs) -> Result<Vec<Self>> {
        let bounded =
            |measure, misses| Self { measure, misses, limit: certificate.bound(), is_gain: false };
        let rows = match outputs {
            Outputs::Classes(rows) => rows,
            Outputs::Numbers(rows) => {
                let ends = rows.intervals.iter().flatten().zip(&rows.truth);
                let misses = ends.map(|(&(least, most), own)| Some(!(least..=most).contains(own)));
                return Ok(vec![bounded("miss rate", misses.collect())]);
            }
        };
        if let Some(sets) = &rows.sets {
            return Ok(vec![bounded("miss rate", sets.iter().map(|set| Some(!set.0)).collect())]);
        }
        let answer = |row: usize| {
            rows.is_answered.as_ref().is_none_or(|all| all[row]).then_some(rows.predicted[row])
        };
        let misses = |rate: Rate, class| {
            Vec::from_iter(
                rows.truth.iter().enumerate().map(|(row, &own)| rate.miss(class, own, answer(row))),
            )
        };
        let mut all = vec![bounded("error", misses(Rate::Error, None))];
        if let Some(required) = certificate.required().filter(|it| it.rate != Rate::Error)
            && let Some(class) =
                rows.names.iter().position(|name| Some(name) == required.class.as_ref())
        {
            let (rate, level) = (required.rate, required.level);
            all.push(Self {
                measure: if rate == Rate::FalseAlarms { "false-alarm rate" } else { rate.name() },
                misses: misses(rate, Some(class)),
                limit: Requirement { rate, level }.alpha()?,
                is_gain: rate.is_gain(),
            });
        }
        Ok(all)
    }

    /// The share of misses among independent `units`, if it is proven to be above the limit.
    ///
    /// If the rows may instead be in unknown groups of up to `hidden` rows, Hoeffding's bound holds for that
    /// many times fewer of them (Janson, 2004).
    fn excess(&self, units: &[Vec<usize>], hidden: Option<f64>, delta: f64) -> Result<Option<f64>> {
        // A unit weighs the share of its rows that count.
        let tally = |unit: &Vec<usize>| {
            let counted = unit.iter().filter_map(|&row| self.misses[row]);
            let (count, hits) =
                (counted.clone().count() as f64, counted.filter(|is_miss| !is_miss).count() as f64);
            (count > 0.0).then(|| (hits / count, count / unit.len() as f64))
        };
        let (hits, weights): (Vec<f64>, Vec<f64>) = units.iter().filter_map(tally).unzip();
        let missed: f64 = hits.iter().zip(&weights).map(|(hit, weight)| (1.0 - hit) * weight).sum();
        let found = missed / weights.iter().sum::<f64>();
        if hits.is_empty() || found <= self.limit {
            return Ok(None);
        }
        let least = match hidden {
            Some(size) => kl_lower(found, -delta.ln() * size / hits.len() as f64),
            None if units.iter().all(|unit| unit.len() == 1) => {
                binomial_lower(missed as u64, hits.len() as u64, delta)
            }
            None => weighted_betting_upper(&hits, &weights, delta).map(|most| 1.0 - most),
        };
        Ok((least.map_err(Error::other)? > self.limit).then_some(found))
    }

    fn notice(&self, source: &str, found: f64) -> Notice {
        let [found, promised] =
            [found, self.limit].map(|it| if self.is_gain { 1.0 - it } else { it });
        Notice::Contradicted { source: source.into(), measure: self.measure, found, promised }
    }
}

impl TestSet {
    /// A notice for each promise of `certificate` that the `outputs` for these rows contradict. `None`
    /// if it promises nothing.
    pub(super) fn contradictions(
        &self,
        model: &Model,
        certificate: &Certificate,
        outputs: &Outputs,
    ) -> Result<Option<Vec<Notice>>> {
        let lacks_groups = certificate.of() == Population::Groups && self.groups.is_none();
        let Evidence { scored_rows, groups, cap, weighted, .. } = *certificate.evidence();
        let mean_size = scored_rows as f64 / groups.unwrap_or(1).max(1) as f64;
        let hidden = lacks_groups.then(|| cap.filter(|_| !weighted).unwrap_or(mean_size));
        if certificate.withheld().is_some() {
            return Ok(None);
        }
        let (promises, context) = (Promise::all(certificate, outputs)?, Context::new());
        let delta = certificate.delta() / promises.len() as f64;
        let weighing = Weighing { groups: self.groups.clone(), weights: None };
        let among = |are_counted: &[bool]| {
            let rows = (0..are_counted.len()).filter(|&row| are_counted[row]);
            let units = weighing.units(rows, &mut context.random());
            let notice = |it: &Promise| {
                Ok(it.excess(&units, hidden, delta)?.map(|found| it.notice(&self.source, found)))
            };
            promises.iter().map(notice).collect::<Result<Vec<_>>>()
        };
        let mut notices = among(&vec![true; self.rows.len()])?;
        // Copies are costly to find, and can only take a contradiction back.
        if self.groups.is_none() && notices.iter().any(Option::is_some) {
            let targets: Vec<_> = match outputs {
                Outputs::Classes(rows) => rows.truth.iter().map(|&own| Some(own as u64)).collect(),
                Outputs::Numbers(rows) => {
                    rows.truth.iter().map(|&own| Some(digest::of_number(own))).collect()
                }
            };
            let mut originals = are_originals(&self.features, &targets, &context)?;
            drop_repeats(&mut originals, model, &self.features)?;
            let again = among(&originals)?;
            notices =
                notices.into_iter().zip(again).map(|(first, again)| again.and(first)).collect();
        }
        Ok(Some(notices.into_iter().flatten().collect()))
    }
}
