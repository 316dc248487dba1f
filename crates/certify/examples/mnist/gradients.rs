//! Describes a square image by the directions of its edges, and where they lie (after Liu,
//! Nakashima, Sako and Fujisawa, 2003). A stroke that moves a little then changes little.

use std::f64::consts::TAU;

use learnable_core::Row;
use learnable_core::prelude::*;

const DIRECTIONS: usize = 8;
/// How far an edge counts from a cell's middle: a standard deviation, in cells.
const BLUR: f64 = 0.45;

/// Sums the edges of each direction in a grid of `cells` by `cells`, takes roots, and scales the
/// row to length 1. It learns nothing, so it is its own model.
#[derive(Clone, Copy)]
pub(crate) struct Gradients {
    pub(crate) side: usize,
    pub(crate) cells: usize,
}

impl Gradients {
    /// The strength of each direction at each corner between pixels. An edge is shared between the
    /// two directions that are nearest to its own.
    fn edges(self, image: Row<'_>) -> [Array2<f64>; DIRECTIONS] {
        let corners = self.side + 1;
        let ink = |y: usize, x: usize| {
            let is_inside = (1..corners).contains(&y) && (1..corners).contains(&x);
            if is_inside { image.get((y - 1) * self.side + x - 1) } else { 0.0 }
        };
        let mut planes = [(); DIRECTIONS].map(|()| Array2::zeros((corners, corners)));
        for (y, x) in (0..corners * corners).map(|at| (at / corners, at % corners)) {
            let (falling, rising) = (ink(y + 1, x + 1) - ink(y, x), ink(y, x + 1) - ink(y + 1, x));
            let (right, down) = (falling + rising, falling - rising);
            let strength = right.hypot(down);
            let turn = (down.atan2(right) / TAU + 1.0) * DIRECTIONS as f64;
            planes[turn as usize % DIRECTIONS][(y, x)] = strength * (1.0 - turn.fract());
            planes[(turn as usize + 1) % DIRECTIONS][(y, x)] = strength * turn.fract();
        }
        planes
    }

    /// What each corner along one axis counts for in each cell.
    fn pooling(self) -> Array2<f64> {
        Array2::from_shape_fn((self.cells, self.side + 1), |(cell, corner)| {
            let distance = (corner * self.cells) as f64 / self.side as f64 - (cell as f64 + 0.5);
            (-0.5 * (distance / BLUR).powi(2)).exp()
        })
    }
}

impl Unsupervised for Gradients {
    type Model = Self;

    fn fit_with(&self, _: &Sample<()>, _: &Context) -> Result<Self> {
        Ok(*self)
    }
}

impl Transform for Gradients {
    fn transform(&self, features: &Features) -> Result<Features> {
        features.require_width(self.side.pow(2))?;
        let pooling = self.pooling();
        let describe = |image| {
            let pooled = self.edges(image).map(|plane| pooling.dot(&plane).dot(&pooling.t()));
            let total = pooled.iter().flatten().sum::<f64>().max(f64::MIN_POSITIVE);
            pooled.into_iter().flatten().map(move |sum| (sum / total).sqrt() as f32)
        };
        let values = features.rows()?.iter().flat_map(describe).collect();
        let shape = (features.n_rows(), DIRECTIONS * self.cells.pow(2));
        Features::new(Array2::from_shape_vec(shape, values).map_err(Error::other)?)
    }
}
