//! A linear or logarithmic axis, with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::figures::in_full;

#[derive(Clone, Debug)]
pub(super) struct Axis {
    log: bool,
    /// The ends, as logarithms on a logarithmic axis.
    low: f64,
    high: f64,
    ticks: Vec<f64>,
}

/// Whether an axis has a place for `value`. The limit leaves room to subtract and pad.
pub(super) fn can_show(value: f64, log: bool) -> bool {
    value.abs() < 1e300 && (!log || value > 1e-300)
}

impl Axis {
    /// An axis that covers `values`, all of which it [`can_show`], with a little room to spare.
    pub(super) fn covering(values: &[f64], log: bool) -> Self {
        let places = values.iter().map(|&value| if log { value.log10() } else { value });
        let low = places.clone().reduce(f64::min).unwrap_or(0.0);
        let high = places.reduce(f64::max).unwrap_or(1.0);
        let spread = high - low > (1e-9 * high.abs()).max(1e-290);
        let room = if spread { 0.04 * (high - low) } else { (0.1 * high.abs()).max(0.5) };
        let (low, high) = (low - room, high + room);
        let whole = values.iter().all(|value| value.fract() == 0.0);
        let ticks = match log {
            true if high - low > 0.8 => log_ticks(low, high),
            true => linear_ticks(10f64.powf(low), 10f64.powf(high), whole),
            false => linear_ticks(low, high, whole),
        };
        Self { log, low, high, ticks }
    }
}

fn linear_ticks(low: f64, high: f64, whole: bool) -> Vec<f64> {
    round_ticks(low, high, ((high - low) / 8.0).max(if whole { 1.0 } else { 0.0 }))
}

/// The multiples from `low` to `high` of the first round step that is at least `least_step`, which
/// must be positive. A round step is 1, 2 or 5 times a power of ten.
///
/// ```
/// assert_eq!(learnable_report::round_ticks(0.05, 0.7, 0.15), [0.2, 0.4, 0.6]);
/// ```
pub fn round_ticks(low: f64, high: f64, least_step: f64) -> Vec<f64> {
    let exponent = least_step.log10().floor() as i32;
    let factor = [1, 2, 5].into_iter().find(|&f| decimal(f, exponent) >= least_step).unwrap_or(10);
    let step = decimal(factor, exponent);
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| decimal(multiple * factor, exponent)).collect()
}

fn log_ticks(low: f64, high: f64) -> Vec<f64> {
    let factors: &[i64] = if high - low < 2.6 { &[1, 2, 5] } else { &[1] };
    let stride = ((high - low) / 8.0).ceil() as usize;
    let exponents = (low.floor() as i32..=high.floor() as i32).step_by(stride);
    let ticks = exponents.flat_map(|power| factors.iter().map(move |&f| decimal(f, power)));
    ticks.filter(|tick| (low..=high).contains(&tick.log10())).collect()
}

/// `digits` × 10^`exponent`, parsed and not multiplied, so that it prints as 0.3 and not 0.3000…04.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (start, end): (i32, i32)) -> i32 {
        let place = if self.log { value.log10() } else { value };
        start
            + (f64::from(end - start) * (place - self.low) / (self.high - self.low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        if self.log { 10f64.powf(self.low)..10f64.powf(self.high) } else { self.low..self.high }
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(&tick: &f64) -> String {
        if tick >= 1e6 { format!("{tick:e}") } else { in_full(tick) }
    }
}
