//! Empirical risk minimisation over unions of intervals.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Summary, Tags};
use serde::{Deserialize, Serialize};

use super::{is_interval, require_two_classes};
use crate::weighted::Weighted;

/// Settings for learning a union of at most k intervals of one feature, a class of VC dimension 2k.
///
/// This is exact empirical risk minimisation (ERM): dynamic programming finds the union with the
/// least weight of mistakes, in O(n log n + nk) time and O(nk) memory. Of several, it takes one with
/// the fewest intervals. It takes two classes and no more.
/// An end lies midway between two training values, or on the outermost one.
///
/// ```
/// # use learnable_core::prelude::*;
/// let sample = Sample::new(array![[0.0], [2.0], [4.0], [6.0], [8.0]], vec![0, 1, 0, 1, 1])?;
/// let model = learnable_linear::Intervals::new().max_intervals(2).fit(&sample)?;
/// assert_eq!(model.intervals(), [(1.0, 3.0), (5.0, 8.0)]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Intervals {
    /// The most intervals, k.
    #[setting(default = 1, domain = AtLeast(1), search = 1..=20)]
    max_intervals: usize,
}

impl Estimator for Intervals {
    fn tags(&self) -> Tags {
        Tags::new().unscaled()
    }
}

impl Learner<usize> for Intervals {
    type Model = IntervalsModel;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<IntervalsModel> {
        self.check_domains()?;
        context.install(|| {
            require_two_classes(sample, "intervals")?;
            if sample.n_features() != 1 {
                return Err(Error::unsupported(format!(
                    "intervals take one feature, but these rows have {}",
                    sample.n_features()
                )));
            }
            let (values, weights) = distinct_values(&Weighted::of(sample)?);
            let stretches = 2 * self.max_intervals.min(values.len()) + 1;
            context.allow_table(
                (values.len(), stretches),
                "the search",
                "lower `max_intervals`",
            )?;

            // Rounding may put a midpoint on the outside value, and an interval holds its ends.
            let end = |inside: usize, outside: Option<&f64>| {
                let middle = outside.map(|outside| outside.midpoint(values[inside]));
                middle.filter(|middle| Some(middle) != outside).unwrap_or(values[inside])
            };
            let (mut intervals, mut first) = (Vec::new(), 0);
            for run in best_labels(&weights, stretches).chunk_by(PartialEq::eq) {
                let next = first + run.len();
                if run[0] == 1 {
                    intervals.push((
                        end(first, values[..first].last()),
                        end(next - 1, values.get(next)),
                    ));
                }
                first = next;
            }
            let names = ColumnNames::of(sample.features());
            Parts { intervals, n_classes: sample.n_classes(), names }.try_into()
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// The values in ascending order, and the weight of each class at each.
fn distinct_values(data: &Weighted<usize>) -> (Vec<f64>, Vec<[f64; 2]>) {
    let mut points: Vec<_> = data.rows().iter().map(|row| row.get(0)).enumerate().collect();
    points.sort_by(|a, b| a.1.total_cmp(&b.1));
    let merge = |equal: &[(usize, f64)]| {
        let mut weights = [0.0; 2];
        equal.iter().for_each(|&(row, _)| weights[data.targets[row]] += data.weights[row]);
        (equal[0].1, weights)
    };
    points.chunk_by(|a, b| a.1 == b.1).map(merge).unzip()
}

/// The cheapest labels that form at most `stretches` runs of class 0, 1, 0, … in turn, of which the
/// first may be empty.
fn best_labels(weights: &[[f64; 2]], stretches: usize) -> Vec<usize> {
    // The least cost so far of being in each stretch, and whether a value began its stretch.
    let mut costs = vec![f64::INFINITY; stretches];
    costs[0] = 0.0;
    let mut begins = Array2::from_elem((weights.len(), stretches), false);
    for (weight, mut begins) in weights.iter().zip(begins.rows_mut()) {
        for stretch in (0..stretches).rev() {
            begins[stretch] = stretch > 0 && costs[stretch - 1] < costs[stretch];
            let before = costs[stretch - usize::from(begins[stretch])];
            costs[stretch] = before + weight[1 - stretch % 2];
        }
    }
    let mut stretch = (0..stretches).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
    let mut labels = vec![0; weights.len()];
    for (value, label) in labels.iter_mut().enumerate().rev() {
        *label = stretch % 2;
        stretch -= usize::from(begins[(value, stretch)]);
    }
    labels
}

/// Fitted [`Intervals`]: class 1 inside them and on their ends, class 0 elsewhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct IntervalsModel(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    intervals: Vec<(f64, f64)>,
    n_classes: usize,
    #[serde(default)]
    names: ColumnNames,
}

impl TryFrom<Parts> for IntervalsModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let Parts { intervals, n_classes, .. } = &parts;
        let is_sound = intervals.iter().all(is_interval)
            && intervals.is_sorted_by(|a, b| a.1 < b.0)
            && (*n_classes == 2 || (*n_classes == 1 && intervals.is_empty()));
        if is_sound {
            Ok(Self(parts))
        } else {
            Err(Error::damaged("its intervals are out of order"))
        }
    }
}

impl IntervalsModel {
    /// Disjoint closed intervals, ascending.
    pub fn intervals(&self) -> &[(f64, f64)] {
        &self.0.intervals
    }
}

impl Classifier for IntervalsModel {
    fn n_classes(&self) -> usize {
        self.0.n_classes
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        let features = self.0.names.arrange(features, 1)?;
        let class = |x: f64| {
            let next = self.intervals().partition_point(|&(_, high)| high < x);
            usize::from(self.intervals().get(next).is_some_and(|&(low, _)| low <= x))
        };
        Ok(features.rows()?.iter().map(|row| class(row.get(0))).collect())
    }
}

impl Fitted for IntervalsModel {
    fn summary(&self) -> Summary {
        Summary::direct().count("intervals", self.intervals().len())
    }
}
