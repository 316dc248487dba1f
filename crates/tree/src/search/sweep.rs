//! The best threshold of a numeric column, from one pass over its codes in ascending order.

use super::{Best, Cut, Objective, Rule, Sizes, add_to};

pub(crate) struct Sweep<'a, O> {
    objective: &'a O,
    sizes: Sizes,
    left: &'a mut [f64],
    left_rows: usize,
    missing: &'a mut [f64],
    missing_rows: usize,
    left_and_missing: &'a mut [f64],
    last_code: u32,
    best: Best<(f64, u32, u32, bool)>,
}

impl<'a, O: Objective> Sweep<'a, O> {
    #[inline]
    pub(crate) fn new(objective: &'a O, sizes: Sizes, space: &'a mut Vec<f64>) -> Self {
        let width = objective.width();
        space.clear();
        space.resize(3 * width, 0.0);
        let (left, rest) = space.split_at_mut(width);
        let (missing, left_and_missing) = rest.split_at_mut(width);
        let best = Best::new(objective);
        Self {
            objective,
            sizes,
            left,
            left_rows: 0,
            missing,
            missing_rows: 0,
            left_and_missing,
            last_code: 0,
            best,
        }
    }

    /// Adds rows whose cell is missing. They come before all others.
    #[inline]
    pub(crate) fn add_missing(&mut self, rows: usize, add: impl FnOnce(&mut [f64])) {
        self.missing_rows += rows;
        add(self.missing);
    }

    /// Tries the threshold just below `code`, and then moves all `rows` of that code to the left.
    #[inline(always)]
    pub(crate) fn pass(&mut self, code: u32, rows: usize, add: impl FnOnce(&mut [f64])) {
        if self.left_rows > 0 {
            self.try_missing_right(code);
            if self.missing_rows > 0 {
                self.try_missing_left(code);
            }
        }
        add(self.left);
        self.left_rows += rows;
        self.last_code = code;
    }

    #[inline]
    pub(crate) fn finish(mut self, missing_code: u32) -> Option<Cut> {
        let has_missing = self.missing_rows > 0;
        if has_missing {
            self.try_missing_right(missing_code);
        }
        let (gain, last_left, first_right, missing_left) = self.best.found?;
        let missing_left = has_missing.then_some(missing_left);
        Some(Cut { gain, rule: Rule::Between { last_left, first_right, missing_left } })
    }

    #[inline(always)]
    fn try_missing_right(&mut self, code: u32) {
        if self.sizes.allow(self.left_rows) {
            let gain = self.objective.gain(self.left);
            self.best.offer(gain, || (gain, self.last_code, code, false));
        }
    }

    fn try_missing_left(&mut self, code: u32) {
        if self.sizes.allow(self.left_rows + self.missing_rows) {
            self.left_and_missing.copy_from_slice(self.left);
            add_to(self.left_and_missing, self.missing);
            let gain = self.objective.gain(self.left_and_missing);
            self.best.offer(gain, || (gain, self.last_code, code, true));
        }
    }
}
