//! A step of the user's own, which is all that certification asks for.

use learnable_core::Row;
use learnable_core::prelude::*;

pub(crate) const SIDE: usize = 28;
const PIXELS: usize = SIDE * SIDE;

/// Takes the slant out of each digit. It learns nothing, so it is its own model.
pub(crate) struct Straighten;

impl Unsupervised for Straighten {
    type Model = Self;

    fn fit_with(&self, _: &Sample<()>, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Transform for Straighten {
    fn transform(&self, features: &Features) -> Result<Features> {
        features.require_width(PIXELS)?;
        let pixels = features.rows()?.iter().flat_map(straightened).collect();
        let shape = (features.n_rows(), PIXELS);
        Features::new(Array2::from_shape_vec(shape, pixels).map_err(Error::other)?)
    }
}

/// The image sheared upright about its centre of mass, and centred.
fn straightened(image: Row<'_>) -> Vec<f32> {
    let total = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        image.entries().map(|(at, ink)| ink * term((at % SIDE) as f64, (at / SIDE) as f64)).sum()
    };
    let mass = total(&|_, _| 1.0);
    let (x0, y0) = (total(&|x, _| x) / mass, total(&|_, y| y) / mass);
    let slant = total(&|x, y| (x - x0) * (y - y0)) / total(&|_, y| (y - y0).powi(2));
    let middle = (SIDE - 1) as f64 / 2.0;
    resampled(image, |x, y| (x0 + (x - middle) + slant * (y - middle), y0 + (y - middle)))
}

/// Gives each pixel the ink at its `source`, interpolated between the four pixels round it.
fn resampled(image: Row<'_>, source: impl Fn(f64, f64) -> (f64, f64)) -> Vec<f32> {
    let ink = |x: f64, y: f64| {
        let is_inside = [x, y].iter().all(|at| (0.0..SIDE as f64).contains(at));
        if is_inside { image.get(y as usize * SIDE + x as usize) } else { 0.0 }
    };
    let pixel = |at: usize| {
        let (x, y) = source((at % SIDE) as f64, (at / SIDE) as f64);
        let (left, top) = (x.floor(), y.floor());
        let across = |y| ink(left, y) * (left + 1.0 - x) + ink(left + 1.0, y) * (x - left);
        (across(top) * (top + 1.0 - y) + across(top + 1.0) * (y - top)) as f32
    };
    (0..PIXELS).map(pixel).collect()
}
