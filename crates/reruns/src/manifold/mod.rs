//! Chapter 14: manifolds and spectral clustering.

mod isomap_cost;
mod mds_eigenmaps;
mod moons;
mod swiss_roll;

use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;
use learnable_data::generate;
use learnable_report::Plot;

use crate::frame::Chapter;

pub(crate) const CHAPTER: Chapter = Chapter {
    number: 14,
    title: "Manifolds and spectral clustering",
    reruns: &[swiss_roll::RERUN, moons::RERUN, isomap_cost::RERUN, mds_eigenmaps::RERUN],
};

/// Claims are judged on medians over this many samples.
const SAMPLES: usize = 11;
/// The neighbours of each point of a roll.
const NEIGHBORS: usize = 12;

fn roll(rows: usize, context: &Context) -> Result<Sample<f64>> {
    generate::swiss_roll(rows, 0.05, context)
}

/// The first two coordinates of `points`, coloured by the place along the roll.
fn unrolled(title: &str, points: ArrayView2<'_, f64>, roll: &Sample<f64>) -> Plot {
    let [x, y] = [0, 1].map(|axis| points.column(axis).to_vec());
    Plot::new(format!("{title}, coloured by t"), "first axis", "second axis").shaded(
        x,
        y,
        roll.targets(),
    )
}
