//! Moving the ink of a 28 × 28 image.

use learnable_core::Row;

const SIDE: usize = 28;
pub(crate) const PIXELS: usize = SIDE * SIDE;

/// The image sheared upright about its centre of mass, centred, and scaled to length 1.
pub(crate) fn straightened(image: Row<'_>) -> Vec<f32> {
    let total = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        image.entries().map(|(at, ink)| ink * term((at % SIDE) as f64, (at / SIDE) as f64)).sum()
    };
    let mass = total(&|_, _| 1.0);
    let (x0, y0) = (total(&|x, _| x) / mass, total(&|_, y| y) / mass);
    let slant = total(&|x, y| (x - x0) * (y - y0)) / total(&|_, y| (y - y0).powi(2));
    let middle = (SIDE - 1) as f64 / 2.0;
    let upright =
        resampled(image, |x, y| (x0 + (x - middle) + slant * (y - middle), y0 + (y - middle)));
    let length = Row::F32(&upright).squared_norm().sqrt() as f32;
    upright.iter().map(|ink| ink / length).collect()
}

/// The image moved by whole pixels.
pub(crate) fn shifted(image: Row<'_>, (right, down): (f64, f64)) -> Vec<f32> {
    resampled(image, |x, y| (x - right, y - down))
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
