//! Passes over a node's values, four at a time and without a branch.
//!
//! Values that do not fill a vector are not read, so callers add [`LANES`] − 1 more. Lanes are joined
//! outside the loops, which the compiler would otherwise not vectorise.

use super::gini::Pair;
use crate::processor::vectorised;

pub(super) const LANES: usize = 4;
type Lanes = [f64; LANES];

/// The least and the greatest of `values`, and whether one is a gap.
#[inline]
pub(super) fn range(values: &[f64]) -> (f64, f64, bool) {
    // No comparison with a gap holds.
    let lower = |low: f64, value: f64| if value < low { value } else { low };
    let higher = |high: f64, value: f64| if value > high { value } else { high };
    let widen = |[low, high, gaps]: [Lanes; 3], &values: &Lanes| {
        let gaps = each(gaps, values, |gaps, value| gaps + value * 0.0);
        [each(low, values, lower), each(high, values, higher), gaps]
    };
    let start = [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(|it| [it; LANES]);
    let [low, high, gaps] = vectorised(
        #[inline(always)]
        || values.as_chunks().0.iter().fold(start, widen),
    );
    (joined(low, lower), joined(high, higher), joined(gaps, add).is_nan())
}

/// The two sums of each of a node's rows, with a 1 to count it. Lanes beyond the last have zeros.
#[derive(Default)]
pub(super) struct Pairs(Vec<[Lanes; 3]>);

impl Pairs {
    #[inline]
    pub(super) fn set(&mut self, pairs: impl ExactSizeIterator<Item = Pair>) {
        self.0.clear();
        self.0.resize(pairs.len().div_ceil(LANES), Default::default());
        for (at, [first, second]) in pairs.enumerate() {
            let terms = self.0[at / LANES].iter_mut().zip([first, second, 1.0]);
            terms.for_each(|(lanes, term)| lanes[at % LANES] = term);
        }
    }

    /// The sums and the number of the rows whose `values` are up to `threshold`.
    #[inline]
    pub(super) fn sum_up_to(&self, values: &[f64], threshold: f64) -> (Pair, usize) {
        let is_left = |value: f64, threshold: f64| if value <= threshold { 1.0 } else { 0.0 };
        let [first, second, count] = vectorised(
            #[inline(always)]
            || {
                let mut sums = [[0.0; LANES]; 3];
                for (&values, terms) in values.as_chunks().0.iter().zip(&self.0) {
                    let are_left = each(values, [threshold; LANES], is_left);
                    for (sums, &terms) in sums.iter_mut().zip(terms) {
                        *sums = each(*sums, each(terms, are_left, |term, it| term * it), add);
                    }
                }
                sums
            },
        );
        ([joined(first, add), joined(second, add)], joined(count, add) as usize)
    }
}

#[inline(always)]
fn add(a: f64, b: f64) -> f64 {
    a + b
}

#[inline(always)]
pub(super) fn each<const N: usize>(
    mut a: [f64; N],
    b: [f64; N],
    combine: impl Fn(f64, f64) -> f64,
) -> [f64; N] {
    for lane in 0..N {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}

#[inline(always)]
fn joined([a, b, c, d]: Lanes, join: impl Fn(f64, f64) -> f64) -> f64 {
    join(join(a, c), join(b, d))
}
