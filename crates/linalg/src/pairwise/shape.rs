//! The functions of a dot product or a distance that a block can apply as it goes.

/// What is computed for a pair of rows u and v.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// u·v.
    Product,
    /// ‖u − v‖², with at most 6 bits in `f32` or 12 in `f64` lost to cancellation.
    SquaredDistance,
    /// (γ u·v + c)ᵈ.
    Polynomial {
        /// d.
        degree: u32,
        /// γ.
        gamma: f64,
        /// c.
        coef0: f64,
    },
    /// exp(−γ‖u − v‖²).
    Gaussian {
        /// γ, which must not be negative.
        gamma: f64,
    },
    /// tanh(γ u·v + c).
    Tanh {
        /// γ.
        gamma: f64,
        /// c.
        coef0: f64,
    },
}

impl Shape {
    /// The value for a row paired with itself.
    pub fn of_itself(self, squared_norm: f64) -> f64 {
        match self {
            Self::Product => squared_norm,
            Self::SquaredDistance => 0.0,
            Self::Polynomial { degree, gamma, coef0 } => {
                (gamma * squared_norm + coef0).powf(degree.into())
            }
            Self::Gaussian { .. } => 1.0,
            Self::Tanh { gamma, coef0 } => (gamma * squared_norm + coef0).tanh(),
        }
    }
}
