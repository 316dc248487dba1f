//! The bounds under the headline: for classes, the ranking, a constant, and segments.

use learnable_bounds::{auc_lower, hit_rate_lower, mcnemar, segment_upper};
use learnable_core::prelude::*;
use learnable_selection::metrics::Roc;
use serde::{Deserialize, Serialize};

use crate::Segments;
use crate::views::{View, Views};

/// What a certificate proves besides its headline. Each field holds with the certificate's confidence,
/// and its entries share that δ equally.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// Each class of the training rows.
    pub per_class: Vec<ClassBound>,
    /// Of two classes, the least chance that a row of the one outranks a row of the other.
    pub auc: Option<f64>,
    /// Whether the model is proven to err less than every constant answer.
    pub beats_constant: Option<bool>,
    /// Each segment that was asked for.
    pub segments: Vec<SegmentBound>,
}

/// What is proven of one class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassBound {
    /// Its label in the certified sample.
    pub label: usize,
    /// Its name, if the classes have any.
    pub name: Option<String>,
    /// The scored rows that have it.
    pub rows: usize,
    /// The least share of its rows that is predicted as it, or that has it in its conformal set.
    pub recall: f64,
    /// The least share of the rows predicted as it that have it, if any scored row was.
    pub precision: Option<f64>,
}

/// What is proven of one segment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SegmentBound {
    /// The column that divides the rows.
    pub column: String,
    /// What the rows have there. It is `None` for gaps.
    pub name: Option<String>,
    /// The scored rows that count in it.
    pub rows: usize,
    /// The most that the headline's rate can be in it.
    pub bound: f64,
}

/// For each class, its rows, the rows that are answered so, and those that are both.
struct Counts(Vec<[u64; 3]>);

/// A classifier's answers for unseen rows.
pub(crate) struct Answered<'a> {
    pub(crate) views: &'a Views,
    pub(crate) truth: &'a [usize],
    pub(crate) answers: &'a [Option<usize>],
    /// Those to speak of, ascending.
    pub(crate) classes: &'a [usize],
}

impl Answered<'_> {
    fn counts(&self, rows: impl Iterator<Item = usize>) -> Counts {
        let mut counts = vec![[0; 3]; self.classes.len()];
        for row in rows {
            let (truth, answer) = (Some(self.truth[row]), self.answers[row]);
            for (kind, label) in
                [truth, answer, truth.filter(|_| truth == answer)].into_iter().enumerate()
            {
                if let Some(Ok(at)) = label.map(|label| self.classes.binary_search(&label)) {
                    counts[at][kind] += 1;
                }
            }
        }
        Counts(counts)
    }

    /// Given how many rows have a class, or are answered so, the hits among them are binomial.
    pub(crate) fn per_class(&self, delta: f64) -> Result<Vec<ClassBound>> {
        let (all, statements) = (self.counts(0..self.truth.len()), 2 * self.classes.len() as u64);
        let in_views = Vec::from_iter(self.views.iter().map(|view| self.counts(view.drawn())));
        let least = |at: usize, among: usize| {
            let mut each = in_views
                .iter()
                .map(|it| hit_rate_lower(it.0[at][2], it.0[at][among], statements, delta));
            each.try_fold(1.0, |least, bound| {
                Ok::<_, Error>(bound.map_err(Error::other)?.min(least))
            })
        };
        let bound = |(at, &label): (usize, &usize)| {
            let [rows, answered, _] = all.0[at];
            let precision = (answered > 0).then(|| least(at, 1)).transpose()?;
            Ok(ClassBound {
                label,
                name: None,
                rows: rows as usize,
                recall: least(at, 0)?,
                precision,
            })
        };
        self.classes.iter().enumerate().map(bound).collect()
    }

    /// McNemar's test against each constant, on the rows that are answered. The claim needs all of
    /// them to pass, so they need not share δ.
    pub(crate) fn beats_constant(&self, delta: f64) -> Result<bool> {
        for view in self.views.iter() {
            let Counts(counts) =
                self.counts(view.drawn().filter(|&row| self.answers[row].is_some()));
            let right: u64 = counts.iter().map(|[.., hits]| hits).sum();
            for [rows, _, hits] in counts {
                if mcnemar(right - hits, rows - hits).map_err(Error::other)? > delta {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// Of `class` against the rest, by each row's `strength` of it.
pub(crate) fn auc(
    views: &Views,
    truth: &[usize],
    class: usize,
    strength: impl Fn(usize) -> f64,
    delta: f64,
) -> Result<f64> {
    views.least(|view| {
        let (is_own, scores): (Vec<_>, Vec<_>) =
            view.drawn().map(|row| (truth[row] == class, strength(row))).unzip();
        let own = is_own.iter().filter(|&&is_own| is_own).count();
        let area = Roc::new(&is_own, &scores).map_or(0.0, |roc| roc.area().clamp(0.0, 1.0));
        auc_lower(area, own as u64, (is_own.len() - own) as u64, delta)
    })
}

/// `miss` says whether a row is wrong, if it counts.
pub(crate) fn segments(
    views: &Views,
    all: &[Segments],
    miss: impl Fn(usize) -> Option<bool>,
    delta: f64,
) -> Result<Vec<SegmentBound>> {
    let (count, mut bounds) = (all.iter().map(|it| it.names.len() as u64).sum(), Vec::new());
    for Segments { column, names, of_row } in all {
        let tally = |rows: &mut dyn Iterator<Item = usize>| {
            let mut counts = vec![(0, 0); names.len()];
            for (at, is_wrong) in rows.filter_map(|row| of_row[row].zip(miss(row))) {
                let (wrong, all) = &mut counts[at];
                (*wrong, *all) = (*wrong + u64::from(is_wrong), *all + 1);
            }
            counts
        };
        let in_views = Vec::from_iter(views.iter().map(|view: &View| tally(&mut view.drawn())));
        for (at, (name, (_, rows))) in names.iter().zip(tally(&mut (0..of_row.len()))).enumerate() {
            let mut each = in_views
                .iter()
                .map(|counts| segment_upper(counts[at].0, counts[at].1, count, delta));
            let bound = each
                .try_fold(0.0, |most, bound| bound.map(|it| it.max(most)))
                .map_err(Error::other)?;
            bounds.push(SegmentBound {
                column: column.clone(),
                name: name.clone(),
                rows: rows as usize,
                bound,
            });
        }
    }
    Ok(bounds)
}
