//! The trees of gradient boosting: grown leaf by leaf on binned features, from each row's first and
//! second derivative of a loss (Friedman, 2001; Chen and Guestrin, 2016; Ke et al., 2017).
//!
//! A leaf whose rows' derivatives sum to G and H gets the Newton step −G/(H + λ), which lowers the
//! loss by about G²/2(H + λ). Splits maximise that fall.
//!
//! ```
//! # use learnable_core::prelude::*;
//! use learnable_tree::internal::{Binned, Newton};
//!
//! let sample = Sample::new(array![[0.0], [1.0], [2.0], [3.0]], vec![5.0, 5.0, 9.0, 9.0])?;
//! let binned = Binned::new(&sample, 255, &Context::new())?;
//! let mut scores = vec![0.0; 4];
//! // The derivatives of half the squared error.
//! let derivatives: Vec<_> = scores.iter().zip(sample.targets()).map(|(f, y)| [f - y, 1.0]).collect();
//! Newton::new().min_samples_leaf(1).step(&binned, &derivatives, &mut scores)?;
//! assert_eq!(scores, sample.targets());
//! # Ok::<(), Error>(())
//! ```

mod bins;
mod newton;
mod sums;
mod wide;

pub use bins::Binned;
pub use newton::{Newton, NewtonTree};
