//! How far predictions are from the truth. Every function takes the truth first.
//!
//! All return an error if the two lists are empty or differ in length.

use crate::{Error, Result};

/// The number of rows whose predicted class is wrong.
pub fn mistakes(truth: &[usize], predicted: &[usize]) -> Result<usize> {
    Ok(pairs(truth, predicted)?.filter(|(truth, predicted)| truth != predicted).count())
}

/// The share of rows whose predicted class is wrong.
pub fn error_rate(truth: &[usize], predicted: &[usize]) -> Result<f64> {
    Ok(mistakes(truth, predicted)? as f64 / truth.len() as f64)
}

/// The share of rows whose predicted class is right.
pub fn accuracy(truth: &[usize], predicted: &[usize]) -> Result<f64> {
    Ok(1.0 - error_rate(truth, predicted)?)
}

/// How alike two partitions are, whatever they call their parts (Hubert and Arabie, 1985): 1 if
/// they are the same, and about 0 by chance.
///
/// ```
/// let index = learnable_core::metrics::adjusted_rand_index(&[0, 0, 1, 1], &[5, 5, 2, 3])?;
/// assert!((index - 4.0 / 7.0).abs() < 1e-15);
/// # Ok::<(), learnable_core::Error>(())
/// ```
pub fn adjusted_rand_index(truth: &[usize], predicted: &[usize]) -> Result<f64> {
    fn pairs_together<K: Ord>(keys: impl Iterator<Item = K>) -> f64 {
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable();
        let sizes = keys.chunk_by(K::eq).map(|part| part.len() as f64);
        sizes.map(|size| size * (size - 1.0) / 2.0).sum()
    }
    let both = pairs_together(pairs(truth, predicted)?);
    let [first, second] = [truth, predicted].map(|parts| pairs_together(parts.iter()));
    if both == first && both == second {
        return Ok(1.0);
    }
    let by_chance = first * second / pairs_together(truth.iter().map(|_| ()));
    Ok((both - by_chance) / (first.midpoint(second) - by_chance))
}

/// The mean of the squared differences.
pub fn mean_squared_error(truth: &[f64], predicted: &[f64]) -> Result<f64> {
    mean_loss(truth, predicted, |difference| difference * difference)
}

/// The square root of [`mean_squared_error`].
pub fn root_mean_squared_error(truth: &[f64], predicted: &[f64]) -> Result<f64> {
    mean_squared_error(truth, predicted).map(f64::sqrt)
}

/// The mean of the absolute differences.
pub fn mean_absolute_error(truth: &[f64], predicted: &[f64]) -> Result<f64> {
    mean_loss(truth, predicted, f64::abs)
}

/// The share of the truth's variance that the predictions explain: 1 is perfect, 0 is the mean's.
///
/// # Errors
/// Also if the truth is constant, since it then has no variance to explain.
pub fn r_squared(truth: &[f64], predicted: &[f64]) -> Result<f64> {
    let unexplained = mean_squared_error(truth, predicted)?;
    if truth.iter().all(|&value| value == truth[0]) {
        return Err(Error::data("R² is undefined when every true value is the same"));
    }
    let mean = truth.iter().sum::<f64>() / truth.len() as f64;
    Ok(1.0 - unexplained / mean_squared_error(truth, &vec![mean; truth.len()])?)
}

fn mean_loss(truth: &[f64], predicted: &[f64], loss: fn(f64) -> f64) -> Result<f64> {
    let total: f64 = pairs(truth, predicted)?.map(|(a, b)| loss(a - b)).sum();
    Ok(total / truth.len() as f64)
}

fn pairs<'a, T>(
    truth: &'a [T],
    predicted: &'a [T],
) -> Result<impl Iterator<Item = (&'a T, &'a T)>> {
    if truth.is_empty() || truth.len() != predicted.len() {
        return Err(Error::data(format!(
            "a metric needs one prediction for each of one or more rows, but got {} for {}",
            predicted.len(),
            truth.len()
        )));
    }
    Ok(truth.iter().zip(predicted))
}
