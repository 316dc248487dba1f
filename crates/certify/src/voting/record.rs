//! How often each member, and each pair of members, errs on rows outside their bags.

use learnable_core::prelude::*;
use learnable_ensemble::Bag;
use rayon::prelude::*;

/// What the bounds need of a vote's weights: the members' mean error, the pairs' mean joint error,
/// and the relative entropy to equal weights.
pub(super) type Moments = [f64; 3];

pub(super) struct Record {
    /// The joint error of each pair. The diagonal has each member's own.
    joint: Array2<f64>,
    /// The fewest rows outside one bag.
    pub(super) least_single: u64,
    /// The fewest rows outside both of two bags.
    pub(super) least_pair: u64,
}

/// A set of rows, as bits.
struct Rows(Vec<u64>);

impl Rows {
    fn new(n_rows: usize, rows: impl Iterator<Item = usize>) -> Self {
        let mut words = vec![0; n_rows.div_ceil(64)];
        rows.for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self(words)
    }

    fn count_shared(&self, other: &Self) -> u64 {
        self.0.iter().zip(&other.0).map(|(a, b)| u64::from((a & b).count_ones())).sum()
    }
}

impl Record {
    pub(super) fn new(
        members: &[impl Classifier],
        bags: &[Bag],
        sample: &Sample<usize>,
    ) -> Result<Self> {
        let sets = |(member, bag): (&_, &Bag)| {
            let predicted = Classifier::predict(member, sample.features())?;
            let wrong =
                bag.left_out().filter(|&row| predicted.get(row) != sample.targets().get(row));
            Ok((Rows::new(sample.n_rows(), bag.left_out()), Rows::new(sample.n_rows(), wrong)))
        };
        let sets: Vec<_> = members.par_iter().zip(bags).map(sets).collect::<Result<_>>()?;
        let (mut joint, mut least_pair) = (Array2::zeros((sets.len(), sets.len())), u64::MAX);
        for (i, (unseen, wrong)) in sets.iter().enumerate() {
            for (j, other) in sets[..=i].iter().enumerate() {
                let rows = unseen.count_shared(&other.0);
                let error = wrong.count_shared(&other.1) as f64 / rows.max(1) as f64;
                (joint[(i, j)], joint[(j, i)], least_pair) = (error, error, least_pair.min(rows));
            }
        }
        let least_single = sets.iter().map(|(unseen, _)| unseen.count_shared(unseen)).min();
        Ok(Self { joint, least_single: least_single.unwrap_or(0), least_pair })
    }

    pub(super) fn equal_weights(&self) -> Array1<f64> {
        Array1::from_elem(self.joint.nrows(), 1.0 / self.joint.nrows() as f64)
    }

    pub(super) fn moments(&self, weights: &Array1<f64>) -> Moments {
        let [singles, doubled_pairs, log_ratios] = self.gradients(weights);
        [singles.dot(weights), doubled_pairs.dot(weights) / 2.0, log_ratios.dot(weights)]
    }

    /// The gradient of each of the [`Moments`], but for a constant.
    pub(super) fn gradients(&self, weights: &Array1<f64>) -> [Array1<f64>; 3] {
        let log_ratio = |weight: f64| (weight * weights.len() as f64).max(f64::MIN_POSITIVE).ln();
        [self.joint.diag().to_owned(), 2.0 * self.joint.dot(weights), weights.mapv(log_ratio)]
    }
}
