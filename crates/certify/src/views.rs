//! Unseen rows as a sample of each population that the model may meet.
//!
//! A file does not say whether its user cares for a new group or for each of its rows, whether
//! weights are counts, or whether copies will recur. So each reading is a *view* of the same rows,
//! every figure is bounded in every view, and the weakest bound is shown. That costs nothing of δ:
//! the model fixes in which view the true figure is worst, and what is shown can be false only if
//! the bound of that one view is.

use std::collections::{HashMap, HashSet};

use learnable_bounds::{betting_upper, binomial_upper, kl_upper, weighted_betting_upper};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Random, Target};

use crate::division::Division;
use crate::{Copies, Design, Evidence, Population, Questions, Reading};

/// With fewer groups, the bets have no time to learn the variance.
const GROUPS_TO_BET: usize = 50;

/// A group, or a row that has none.
#[derive(Clone)]
struct Unit {
    /// Its place in the random order, which is the same in all views.
    place: usize,
    /// Each row with its share of the unit.
    rows: Vec<(usize, f64)>,
    /// From 0 to 1.
    weight: f64,
    /// One of the rows by its share, with the weight as its chance.
    drawn: Option<usize>,
}

/// The units of one population, in random order.
#[derive(Clone)]
pub(crate) struct View {
    of: Population,
    kind: Kind,
    units: Vec<Unit>,
}

#[derive(Clone, Copy)]
enum Kind {
    Rows,
    Groups,
    /// Units count by their total weight, up to a cap.
    Weighted {
        cap: f64,
    },
}

#[derive(Clone)]
pub(crate) struct Views {
    /// The first has every row.
    views: Vec<View>,
    /// What they add to a certificate's counts.
    pub(crate) evidence: Evidence,
    /// For each row of the whole sample, the first of its copies.
    families: Option<Vec<usize>>,
}

impl View {
    fn new(
        of: Population,
        kind: Kind,
        design: Design<'_>,
        units: &[(usize, Vec<usize>)],
        random: &mut Random,
    ) -> Self {
        let mut unit = |(place, rows): &(usize, Vec<usize>)| {
            let total = design.total(rows);
            let (weight, rows): (_, Vec<_>) = match kind {
                Kind::Weighted { cap } => (
                    (total / cap).min(1.0),
                    rows.iter().map(|&row| (row, design.weight(row) / total)).collect(),
                ),
                _ => (1.0, rows.iter().map(|&row| (row, (rows.len() as f64).recip())).collect()),
            };
            let mut left = random.random::<f64>() / weight;
            let is_reached = |&&(_, share): &&(usize, f64)| {
                left -= share;
                left < 0.0
            };
            let drawn = rows.iter().find(is_reached).map(|&(row, _)| row);
            Unit { place: *place, rows, weight, drawn }
        };
        Self { of, kind, units: units.iter().map(&mut unit).collect() }
    }

    /// Rows that are independent draws from the population, so that any count of them is binomial.
    pub(crate) fn drawn(&self) -> impl Iterator<Item = usize> + Clone {
        self.units.iter().filter_map(|unit| unit.drawn)
    }

    fn losses(&self, is_wrong: &dyn Fn(usize) -> bool) -> Vec<f64> {
        let loss =
            |unit: &Unit| unit.rows.iter().filter(|it| is_wrong(it.0)).map(|it| it.1).sum::<f64>();
        self.units.iter().map(|unit| loss(unit).clamp(0.0, 1.0)).collect()
    }

    fn mean(&self, losses: &[f64]) -> f64 {
        let weights = self.units.iter().map(|unit| unit.weight);
        let sum: f64 = weights.clone().zip(losses).map(|(weight, loss)| weight * loss).sum();
        (sum / weights.sum::<f64>()).min(1.0)
    }

    fn bound(&self, losses: &[f64], delta: f64) -> learnable_bounds::Result<f64> {
        match (self.kind, losses.len()) {
            (_, 0) => Ok(1.0),
            (Kind::Rows, n) => binomial_upper(losses.iter().sum::<f64>() as u64, n as u64, delta),
            (Kind::Groups, n @ ..GROUPS_TO_BET) => {
                kl_upper(self.mean(losses), -delta.ln() / n as f64)
            }
            (Kind::Groups, _) => betting_upper(losses, delta),
            (Kind::Weighted { .. }, _) => weighted_betting_upper(
                losses,
                &Vec::from_iter(self.units.iter().map(|it| it.weight)),
                delta,
            ),
        }
    }
}

impl Views {
    /// Of the held-out rows. The training rows alone say what a copy is, and cap the weights.
    pub(crate) fn held_out<T: Target>(
        sample: &Sample<T>,
        division: &Division<T>,
        questions: &Questions,
        context: &Context,
    ) -> Result<Self> {
        let (split, trained) = (&division.split, Design::of(&division.train));
        let cap = match (trained.groups, trained.weights) {
            (None, None) => 1.0,
            _ => heaviest(trained, &trained.by_unit(0..split.train().len())),
        };
        let find = || Copies::find(sample, split.train(), &context.named_child("copies"));
        let copies = questions.may_have_copies().then(find).transpose()?.flatten();
        let families = copies.map(|copies| copies.families().to_vec());
        let new_families = families.as_ref().map(|families| {
            let known = HashSet::<_>::from_iter(split.train().iter().map(|&row| families[row]));
            Vec::from_iter(
                split
                    .test()
                    .iter()
                    .map(|&row| Some(families[row]).filter(|it| !known.contains(it))),
            )
        });
        let (design, evidence) = (Design::of(&division.held_out), division.evidence());
        Ok(Self { families, ..Self::new(design, cap, new_families.as_deref(), evidence, context) })
    }

    /// Of rows that are all scored. The heaviest unit sets the cap, and so cannot be bet on.
    pub(crate) fn of_all(design: Design<'_>, n_rows: usize, context: &Context) -> Result<Self> {
        design.check(n_rows)?;
        let cap = heaviest(design, &design.by_unit(0..n_rows));
        let evidence = Evidence {
            scored_rows: n_rows,
            weighted: design.weights.is_some(),
            ..Evidence::default()
        };
        let mut all = Self::new(design, cap, None, evidence, context);
        for view in all.views.iter_mut().skip(1) {
            let first = view.units.iter().position(|unit| unit.weight == 1.0);
            first.map(|place| view.units.remove(place));
        }
        Ok(all)
    }

    /// `new_families` has each row's family of copies, unless a training row is in it.
    fn new(
        design: Design<'_>,
        cap: f64,
        new_families: Option<&[Option<usize>]>,
        evidence: Evidence,
        context: &Context,
    ) -> Self {
        let rows = design.by_unit(0..evidence.scored_rows);
        let units = design.shuffled(&rows, &context.named_child("views")).into_iter();
        let units = Vec::from_iter(units.map(<[_]>::to_vec).enumerate());
        let is_even = units.iter().all(|(_, rows)| {
            design.total(rows) == cap
                && rows.iter().all(|&row| design.weight(row) == design.weight(rows[0]))
        });

        let mut kinds = vec![
            design
                .groups
                .map_or((Population::Rows, Kind::Rows), |_| (Population::Groups, Kind::Groups)),
        ];
        let weighted = design.weights.map_or(Population::Rows, |_| Population::Weight);
        kinds.extend((!is_even).then_some((weighted, Kind::Weighted { cap })));
        let mut random = context.named_child("representatives").random();
        let mut views = Vec::from_iter(
            kinds.iter().map(|&(of, kind)| View::new(of, kind, design, &units, &mut random)),
        );

        let new_units = new_families.map(|families| without_copies(&units, families));
        let copies = new_units
            .as_ref()
            .map_or(0, |new| rows.len() - new.iter().map(|it| it.1.len()).sum::<usize>());
        if let Some(units) = new_units.filter(|_| copies > 0) {
            views.extend(kinds.iter().map(|&(_, kind)| {
                View::new(Population::NewRows, kind, design, &units, &mut random)
            }));
        }
        let evidence = Evidence {
            groups: design.groups.map(|_| units.len()),
            copies: evidence.training_rows.map(|_| copies),
            cap: (!is_even).then_some(cap),
            ..evidence
        };
        Self { views, evidence, families: None }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &View> + Clone {
        self.views.iter()
    }

    /// `sample`, of which these are the held-out rows, with its copies grouped if nothing else is.
    pub(crate) fn grouped<T: Target>(&self, sample: &Sample<T>) -> Result<Sample<T>> {
        let families = self.families.clone().filter(|_| sample.groups().is_none());
        families.into_iter().try_fold(sample.clone(), Sample::with_groups)
    }

    /// The first tenth of the units, and the others.
    pub(crate) fn pilot(&self) -> (Self, Self) {
        let count = self.views[0].units.len().div_ceil(10);
        (self.only(|unit| unit.place < count), self.only(|unit| unit.place >= count))
    }

    /// Without the unit that has `row`.
    pub(crate) fn without(&self, row: usize) -> Self {
        let own = self.views[0].units.iter().find(|unit| unit.rows.iter().any(|it| it.0 == row));
        self.only(|unit| own.is_none_or(|own| own.place != unit.place))
    }

    fn only(&self, is_kept: impl Fn(&Unit) -> bool) -> Self {
        let part = |view: &View| View {
            units: view.units.iter().filter(|unit| is_kept(unit)).cloned().collect(),
            ..*view
        };
        Self {
            views: self.iter().map(part).collect(),
            evidence: self.evidence.clone(),
            families: None,
        }
    }

    /// The greatest share of wrong rows that a view has.
    pub(crate) fn error(&self, is_wrong: &dyn Fn(usize) -> bool) -> f64 {
        let filled = self.iter().filter(|view| !view.units.is_empty());
        filled.map(|view| view.mean(&view.losses(is_wrong))).fold(0.0, f64::max)
    }

    /// For each population, a bound on its share of wrong rows.
    pub(crate) fn error_bounds(
        &self,
        is_wrong: &dyn Fn(usize) -> bool,
        delta: f64,
    ) -> Result<Vec<Reading>> {
        self.readings(|view| view.bound(&view.losses(is_wrong), delta))
    }

    /// For each population, the greatest `bound` of its views.
    pub(crate) fn readings(
        &self,
        bound: impl Fn(&View) -> learnable_bounds::Result<f64>,
    ) -> Result<Vec<Reading>> {
        let mut readings = Vec::<Reading>::new();
        for view in self.iter() {
            let bound = bound(view).map_err(Error::other)?;
            match readings.last_mut().filter(|last| last.of == view.of) {
                Some(last) => last.bound = last.bound.max(bound),
                None => readings.push(Reading { of: view.of, bound }),
            }
        }
        Ok(readings)
    }

    /// The weakest of each view's lower `bound`.
    pub(crate) fn least(
        &self,
        bound: impl Fn(&View) -> learnable_bounds::Result<f64>,
    ) -> Result<f64> {
        self.iter().try_fold(1.0, |least, view| Ok(bound(view).map_err(Error::other)?.min(least)))
    }

    /// How many rows a file like this one needs, for `wanted` of them to do what `found` do now.
    pub(crate) fn rows_for(&self, wanted: usize, found: usize) -> usize {
        let rows = self.evidence.scored_rows + self.evidence.training_rows.unwrap_or(0);
        (rows * wanted).div_ceil(found.max(1))
    }
}

fn heaviest(design: Design<'_>, rows: &[usize]) -> f64 {
    design.units(rows).map(|unit| design.total(unit)).fold(0.0, f64::max)
}

/// A family without a training row counts in the first unit that has it.
fn without_copies(
    units: &[(usize, Vec<usize>)],
    families: &[Option<usize>],
) -> Vec<(usize, Vec<usize>)> {
    let mut owners = HashMap::new();
    let new = |&(place, ref rows): &(usize, Vec<usize>)| {
        let is_new = |&row: &usize| {
            families[row].is_some_and(|family| *owners.entry(family).or_insert(place) == place)
        };
        Some((place, Vec::from_iter(rows.iter().copied().filter(is_new))))
            .filter(|it| !it.1.is_empty())
    };
    units.iter().filter_map(new).collect()
}
