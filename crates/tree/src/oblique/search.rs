//! Choosing between a node's hyperplane and its best axis-parallel split.

use learnable_core::ndarray::s;
use learnable_core::prelude::*;
use learnable_linear::Logistic;
use rayon::prelude::*;

use super::climb::{PlaneAscent, Scorer, random_plane};
use super::standardised::Standardised;
use super::{ObliqueMethod, ObliqueTree};
use crate::grow::{Search, partition};
use crate::search::{AxisSearch, Best, Objective, Sizes};
use crate::structure::Split;
use crate::task::{Classification, Item, Task};

pub(super) struct ObliqueSearch<'a> {
    pub(super) settings: &'a ObliqueTree,
    pub(super) features: &'a Features,
    pub(super) standardised: Standardised<'a>,
    pub(super) axis: AxisSearch<'a>,
    pub(super) context: &'a Context,
    pub(super) n_searches: usize,
}

impl ObliqueSearch<'_> {
    fn sends_left(&self, test: &Split, item: &Item<u32>) -> bool {
        let row = self.features.cells().row(item.row as usize);
        test.sends_left(|column| row.get(column))
    }

    fn climb(&self, scorer: Scorer<'_>, axis: &Split, context: &Context) -> Option<Split> {
        let &Split::Threshold { column, threshold, .. } = axis else { return None };
        let start = self.standardised.axis_plane(column as usize, threshold);
        let coordinates = self.standardised.coordinates(scorer.items);
        if self.settings.method == ObliqueMethod::CartLc {
            return Some(
                self.standardised
                    .test(&PlaneAscent::new(scorer, &coordinates, start).cart_lc().plane),
            );
        }
        let climbs = (0..self.settings.n_init).into_par_iter().map(|restart| {
            let random = &mut context.child(restart).random();
            let plane =
                if restart == 0 { start.clone() } else { random_plane(start.len(), random) };
            PlaneAscent::new(scorer, &coordinates, plane).oc1(self.settings.n_jumps, random)
        });
        let mut best = Best::new(scorer.task);
        climbs
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|climb| best.offer(climb.gain, || climb.plane));
        best.found.map(|plane| self.standardised.test(&plane))
    }

    /// Fits the node's heaviest class against the rest.
    fn logistic(&self, scorer: Scorer<'_>, context: &Context) -> Result<Option<Split>> {
        let Scorer { task, items, .. } = scorer;
        let totals = task.totals();
        let heaviest = (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        let (coordinates, width) =
            (self.standardised.coordinates(items), self.features.n_features());
        let rows = coordinates.slice(s![..width, ..]).reversed_axes();
        let labels = items.iter().map(|item| usize::from(Some(item.target as usize) == heaviest));
        let node = Sample::new(rows, labels.collect())?
            .with_weights(items.iter().map(|item| item.weight).collect())?;
        let fit = Logistic::new().c(self.settings.c).fit_with(&node, context)?;

        let weights = Array1::from_iter(fit.weights().iter().copied());
        let intercept = if task.width() == 2 {
            Some(fit.intercepts()[0])
        } else {
            let forms = rows.outer_iter().map(|row| row.dot(&weights)).collect();
            scorer.line_search(&forms, &Array1::ones(items.len())).map(|(_, step)| step)
        };
        let plane = intercept.map(|intercept| weights.into_iter().chain([intercept]).collect());
        Ok(plane.map(|plane| self.standardised.test(&plane)))
    }
}

impl<'a> Search<Classification<'a>> for ObliqueSearch<'_> {
    type Choice = Split;

    fn choose(
        &mut self,
        task: &Classification<'a>,
        items: &[Item<u32>],
        _: bool,
    ) -> Result<Option<(f64, Split)>> {
        let context = self.context.child(self.n_searches);
        self.n_searches += 1;
        let sizes = Sizes { rows: items.len(), least: self.settings.min_samples_leaf };
        let scorer = Scorer { task, items, sizes };
        let is_logistic = self.settings.method == ObliqueMethod::Logistic;

        let axis = if is_logistic && task.width() == 2 {
            None
        } else {
            self.axis.choose(task, items, false)?
        };
        let axis =
            axis.map(|(_, choice)| Search::<Classification<'a>>::test(&self.axis, choice, false));
        let hyperplane = match &axis {
            _ if is_logistic => self.logistic(scorer, &context)?,
            Some(axis) if items.len() >= 2 * self.features.n_features() => {
                self.climb(scorer, axis, &context)
            }
            _ => None,
        };

        // Scored again as prediction will apply them, so that rounding cannot empty a side.
        let mut best = Best::new(task);
        for test in axis.into_iter().chain(hyperplane) {
            let gain = scorer.gain(items.iter().map(|item| self.sends_left(&test, item)));
            best.offer(gain, || (gain, test));
        }
        Ok(best.found)
    }

    fn divide(&self, test: &Split, items: &mut [Item<u32>], spare: &mut Vec<Item<u32>>) -> usize {
        partition(items, spare, |item| self.sends_left(test, item))
    }

    fn test(&self, mut test: Split, left_is_heavier: bool) -> Split {
        if let Split::Threshold { missing_left, .. } = &mut test {
            *missing_left = left_is_heavier;
        }
        test
    }
}
