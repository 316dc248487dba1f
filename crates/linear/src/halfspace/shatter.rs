//! Which labellings halfspaces can give to a set of points.

use learnable_core::prelude::*;
use rayon::prelude::*;

use super::Halfspace;
use super::exact::IntegerPoints;

/// The most labels, over all the labellings tested, that one enumeration may spend.
const MOST_WORK: usize = 1 << 24;

impl Halfspace {
    /// Whether some halfspace has the points labelled `true` strictly inside it, and the others
    /// strictly outside.
    ///
    /// # Errors
    /// If there is not one label for each point.
    pub fn separates(&self, points: &Features, labels: &[bool]) -> Result<bool> {
        if labels.len() != points.n_rows() {
            let (found, n) = (labels.len(), points.n_rows());
            return Err(Error::data(format!("there are {found} labels for {n} points")));
        }
        IntegerPoints::new(points.rows()?, self.fit_intercept).separable(labels)
    }

    /// How many of the 2ᵐ labellings of m points it [`separates`](Self::separates), the two constant
    /// ones included. It solves up to m small linear programs for each that it finds.
    ///
    /// # Errors
    /// If there are too many to enumerate: some hundreds of thousands, or fewer for large m.
    pub fn labellings(&self, points: &Features) -> Result<usize> {
        self.enumerate(points, |_, _| true)
    }

    /// Whether it [`separates`](Self::separates) every labelling of the points.
    ///
    /// # Errors
    /// As [`Halfspace::labellings`].
    pub fn shatters(&self, points: &Features) -> Result<bool> {
        let is_all = |m: usize, count: usize| m < usize::BITS as usize && count == 1 << m;
        Ok(is_all(points.n_rows(), self.enumerate(points, is_all)?))
    }

    /// The most points of `n_features` coordinates that it shatters.
    pub fn vc_dimension(&self, n_features: usize) -> usize {
        n_features.saturating_add(self.fit_intercept.into())
    }

    /// The growth function: the most [`labellings`](Self::labellings) that any `n_points` points of
    /// `n_features` coordinates have, which points in general position attain.
    ///
    /// It is 2·Σ C(m − 1, i) over i below the VC dimension (Cover, 1965). The value is exact below
    /// 2⁵³, and infinite if it is too large for `f64`.
    pub fn growth(&self, n_points: usize, n_features: usize) -> f64 {
        if n_points == 0 {
            return 1.0;
        }
        let (mut sum, mut term) = (0.0_f64, 1.0_f64);
        for i in 0..self.vc_dimension(n_features).min(n_points) {
            sum += 2.0 * term;
            if sum.is_infinite() {
                break;
            }
            let (above, below) = (n_points - 1 - i, i + 1);
            term = if term < 2f64.powi(53) {
                (term as u128 * above as u128 / below as u128) as f64
            } else {
                term * (above as f64 / below as f64)
            };
        }
        sum
    }

    /// Adds a point at a time while `go_on(points so far, their labellings)`, and gives the last
    /// count. Only a labelling that can be separated has extensions that can.
    fn enumerate(&self, points: &Features, go_on: impl Fn(usize, usize) -> bool) -> Result<usize> {
        let integers = IntegerPoints::new(points.rows()?, self.fit_intercept);
        let (mut separable, mut count, mut work) = (vec![Vec::new()], 1, 0);
        for m in 1..=points.n_rows() {
            work += 2 * separable.len() * m;
            if work > MOST_WORK {
                return Err(Error::data(format!(
                    "the first {} of these points already have {count} labellings, too many to \
                     go on; `growth` counts those of points in general position",
                    m - 1
                )));
            }
            // Negating w flips every label, so the first may be fixed and the count doubled.
            let choices: &[bool] = if m == 1 { &[true] } else { &[true, false] };
            let extended = separable.par_iter().flat_map_iter(|labels: &Vec<bool>| {
                choices.iter().map(|&label| [labels.as_slice(), &[label]].concat())
            });
            let tested = extended.map(|labels| Ok(integers.separable(&labels)?.then_some(labels)));
            separable = tested.filter_map(Result::transpose).collect::<Result<_>>()?;
            count = 2 * separable.len();
            if !go_on(m, count) {
                break;
            }
        }
        Ok(count)
    }
}
