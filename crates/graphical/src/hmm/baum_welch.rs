//! EM for hidden Markov models.

use std::borrow::{Borrow, Cow};

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{ColumnNames, MOST_CLASSES};
use learnable_linalg::{Em, EmHistory, LatentModel};
use learnable_mixture::{Covariance, Gaussians, KMeans};
use ndarray::{ArrayView2, Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::trellis::Smoothed;
use super::{Categorical, Emissions, Hmm};

/// A state with fewer expected visits has nothing to be estimated from.
const LEAST_VISITS: f64 = 1e-100;

/// Settings for learning an [`Hmm`] from any number of sequences, by EM (Baum, Petrie, Soules and
/// Weiss, 1970).
///
/// With k states and T observations in all, a step takes O(Tk²) time and O(Tk) memory.
/// A state that the data never visits, or never leaves, keeps the chances that it had. One that
/// is never visited also keeps its mean, and its covariance as far as `covariance_type` allows.
///
/// ```
/// # use learnable_core::prelude::*;
/// let beats = [[0, 1].repeat(50)];
/// let (hmm, _) = learnable_graphical::BaumWelch::new().n_init(5).fit_symbols(&beats, &Context::new())?;
/// assert!(hmm.transitions()[(0, 1)] > 0.99 && hmm.transitions()[(1, 0)] > 0.99);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct BaumWelch {
    /// The number of hidden states.
    #[setting(default = 2, domain = AtLeast(1))]
    n_states: usize,
    /// The number of random starts, of which the most likely result is kept.
    #[setting(default = 1, domain = AtLeast(1))]
    n_init: usize,
    /// The most steps from each start.
    #[setting(default = 1000, domain = AtLeast(1))]
    max_iter: usize,
    /// Stops once a step gains less than this in total log-likelihood.
    #[setting(default = 1e-3, domain = NonNegative)]
    tol: f64,
    /// The form of Gaussian emissions' covariances.
    #[setting(default = Covariance::Diag)]
    covariance_type: Covariance,
    /// What is added to Gaussian emissions' variances.
    #[setting(default = 1e-6, domain = NonNegative)]
    reg_covar: f64,
}

impl BaumWelch {
    /// Learns categorical emissions, over the symbols up to the largest that occurs.
    ///
    /// # Errors
    /// If a setting is outside its domain, or there is no symbol.
    pub fn fit_symbols(
        &self,
        sequences: &[impl Borrow<[usize]>],
        context: &Context,
    ) -> Result<(Hmm<Categorical>, EmHistory)> {
        self.check_domains()?;
        let problem = symbol_problem(sequences, self.n_states, context)?;
        let largest = problem.sequences.iter().copied().flatten().fold(0, |most, &s| s.max(most));
        if largest >= MOST_CLASSES {
            return Err(Error::data(format!(
                "symbol {largest} is too large; number them with `Classes`"
            )));
        }
        let (states, symbols) = (self.n_states, largest + 1);
        context.allow_table((states, symbols), "the table of emissions", "use fewer states")?;
        let start = |context: &Context| {
            let mut random = context.random();
            let mut rows = |shape| {
                let weights = Array2::from_shape_simple_fn(shape, || {
                    1e-3 - (1.0 - random.random::<f64>()).ln()
                });
                &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1))
            };
            Hmm::new(
                uniform(states),
                rows((states, states)),
                Categorical::new(rows((states, symbols)))?,
            )
        };
        self.em().best_of(self.n_init, &problem, start, context)
    }

    /// Learns categorical emissions from `start`, whose zeros stay zero.
    ///
    /// # Errors
    /// As [`BaumWelch::fit_symbols`], and if `start` cannot emit a sequence.
    pub fn fit_symbols_from(
        &self,
        start: Hmm<Categorical>,
        sequences: &[impl Borrow<[usize]>],
        context: &Context,
    ) -> Result<(Hmm<Categorical>, EmHistory)> {
        self.check_domains()?;
        self.em().run(&symbol_problem(sequences, start.start().len(), context)?, start, context)
    }

    /// Learns Gaussian emissions, starting from k-means. Each sequence has a row for each time.
    ///
    /// # Errors
    /// If a setting is outside its domain, the widths differ, or there are fewer distinct rows
    /// than states.
    pub fn fit_rows(
        &self,
        sequences: &[Features],
        context: &Context,
    ) -> Result<(Hmm<Gaussians>, EmHistory)> {
        self.check_domains()?;
        context.install(|| {
            let (columns, sequences) = &alike(sequences)?;
            let (rows, states) = (joined(sequences)?, self.n_states);
            let problem = self.row_problem(sequences, &rows, states, context)?;
            let start = |context: &Context| {
                let centres = KMeans::new()
                    .n_clusters(states)
                    .fit_with(&Sample::unlabelled(&rows)?, context)?;
                let memberships = Array2::eye(states).select(Axis(0), &centres.predict(&rows)?);
                let transitions = Array2::from_elem((states, states), 1.0 / states as f64);
                Hmm::new(
                    uniform(states),
                    transitions,
                    self.gaussians(&rows, memberships.view(), context)?,
                )
            };
            let (hmm, history) = self.em().best_of(self.n_init, &problem, start, context)?;
            Ok((hmm.over(columns), history))
        })
    }

    /// Learns Gaussian emissions from `start`, whose zeros stay zero.
    ///
    /// # Errors
    /// As [`BaumWelch::fit_rows`].
    pub fn fit_rows_from(
        &self,
        start: Hmm<Gaussians>,
        sequences: &[Features],
        context: &Context,
    ) -> Result<(Hmm<Gaussians>, EmHistory)> {
        self.check_domains()?;
        context.install(|| {
            let arranged = |rows| start.emissions().arrange(rows).map(Cow::into_owned);
            let (columns, sequences) =
                &alike(&sequences.iter().map(arranged).collect::<Result<Vec<_>>>()?)?;
            let rows = joined(sequences)?;
            let problem = self.row_problem(sequences, &rows, start.start().len(), context)?;
            let (hmm, history) = self.em().run(&problem, start, context)?;
            Ok((hmm.over(columns), history))
        })
    }

    fn em(&self) -> Em {
        Em::new().max_iter(self.max_iter).tol(self.tol)
    }

    fn gaussians(
        &self,
        rows: &Features,
        memberships: ArrayView2<'_, f64>,
        context: &Context,
    ) -> Result<Gaussians> {
        Gaussians::estimate(rows, memberships, self.covariance_type, self.reg_covar, context)
    }

    fn row_problem<'a>(
        &'a self,
        sequences: &'a [Features],
        rows: &'a Features,
        states: usize,
        context: &'a Context,
    ) -> Result<Problem<'a, Gaussians>> {
        allow(rows.n_rows(), states, context)?;
        let refit = |_: &[&Features], smoothed: &[Smoothed], current: &Gaussians| {
            let parts: Vec<_> = smoothed.iter().map(|each| each.posteriors.view()).collect();
            let memberships = concatenate(Axis(0), &parts).map_err(Error::other)?;
            let visits = memberships.sum_axis(Axis(0));
            let visited = Vec::from_iter((0..visits.len()).filter(|&s| visits[s] >= LEAST_VISITS));
            if visited.len() == visits.len() {
                return self.gaussians(rows, memberships.view(), context);
            }
            let found =
                self.gaussians(rows, memberships.select(Axis(1), &visited).view(), context)?;
            replaced(current, &visited, &found, self.covariance_type)
        };
        Ok(Problem { sequences: sequences.iter().collect(), refit: Box::new(refit) })
    }
}

/// `current`, with the laws of `states` replaced by those `found`, and all in the given `form`.
fn replaced(
    current: &Gaussians,
    states: &[usize],
    found: &Gaussians,
    form: Covariance,
) -> Result<Gaussians> {
    let mut means = current.means().to_owned();
    for (&state, mean) in states.iter().zip(found.means().outer_iter()) {
        means.row_mut(state).assign(&mean);
    }
    if matches!(form, Covariance::Diag | Covariance::Spherical) {
        let mut variances = Array2::zeros(means.dim());
        let laws = current
            .covariances()
            .enumerate()
            .chain(states.iter().copied().zip(found.covariances()));
        for (state, covariance) in laws {
            match covariance.diag() {
                own if form == Covariance::Diag => variances.row_mut(state).assign(&own),
                own => variances.row_mut(state).fill(own.sum() / own.len() as f64),
            }
        }
        return Gaussians::diagonal(means, variances);
    }
    let mut covariances = Vec::from_iter(current.covariances());
    for (&state, covariance) in states.iter().zip(found.covariances()) {
        if form == Covariance::Tied {
            covariances.fill(covariance);
            break;
        }
        covariances[state] = covariance;
    }
    Gaussians::full(means, covariances)
}

fn symbol_problem<'a>(
    sequences: &'a [impl Borrow<[usize]>],
    states: usize,
    context: &Context,
) -> Result<Problem<'a, Categorical>> {
    let sequences: Vec<&[usize]> = sequences.iter().map(Borrow::borrow).collect();
    allow(sequences.iter().map(|sequence| sequence.len()).sum(), states, context)?;
    Ok(Problem { sequences, refit: Box::new(count_symbols) })
}

fn count_symbols(
    sequences: &[&[usize]],
    smoothed: &[Smoothed],
    current: &Categorical,
) -> Result<Categorical> {
    let mut counts = Array2::<f64>::zeros(current.chances().t().dim());
    for (sequence, smoothed) in sequences.iter().zip(smoothed) {
        for (&symbol, posterior) in sequence.iter().zip(smoothed.posteriors.outer_iter()) {
            let sums = counts.row_mut(symbol).into_slice().expect("it is row-major");
            let chances = posterior.to_slice().expect("it is row-major");
            sums.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += chance);
        }
    }
    Categorical::new(normalised(counts.reversed_axes(), current.chances()))
}

fn allow(observations: usize, states: usize, context: &Context) -> Result<()> {
    if observations == 0 {
        return Err(Error::data("the sequences hold no observation"));
    }
    let shape = (observations.saturating_add(states.saturating_mul(8)), states);
    context.allow_table(shape, "Baum-Welch", "use fewer states")
}

/// The names of the first sequence's columns, and every sequence with its columns in that order.
fn alike(sequences: &[Features]) -> Result<(ColumnNames, Vec<Features>)> {
    let columns = sequences.first().map(ColumnNames::of).unwrap_or_default();
    let arranged = |rows| columns.arrange(rows, sequences[0].n_features()).map(Cow::into_owned);
    let sequences = sequences.iter().map(arranged).collect::<Result<_>>()?;
    Ok((columns, sequences))
}

fn joined(sequences: &[Features]) -> Result<Features> {
    let parts = sequences.iter().map(Features::to_dense).collect::<Result<Vec<_>>>()?;
    let all = concatenate(Axis(0), &Vec::from_iter(parts.iter().map(|part| part.view())));
    Features::new(all.map_err(|_| Error::data("there is no sequence"))?)
}

fn uniform(states: usize) -> Array1<f64> {
    Array1::from_elem(states, 1.0 / states as f64)
}

/// Rows of counts as distributions. A row without counts is taken from `current`.
fn normalised(mut counts: Array2<f64>, current: ArrayView2<'_, f64>) -> Array2<f64> {
    for (mut row, current) in counts.outer_iter_mut().zip(current.outer_iter()) {
        match row.sum() {
            total if total.is_normal() => row /= total,
            _ => row.assign(&current),
        }
    }
    counts
}

/// The emissions' M-step.
type Refit<'a, E> =
    dyn Fn(&[&<E as Emissions>::Sequence], &[Smoothed], &E) -> Result<E> + Sync + 'a;

struct Problem<'a, E: Emissions> {
    sequences: Vec<&'a E::Sequence>,
    refit: Box<Refit<'a, E>>,
}

impl<E: Emissions> LatentModel for Problem<'_, E> {
    type Parameters = Hmm<E>;
    type Statistics = Vec<Smoothed>;

    fn expect(&self, hmm: &Hmm<E>) -> Result<(Vec<Smoothed>, f64)> {
        let smooth =
            |sequence: &&E::Sequence| hmm.chain().smooth(&hmm.emissions().likelihoods(sequence)?);
        let smoothed = self.sequences.par_iter().map(smooth).collect::<Result<Vec<_>>>()?;
        let log_likelihood = smoothed.iter().map(|each| each.log_likelihood).sum();
        Ok((smoothed, log_likelihood))
    }

    fn maximize(&self, smoothed: Vec<Smoothed>, hmm: &Hmm<E>) -> Result<Hmm<E>> {
        let (mut firsts, mut moves) =
            (Array1::zeros(hmm.start().len()), Array2::zeros(hmm.transitions().dim()));
        for each in smoothed.iter().filter(|each| each.posteriors.nrows() > 0) {
            firsts += &each.posteriors.row(0);
            moves += &each.moves;
        }
        let emissions = (self.refit)(&self.sequences, &smoothed, hmm.emissions())?;
        Hmm::new(&firsts / firsts.sum(), normalised(moves, hmm.transitions()), emissions)
    }
}
