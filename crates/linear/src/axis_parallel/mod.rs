//! Unions of intervals, and rectangles: the textbook classes built from axis-parallel halfspaces.
//!
//! Each describes a region that holds class 1, so it takes two classes and no more.

mod intervals;
mod rectangle;

use learnable_core::prelude::*;

pub use intervals::{Intervals, IntervalsModel};
pub use rectangle::{Rectangle, RectangleModel};

fn require_two_classes(sample: &Sample<usize>, region: &str) -> Result<()> {
    match sample.n_classes() {
        ..=2 => Ok(()),
        more => Err(Error::unsupported(format!(
            "{region} can only tell class 1 from class 0, but the sample has {more} classes"
        ))),
    }
}

fn is_interval(&(low, high): &(f64, f64)) -> bool {
    low.is_finite() && high.is_finite() && low <= high
}
