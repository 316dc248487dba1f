//! Dot products, distances and kernel values between many pairs of rows.
//!
//! Both sides are prepared once as [`Points`]. Up to [`TILE`] rows of one side are then transposed
//! into a [`Panel`], and rows of the other side stream past it, each giving one [`Strip`] of
//! results. A row that is mostly zeros streams only its other values, so images and one-hot
//! tables cost a fraction of a matrix product, however they were stored.
//!
//! Each pair's sum runs over the columns in order. So its value does not depend on the tile it is
//! computed in, nor, within one [`Points`], on which of the two rows is in the panel. Between two
//! sets it may, in the last bits: a panel of very wide, sparse rows does not fuse its multiply-adds.
//!
//! ```
//! use learnable_core::prelude::*;
//! use learnable_linalg::pairwise::{Panel, Points, Strip};
//!
//! let features = Features::new(array![[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]])?;
//! let points = Points::<f64>::new(features.rows()?)?;
//! let mut strips = [Strip::default()];
//! Panel::new(&points, &[0, 2]).squared_distances(&points, &[1], &mut strips);
//! assert_eq!(strips[0][..2], [25.0, 25.0]);
//! # Ok::<(), Error>(())
//! ```

mod dot;
mod panel;
mod points;
mod products;
mod shape;
mod strip;
mod symmetric;
mod tiled;

pub use panel::Panel;
pub use points::Points;
pub use shape::Shape;
pub use strip::{Strip, TILE};
pub use symmetric::Symmetric;
pub use tiled::{Query, Tiled};
