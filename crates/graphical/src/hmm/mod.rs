//! Hidden Markov models.

mod baum_welch;
mod emissions;
mod trellis;

use learnable_core::ColumnNames;
use learnable_core::prelude::*;
use learnable_mixture::Gaussians;
use ndarray::{ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

pub use baum_welch::BaumWelch;
pub use emissions::{Categorical, Emissions};
use trellis::Chain;

use crate::draw;

/// A hidden Markov model (Rabiner, 1989), whose states emit [`Categorical`] symbols or [`Gaussians`].
///
/// With k states, a pass over T observations takes O(Tk²) time and O(Tk) memory.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_graphical::{Categorical, Hmm};
///
/// let coins = Categorical::new(array![[0.5, 0.5], [0.05, 0.95]])?;
/// let casino = Hmm::new(array![1.0, 0.0], array![[0.9, 0.1], [0.1, 0.9]], coins)?;
/// let (states, _) = casino.viterbi(&[0, 0, 1, 1, 1, 1, 1, 1])?;
/// assert_eq!(states, [0, 0, 1, 1, 1, 1, 1, 1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts<E>", bound(deserialize = "E: Emissions + Deserialize<'de>"))]
pub struct Hmm<E>(Parts<E>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts<E> {
    start: Array1<f64>,
    #[serde(with = "learnable_core::packed")]
    transitions: Array2<f64>,
    emissions: E,
}

impl<E: Emissions> TryFrom<Parts<E>> for Hmm<E> {
    type Error = Error;

    fn try_from(parts: Parts<E>) -> Result<Self> {
        let states = parts.emissions.n_states();
        if (parts.start.len(), parts.transitions.dim()) != (states, (states, states)) {
            return Err(Error::data(format!(
                "the emissions have {states} states, so the start needs {states} chances and the \
                 transitions {states} × {states}"
            )));
        }
        require_distributions("start", parts.start.view().insert_axis(Axis(0)))?;
        require_distributions("transitions", parts.transitions.view())?;
        Ok(Self(parts))
    }
}

fn require_distributions(what: &str, table: ArrayView2<'_, f64>) -> Result<()> {
    let is_sound =
        |row: ArrayView1<'_, f64>| row.iter().all(|&p| p >= 0.0) && (row.sum() - 1.0).abs() < 1e-6;
    match table.outer_iter().position(|row| !is_sound(row)) {
        None => Ok(()),
        Some(row) => {
            Err(Error::data(format!("row {row} of the {what} must be chances that sum to 1")))
        }
    }
}

impl<E: Emissions> Hmm<E> {
    /// Row i of `transitions` has the chances of the state that follows state i.
    ///
    /// # Errors
    /// If the shapes do not fit, or `start` or a row is no distribution.
    pub fn new(start: Array1<f64>, transitions: Array2<f64>, emissions: E) -> Result<Self> {
        Parts { start, transitions, emissions }.try_into()
    }

    /// The chances of the first state.
    pub fn start(&self) -> ArrayView1<'_, f64> {
        self.0.start.view()
    }

    /// The chances of the next state, with a row for each present one.
    pub fn transitions(&self) -> ArrayView2<'_, f64> {
        self.0.transitions.view()
    }

    /// What each state emits.
    pub fn emissions(&self) -> &E {
        &self.0.emissions
    }

    /// ln P(sequence), which is −∞ for an impossible one.
    ///
    /// # Errors
    /// If an observation does not suit the emissions.
    pub fn log_likelihood(&self, sequence: &E::Sequence) -> Result<f64> {
        Ok(self.chain().log_likelihood(&self.0.emissions.likelihoods(sequence)?))
    }

    /// Times × states: each state's probability given the whole sequence, by forward-backward.
    ///
    /// # Errors
    /// If an observation does not suit the emissions, or the sequence is impossible.
    pub fn posteriors(&self, sequence: &E::Sequence) -> Result<Array2<f64>> {
        let smoothed = self.chain().smooth(&self.0.emissions.likelihoods(sequence)?)?;
        Ok(smoothed.posteriors.as_standard_layout().into_owned())
    }

    /// The most probable path of states, and ln P(path, sequence).
    ///
    /// # Errors
    /// As [`Hmm::posteriors`].
    pub fn viterbi(&self, sequence: &E::Sequence) -> Result<(Vec<usize>, f64)> {
        self.chain().viterbi(&self.0.emissions.likelihoods(sequence)?)
    }

    fn chain(&self) -> Chain<'_> {
        Chain { start: self.start(), transitions: self.transitions() }
    }

    fn path(&self, length: usize, context: &Context) -> Vec<usize> {
        let (mut random, mut chances) = (context.child(0).random(), self.start());
        let step = |_| {
            let state = draw(chances, &mut random);
            chances = self.0.transitions.row(state);
            state
        };
        (0..length).map(step).collect()
    }
}

impl Hmm<Categorical> {
    /// A random path of `length` states, and the symbols that it emits.
    pub fn sample(&self, length: usize, context: &Context) -> (Vec<usize>, Vec<usize>) {
        let (path, mut random) = (self.path(length, context), context.random());
        let chances = self.0.emissions.chances();
        let symbols = path.iter().map(|&state| draw(chances.row(state), &mut random)).collect();
        (path, symbols)
    }
}

impl Hmm<Gaussians> {
    fn over(self, columns: &ColumnNames) -> Self {
        Self(Parts { emissions: self.0.emissions.over(columns.clone()), ..self.0 })
    }

    /// A random path of `length` states, and the rows that it emits.
    pub fn sample(&self, length: usize, context: &Context) -> (Vec<usize>, Array2<f64>) {
        let (path, mut random) = (self.path(length, context), context.random());
        let mut rows = Array2::zeros((length, self.0.emissions.means().ncols()));
        for (mut row, &state) in rows.outer_iter_mut().zip(&path) {
            row.assign(&self.0.emissions.sample(state, &mut random));
        }
        (path, rows)
    }
}
