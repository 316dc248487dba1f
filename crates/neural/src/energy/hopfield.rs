//! The Hebbian associative memory (Hopfield, 1982).

use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_linalg::product;
use serde::{Deserialize, Serialize};

use super::{common_length, require_units};
use crate::stored::checked_on_loading;

/// A memory that finds a stored pattern from a part or a noisy copy of it (Hopfield, 1982).
///
/// Units are ±1, written `true` and `false`. The weights are wᵢⱼ = Σ sᵢsⱼ over the patterns s, with
/// none from a unit to itself. Recall lowers E = −½ Σ wᵢⱼsᵢsⱼ one unit at a time. N units take O(N²)
/// memory and hold about 0.14 N random patterns.
///
/// ```
/// # use learnable_core::prelude::*;
/// let stripes: Vec<_> = (0..12).map(|unit| unit % 2 == 0).collect();
/// let halves: Vec<_> = (0..12).map(|unit| unit < 6).collect();
/// let memory = learnable_neural::HopfieldMemory::store(&[&stripes, &halves], &Context::new())?;
/// let mut cue = halves.clone();
/// cue[3] = false;
/// assert_eq!(memory.recall(&cue, &Context::new())?.state, halves);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Hebbian")]
pub struct HopfieldMemory(Hebbian);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Hebbian {
    #[serde(with = "learnable_core::packed")]
    weights: Array2<f64>,
}

// Whole, symmetric weights make each flip lower the energy by at least 2, so that recall ends.
checked_on_loading!(HopfieldMemory, Hebbian, |it| {
    it.weights == it.weights.t()
        && it.weights.diag().iter().all(|&weight| weight == 0.0)
        && it.weights.iter().all(|&weight| weight == f64::from(weight as i32))
});

/// Where a [`HopfieldMemory`] came to rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recall {
    /// A state that no unit wants to change.
    pub state: Vec<bool>,
    /// The units that flipped on the way, in order.
    pub flips: Vec<usize>,
}

fn spin(is_on: bool) -> f64 {
    if is_on { 1.0 } else { -1.0 }
}

impl HopfieldMemory {
    /// Stores patterns of one length.
    ///
    /// # Errors
    /// If there is none, their lengths differ, or the weights exceed the memory budget.
    pub fn store(patterns: &[impl AsRef<[bool]>], context: &Context) -> Result<Self> {
        let n_units = common_length(patterns)?;
        context.allow_table((n_units, n_units), "a Hopfield memory", "use shorter patterns")?;
        let spins = Array2::from_shape_fn((patterns.len(), n_units), |(at, unit)| {
            spin(patterns[at].as_ref()[unit])
        });
        let mut weights = product(spins.t(), spins.view())?;
        weights.diag_mut().fill(0.0);
        Ok(Self(Hebbian { weights }))
    }

    /// The weights.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.0.weights.view()
    }

    /// E for a state.
    ///
    /// # Errors
    /// If it has another length than the patterns.
    pub fn energy(&self, state: &[bool]) -> Result<f64> {
        Ok(-0.5
            * self
                .fields(state)?
                .iter()
                .zip(state)
                .map(|(field, &is_on)| field * spin(is_on))
                .sum::<f64>())
    }

    /// Starts from `cue`, and sweeps the units in a new random order until none flips. A unit takes
    /// the sign of its field, and keeps its state if that is 0.
    ///
    /// # Errors
    /// If the cue has another length than the patterns.
    pub fn recall(&self, cue: &[bool], context: &Context) -> Result<Recall> {
        let (mut fields, mut state, mut flips) = (self.fields(cue)?, cue.to_vec(), Vec::new());
        let (mut order, mut random) = (Vec::from_iter(0..cue.len()), context.random());
        loop {
            let flipped_before = flips.len();
            order.shuffle(&mut random);
            for &unit in &order {
                if fields[unit] * spin(state[unit]) < 0.0 {
                    state[unit] = !state[unit];
                    fields.scaled_add(2.0 * spin(state[unit]), &self.0.weights.row(unit));
                    flips.push(unit);
                }
            }
            if flips.len() == flipped_before {
                return Ok(Recall { state, flips });
            }
        }
    }

    fn fields(&self, state: &[bool]) -> Result<Array1<f64>> {
        require_units("the state", state.len(), self.0.weights.nrows())?;
        Ok(self.0.weights.dot(&Array1::from_iter(state.iter().copied().map(spin))))
    }
}
