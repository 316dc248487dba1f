//! The receiver operating characteristic.

use learnable_core::{Error, Result};

/// How well scores rank positive rows above negative ones, at every threshold.
///
/// ```
/// use learnable_selection::metrics::Roc;
///
/// let roc = Roc::new(&[false, false, true, true], &[0.1, 0.4, 0.35, 0.8])?;
/// assert_eq!(roc.area(), 0.75);
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    points: Vec<RocPoint>,
}

/// What comes of calling every row positive that scores `threshold` or more.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RocPoint {
    /// The least score that counts as positive.
    pub threshold: f64,
    /// The share of the negative rows that are called positive.
    pub false_positive_rate: f64,
    /// The share of the positive rows that are called positive, or recall.
    pub true_positive_rate: f64,
    /// The share of the rows called positive that are; 1 if none is called so.
    pub precision: f64,
}

impl Roc {
    /// Sorts the rows by score.
    ///
    /// # Errors
    /// If the lists differ in length, a score is NaN, or all rows are of one kind.
    pub fn new(is_positive: &[bool], scores: &[f64]) -> Result<Self> {
        super::require_pairs(is_positive.len(), scores.len())?;
        if let Some(row) = scores.iter().position(|score| score.is_nan()) {
            return Err(Error::data(format!("the score of row {row} is NaN")));
        }
        let positives = is_positive.iter().filter(|&&positive| positive).count();
        let negatives = is_positive.len() - positives;
        if positives == 0 || negatives == 0 {
            return Err(Error::data("a ROC curve needs both positive and negative rows"));
        }
        let point = |threshold, hits: usize, called: usize| RocPoint {
            threshold,
            false_positive_rate: (called - hits) as f64 / negatives as f64,
            true_positive_rate: hits as f64 / positives as f64,
            precision: if called == 0 { 1.0 } else { hits as f64 / called as f64 },
        };
        let mut rows: Vec<_> = scores.iter().copied().zip(is_positive.iter().copied()).collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut points, mut hits, mut called) = (vec![point(f64::INFINITY, 0, 0)], 0, 0);
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            hits += tied.iter().filter(|row| row.1).count();
            called += tied.len();
            points.push(point(tied[0].0, hits, called));
        }
        Ok(Self { points })
    }

    /// The origin, and then a point for each distinct score, from the highest down.
    pub fn points(&self) -> &[RocPoint] {
        &self.points
    }

    /// The area under the curve: the chance that a positive row outscores a negative one, with a
    /// tie counted as half.
    pub fn area(&self) -> f64 {
        self.sum_over_steps(|from, to| {
            let height = from.true_positive_rate.midpoint(to.true_positive_rate);
            (to.false_positive_rate - from.false_positive_rate) * height
        })
    }

    /// The mean, over the positive rows, of the precision at each one's score.
    pub fn average_precision(&self) -> f64 {
        self.sum_over_steps(|from, to| {
            (to.true_positive_rate - from.true_positive_rate) * to.precision
        })
    }

    fn sum_over_steps(&self, term: impl Fn(&RocPoint, &RocPoint) -> f64) -> f64 {
        self.points.windows(2).map(|step| term(&step[0], &step[1])).sum()
    }
}
