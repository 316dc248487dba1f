//! What the states of an HMM emit.

use learnable_core::prelude::*;
use learnable_mixture::Gaussians;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::require_distributions;
pub(super) use sealed::Likelihoods;

/// The law of an observation in each state: [`Categorical`] or [`Gaussians`].
pub trait Emissions: Clone + PartialEq + Send + Sync {
    /// The observations of one sequence.
    type Sequence: Sync + ?Sized;

    /// The number of states.
    fn n_states(&self) -> usize;

    /// Its result cannot be named, which seals the trait.
    #[doc(hidden)]
    fn likelihoods<'a>(&self, sequence: &'a Self::Sequence) -> Result<Likelihoods<'a>>;
}

mod sealed {
    use std::borrow::Cow;

    /// Each state's log-likelihood of each kind of observation, and the kind at each time.
    pub struct Likelihoods<'a> {
        pub(in crate::hmm) logs: ndarray::Array2<f64>,
        pub(in crate::hmm) kinds: Cow<'a, [usize]>,
    }
}

/// Symbols numbered from 0, with each state's chance of each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Array2<f64>")]
pub struct Categorical(Array2<f64>);

impl TryFrom<Array2<f64>> for Categorical {
    type Error = Error;

    fn try_from(chances: Array2<f64>) -> Result<Self> {
        require_distributions("emissions", chances.view())?;
        Ok(Self(chances))
    }
}

impl Categorical {
    /// From a states × symbols table.
    ///
    /// # Errors
    /// If a row is no distribution.
    pub fn new(chances: Array2<f64>) -> Result<Self> {
        chances.try_into()
    }

    /// States × symbols.
    pub fn chances(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }
}

impl Emissions for Categorical {
    type Sequence = [usize];

    fn n_states(&self) -> usize {
        self.0.nrows()
    }

    fn likelihoods<'a>(&self, sequence: &'a [usize]) -> Result<Likelihoods<'a>> {
        let symbols = self.0.ncols();
        if let Some(time) = sequence.iter().position(|&symbol| symbol >= symbols) {
            let symbol = sequence[time];
            return Err(Error::data(format!(
                "the symbol at time {time} is {symbol}, but the model has only {symbols} symbols"
            )));
        }
        // A short sequence should not pay for a large alphabet.
        let (rows, kinds) = match sequence.len() < symbols {
            true => (sequence.to_vec(), (0..sequence.len()).collect()),
            false => ((0..symbols).collect(), sequence.into()),
        };
        let log = |(row, state): (usize, usize)| self.0[(state, rows[row])].ln();
        Ok(Likelihoods { logs: Array2::from_shape_fn((rows.len(), self.n_states()), log), kinds })
    }
}

impl Emissions for Gaussians {
    type Sequence = Features;

    fn n_states(&self) -> usize {
        self.n_components()
    }

    fn likelihoods<'a>(&self, sequence: &'a Features) -> Result<Likelihoods<'a>> {
        Ok(Likelihoods {
            logs: self.log_densities(sequence)?,
            kinds: (0..sequence.n_rows()).collect(),
        })
    }
}
