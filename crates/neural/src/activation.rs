//! What a unit makes of its net input.

use learnable_core::program::{Binary, Builder, Value};
use learnable_core::setting::SettingType;
use learnable_linalg::running::Curve;
use learnable_linalg::vector;
use serde::{Deserialize, Serialize};

use crate::float::{Float, combine};

/// The height and the steepness of [`Activation::ScaledTanh`], which maps ±1 to ±1.
const SCALED: (f64, f64) = (1.7159, 2.0 / 3.0);

/// The function from a unit's net input a to its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// a itself.
    Identity,
    /// 1 / (1 + e⁻ᵃ).
    Logistic,
    /// tanh a.
    Tanh,
    /// LeCun's 1.7159 tanh(2a/3).
    ScaledTanh,
    /// max(a, 0).
    Relu,
    /// 1 if a > 0, else 0. It has no slope, so such units are wired by hand and not trained.
    Threshold,
}

impl Activation {
    /// Replaces net inputs by outputs.
    pub(crate) fn apply<T: Float>(self, values: &mut [T]) {
        let (zero, one) = (T::zero(), T::one());
        match self {
            Self::Identity => {}
            Self::Logistic => vector::logistic(values),
            Self::Tanh => vector::tanh(values),
            Self::ScaledTanh => {
                values.iter_mut().for_each(|a| *a *= T::nearest(SCALED.1));
                vector::tanh(values);
                values.iter_mut().for_each(|z| *z *= T::nearest(SCALED.0));
            }
            // Not `max`, which would turn the NaN of a diverged network into 0.
            Self::Relu => values.iter_mut().for_each(|a| *a = if *a < zero { zero } else { *a }),
            Self::Threshold => {
                values.iter_mut().for_each(|a| *a = if *a > zero { one } else { zero })
            }
        }
    }

    /// [`apply`](Self::apply), in a program.
    pub(crate) fn lower(self, builder: &mut Builder, inputs: Value) -> Value {
        match self {
            Self::Identity => inputs,
            Self::Logistic => builder.engine(Curve::Logistic(inputs.width()), inputs),
            Self::Tanh => builder.engine(Curve::Tanh(inputs.width()), inputs),
            Self::ScaledTanh => {
                let flatter = builder.with(Binary::Multiply, inputs, [SCALED.1]);
                let squashed = Self::Tanh.lower(builder, flatter);
                builder.with(Binary::Multiply, squashed, [SCALED.0])
            }
            Self::Relu => builder.with(Binary::Max, inputs, [0.0]),
            Self::Threshold => builder.with(Binary::Exceeds, inputs, [0.0]),
        }
    }

    /// Turns derivatives by the `outputs` into derivatives by the net inputs.
    pub(crate) fn pass_back<T: Float>(self, outputs: &[T], errors: &mut [T]) {
        // An arm for each function, so that no loop holds a branch.
        macro_rules! times_slope {
            ($($function:ident),*) => {
                match self {
                    Self::Identity => {}
                    $(Self::$function => {
                        combine(errors, outputs, |error, z| (error * Self::$function.slope(z)).flushed())
                    })*
                }
            };
        }
        times_slope!(Logistic, Tanh, ScaledTanh, Relu, Threshold);
    }

    /// The first derivative, where the output is `z`.
    #[inline(always)]
    pub(crate) fn slope<T: Float>(self, z: T) -> T {
        let (height, steepness) = (T::nearest(SCALED.0), T::nearest(SCALED.1));
        match self {
            Self::Identity => T::one(),
            Self::Logistic => z * (T::one() - z),
            Self::Tanh => T::one() - z * z,
            Self::ScaledTanh => steepness * (height - z * z / height),
            Self::Relu if z > T::zero() => T::one(),
            Self::Relu | Self::Threshold => T::zero(),
        }
    }

    /// The second derivative, where the output is `z`.
    pub(crate) fn curvature(self, z: f64) -> f64 {
        let slope_by_output = match self {
            Self::Logistic => 1.0 - 2.0 * z,
            Self::Tanh => -2.0 * z,
            Self::ScaledTanh => -2.0 * z * SCALED.1 / SCALED.0,
            Self::Identity | Self::Relu | Self::Threshold => 0.0,
        };
        slope_by_output * self.slope(z)
    }
}
