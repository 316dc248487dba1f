//! Functions of each cell, for values that are wide.

use learnable_core::program::{Engine, Formula, NotFinite, Room, Unary};

use crate::vector::{logistic, tanh, vectorized};

/// A function of each of so many cells, several times as fast as the system's.
#[derive(Clone, Copy, Debug)]
pub enum Curve {
    /// [`logistic`].
    Logistic(usize),
    /// [`tanh`].
    Tanh(usize),
    /// eˣ for x ≤ 0.
    Decay(usize),
}

impl Engine for Curve {
    fn n_outputs(&self) -> usize {
        let (Self::Logistic(width) | Self::Tanh(width) | Self::Decay(width)) = *self;
        width
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], _: &mut Room) -> Result<(), NotFinite> {
        outputs.copy_from_slice(inputs);
        match self {
            Self::Logistic(_) => logistic(outputs),
            Self::Tanh(_) => tanh(outputs),
            Self::Decay(_) => vectorized(
                #[inline(always)]
                |arithmetic| {
                    for x in outputs {
                        *x = arithmetic.decay(*x);
                    }
                },
            ),
        }
        Ok(())
    }

    fn formula(&self) -> Formula<'_> {
        Formula::Map(match self {
            Self::Logistic(_) => Unary::Logistic,
            Self::Tanh(_) => Unary::Tanh,
            Self::Decay(_) => Unary::Exp,
        })
    }
}
