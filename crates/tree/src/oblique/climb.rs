//! Hill climbing over hyperplanes, by exact line searches.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

use crate::search::{Best, Objective, Sizes};
use crate::task::{Classification, Item, Task};

/// Each cycle must gain, so climbs end by themselves; real ones take under ten.
const MOST_CYCLES: usize = 100;
/// CART-LC's offsets γ, in the move v − δ(xᵢ + γ).
const OFFSETS: [f64; 3] = [-0.25, 0.0, 0.25];

/// The rows of one node, and how their splits are scored.
#[derive(Clone, Copy)]
pub(super) struct Scorer<'a> {
    pub(super) task: &'a Classification<'a>,
    pub(super) items: &'a [Item<u32>],
    pub(super) sizes: Sizes,
}

impl Scorer<'_> {
    /// The gain of a split, given for each item whether it goes left; −∞ if a side is too small.
    pub(super) fn gain(self, goes_left: impl Iterator<Item = bool>) -> f64 {
        let (left, rows) = self.left_side(goes_left);
        if self.sizes.allow(rows) { self.task.gain(&left) } else { f64::NEG_INFINITY }
    }

    fn left_side(self, goes_left: impl Iterator<Item = bool>) -> (Vec<f64>, usize) {
        let (mut left, mut rows) = (vec![0.0; self.task.width()], 0);
        for (item, _) in self.items.iter().zip(goes_left).filter(|&(_, left)| left) {
            self.task.add(item, &mut left);
            rows += 1;
        }
        (left, rows)
    }

    /// The best gain of sending left the items with form + step·rate ≤ 0, and that step.
    ///
    /// Each item changes sides at one step, so a sorted scan of those steps sees every split.
    pub(super) fn line_search(
        self,
        forms: &Array1<f64>,
        rates: &Array1<f64>,
    ) -> Option<(f64, f64)> {
        let pairs = || forms.iter().zip(rates);
        let starts_left = pairs().map(|(&form, &rate)| rate > 0.0 || rate == 0.0 && form <= 0.0);
        let (mut left, mut rows) = self.left_side(starts_left);
        let moving = pairs().enumerate().filter(|(_, (_, rate))| **rate != 0.0);
        let mut crossings: Vec<_> = moving.map(|(at, (form, rate))| (-form / rate, at)).collect();
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mut best = Best::new(self.task);
        for &[(here, at), (next, _)] in crossings.array_windows() {
            let (item, leaves) = (self.items[at], rates[at] > 0.0);
            let weight = if leaves { -item.weight } else { item.weight };
            self.task.add(&Item { weight, ..item }, &mut left);
            rows = if leaves { rows - 1 } else { rows + 1 };
            // Steps that only rounding tells apart would not part their items reliably.
            if next - here > 1e-9 * (here.abs() + next.abs()) && self.sizes.allow(rows) {
                let gain = self.task.gain(&left);
                best.offer(gain, || (gain, here.midpoint(next)));
            }
        }
        best.found
    }
}

pub(super) struct PlaneAscent<'a> {
    scorer: Scorer<'a>,
    /// A row for each coordinate, of which the last is 1, and a column for each item.
    coordinates: &'a Array2<f64>,
    pub(super) plane: Array1<f64>,
    forms: Array1<f64>,
    pub(super) gain: f64,
}

impl<'a> PlaneAscent<'a> {
    pub(super) fn new(
        scorer: Scorer<'a>,
        coordinates: &'a Array2<f64>,
        plane: Array1<f64>,
    ) -> Self {
        let forms = combination(coordinates, &plane);
        let gain = scorer.gain(forms.iter().map(|&form| form <= 0.0));
        Self { scorer, coordinates, plane, forms, gain }
    }

    pub(super) fn cart_lc(mut self) -> Self {
        let bias = self.plane.len() - 1;
        for _ in 0..MOST_CYCLES {
            let mut gained = false;
            for j in 0..bias {
                let directions = OFFSETS.map(|offset| self.axis(j) + self.axis(bias) * offset);
                gained |= self.move_along_best(&directions);
            }
            gained |= self.move_along_best(&[self.axis(bias)]);
            if !gained {
                break;
            }
        }
        self
    }

    pub(super) fn oc1(mut self, n_jumps: usize, random: &mut Random) -> Self {
        let size = self.plane.len();
        for _ in 0..MOST_CYCLES {
            let mut gained = false;
            for j in 0..size {
                gained |= self.move_along_best(&[self.axis(j)]);
            }
            if !gained && !(0..n_jumps).any(|_| self.move_along_best(&[random_plane(size, random)]))
            {
                break;
            }
        }
        self
    }

    fn axis(&self, j: usize) -> Array1<f64> {
        Array1::from_shape_fn(self.plane.len(), |at| f64::from(at == j))
    }

    /// Takes the best step in any of `directions` if it gains, and says whether it did.
    fn move_along_best(&mut self, directions: &[Array1<f64>]) -> bool {
        let mut best = Best::new(self.scorer.task);
        best.offer(self.gain, || None);
        for direction in directions {
            let rates = combination(self.coordinates, direction);
            if let Some((gain, step)) = self.scorer.line_search(&self.forms, &rates) {
                best.offer(gain, || Some((gain, step, direction, rates)));
            }
        }
        let Some((gain, step, direction, rates)) = best.found.flatten() else { return false };
        self.plane.scaled_add(step, direction);
        self.forms.scaled_add(step, &rates);
        self.gain = gain;
        true
    }
}

pub(super) fn random_plane(size: usize, random: &mut Random) -> Array1<f64> {
    Array1::from_shape_simple_fn(size, || random.random_range(-1.0..=1.0))
}

/// Most directions are an axis or two, so this skips zeros where a matrix product would not.
fn combination(coordinates: &Array2<f64>, coefficients: &Array1<f64>) -> Array1<f64> {
    let mut sum = Array1::zeros(coordinates.ncols());
    for (row, &coefficient) in
        coordinates.outer_iter().zip(coefficients).filter(|(_, c)| **c != 0.0)
    {
        sum.scaled_add(coefficient, &row);
    }
    sum
}
