//! What differs between predicting classes and predicting numbers.

use learnable_core::Target;
use learnable_core::prelude::*;
use learnable_core::rand::seq::index;

/// Added to each class's count, so that a fold which lacks a class does not rule it out.
const SMOOTHING: f64 = 0.5;
/// Targets are skewed if none is negative, and they spread by more than this share of their mean.
const WIDE_SPREAD: f64 = 0.3;
/// The logarithm is taken of a target plus this share of the mean, since some may be 0.
const LOG_SHIFT: f64 = 0.05;

/// A sample of either task.
#[derive(Clone, Debug)]
pub(crate) enum Rows {
    Labelled(Sample<usize>),
    Measured(Sample<f64>),
}

/// Evaluates `$work` with `$sample` bound to the sample of either kind of [`Rows`].
macro_rules! with_sample {
    ($rows:expr, $sample:ident => $work:expr) => {
        match $rows {
            $crate::goal::Rows::Labelled($sample) => $work,
            $crate::goal::Rows::Measured($sample) => $work,
        }
    };
}
pub(crate) use with_sample;

impl From<Sample<usize>> for Rows {
    fn from(sample: Sample<usize>) -> Self {
        Self::Labelled(sample)
    }
}

impl From<Sample<f64>> for Rows {
    fn from(sample: Sample<f64>) -> Self {
        Self::Measured(sample)
    }
}

impl Rows {
    /// The rows that count, with weights of mean 1, so that their unit sets no penalty.
    pub(crate) fn of<T: Target>(sample: &Sample<T>) -> Result<Self>
    where
        Self: From<Sample<T>>,
    {
        if sample.features().is_gram() {
            return Err(Error::unsupported("auto needs features, not a precomputed kernel"));
        }
        let sample = sample.without_weightless()?;
        let mean = sample.total_weight() / sample.n_rows() as f64;
        let weights = sample.weights().map(|all| all.iter().map(|it| it / mean).collect());
        weights.into_iter().try_fold(sample, Sample::with_weights).map(Self::from)
    }

    pub(crate) fn features(&self) -> &Features {
        with_sample!(self, it => it.features())
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.features().n_rows()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        with_sample!(self, it => it.weight(row))
    }

    pub(crate) fn without_targets(&self) -> Sample<()> {
        with_sample!(self, it => it.without_targets())
    }

    pub(crate) fn are_labelled(&self) -> bool {
        matches!(self, Self::Labelled(_))
    }

    /// One for each class, or one for a number.
    pub(crate) fn n_outputs(&self) -> usize {
        if let Self::Labelled(sample) = self { sample.n_classes() } else { 1 }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self> {
        with_sample!(self, it => it.select(rows).map(Self::from))
    }

    pub(crate) fn with_features(&self, features: Features) -> Result<Self> {
        with_sample!(self, it => it.with_features(features).map(Self::from))
    }

    /// All rows or, if they are more than `most`, that many at random, and one of each class that those
    /// lack.
    pub(crate) fn at_most(&self, most: usize, context: &Context) -> Result<Self> {
        if self.n_rows() <= most {
            return Ok(self.clone());
        }
        let mut rows = some_of(self.n_rows(), most, context);
        if let Self::Labelled(sample) = self {
            let (labels, mut is_drawn) = (sample.targets(), vec![false; sample.n_classes()]);
            rows.iter().for_each(|&row| is_drawn[labels[row]] = true);
            let is_first = |&row: &usize| !std::mem::replace(&mut is_drawn[labels[row]], true);
            rows.extend((0..labels.len()).filter(is_first));
            rows.sort_unstable();
        }
        self.select(&rows)
    }

    /// The best constant: each class's share, or the mean.
    pub(crate) fn constant(&self) -> Vec<f64> {
        match self {
            Self::Labelled(sample) => {
                let totals = sample.class_totals();
                let all = sample.total_weight() + SMOOTHING * totals.len() as f64;
                totals.iter().map(|total| (total + SMOOTHING) / all).collect()
            }
            Self::Measured(sample) => vec![moments(sample, sample.targets()).0],
        }
    }

    /// Rows × outputs: 1 for a row's class and 0 for the others, or its number.
    pub(crate) fn truths(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.n_rows(), self.n_outputs()), |(row, output)| match self {
            Self::Labelled(sample) => f64::from(sample.targets()[row] == output),
            Self::Measured(sample) => sample.targets()[row],
        })
    }

    /// What to add to the targets before taking their logarithms, if those are worth a try.
    pub(crate) fn log_shift(&self) -> Option<f64> {
        let Self::Measured(sample) = self else { return None };
        let (mean, spread) = moments(sample, sample.targets());
        let is_skewed = spread > WIDE_SPREAD * mean && sample.targets().iter().all(|&it| it >= 0.0);
        is_skewed.then_some(LOG_SHIFT * mean)
    }
}

/// The mean and the standard deviation of `values`, under the weights of `sample`.
pub(crate) fn moments<T>(sample: &Sample<T>, values: &[f64]) -> (f64, f64) {
    let total = sample.total_weight();
    let mean_of = |term: &dyn Fn(f64) -> f64| -> f64 {
        values.iter().enumerate().map(|(row, &it)| sample.weight(row) / total * term(it)).sum()
    };
    // From the first, so that the mean of equal values is exactly that value.
    let mean = values[0] + mean_of(&|it| it - values[0]);
    let unit = values.iter().fold(f64::MIN_POSITIVE, |most, it| most.max((it - mean).abs()));
    (mean, unit * mean_of(&|it| ((it - mean) / unit).powi(2)).sqrt())
}

/// Up to `most` of the numbers below `count`, at random. They ascend.
pub(crate) fn some_of(count: usize, most: usize, context: &Context) -> Vec<usize> {
    let mut chosen = index::sample(&mut context.random(), count, most.min(count)).into_vec();
    chosen.sort_unstable();
    chosen
}
