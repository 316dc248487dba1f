//! The best model without tuning: [`Auto`] cross-validates a portfolio of learners, and blends the
//! best of them.
//!
//! ```
//! use learnable_auto::Auto;
//! use learnable_core::prelude::*;
//!
//! let rows = Array2::from_shape_fn((60, 1), |(row, _)| row as f64);
//! let line = Sample::new(rows, (0..60).map(|row| 3.0 * f64::from(row) + 1.0).collect())?;
//! let model = Auto::new().fit(&line)?;
//! assert_eq!(model.leaderboard().chosen(), ["linear"]);
//! assert!((model.predict(&Features::new(array![[20.5]])?)?[0] - 62.5).abs() < 0.01);
//! # Ok::<(), Error>(())
//! ```

mod auto;
mod blend;
mod candidate;
mod choice;
mod clock;
mod contest;
mod encoding;
mod engine;
mod folds;
mod goal;
mod kernel;
mod leaderboard;
mod member;
mod models;
mod preparation;
mod shaping;
mod stack;

pub use auto::Auto;
pub use leaderboard::{Entry, Fate, Leaderboard};
pub use learnable_core::{self, prelude};
pub use member::Member;
pub use models::{AutoClassifier, AutoRegressor};
