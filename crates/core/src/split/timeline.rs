//! Splits that train on earlier rows and test on later ones.

use std::collections::{BTreeMap, BTreeSet};

use super::Split;
use crate::{Context, Error, Result, Sample, setting};

/// Splits rows that have [times](Sample::with_times). Rows of one time stay on one side, and rows
/// of weight 0 are on neither.
///
/// No group is on both sides either. A group that begins in the test period is tested. Of those that
/// began before, a share is tested and loses its earlier rows, and the others lose their later ones.
///
/// ```
/// use learnable_core::{Timeline, prelude::*};
///
/// let days = Sample::unlabelled(Array2::<f64>::zeros((4, 1)))?.with_times(vec![3., 1., 2., 2.])?;
/// let folds = Timeline::of(&days).expect("it has times").folds(2, &Context::new())?;
/// assert_eq!((folds[0].train(), folds[0].test()), (&[1][..], &[2, 3][..]));
/// assert_eq!((folds[1].train(), folds[1].test()), (&[1, 2, 3][..], &[0][..]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The rows and their groups, from the earliest.
    rows: Vec<(usize, usize)>,
    /// The places among those at which a later time begins.
    cuts: Vec<usize>,
}

impl Timeline {
    /// That of `sample`, if it has times.
    pub fn of<T>(sample: &Sample<T>) -> Option<Self> {
        let times = sample.times()?;
        let time = |row: usize| times[row].max(f64::NEG_INFINITY);
        let group = |row: usize| sample.groups().map_or(row, |groups| groups[row]);
        let weighty = (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0);
        let mut rows = Vec::from_iter(weighty.map(|row| (row, group(row))));
        rows.sort_by(|a, b| time(a.0).total_cmp(&time(b.0)));
        let cuts = (1..rows.len()).filter(|&at| time(rows[at - 1].0) < time(rows[at].0)).collect();
        Some(Self { rows, cuts })
    }

    /// Cuts the rows into `folds` + 1 periods of nearly equal size. Each split tests on one, and
    /// trains on all before it. With too few distinct times, there are fewer splits.
    ///
    /// # Errors
    /// If `folds` is below 2, there are fewer than three times, the groups leave a side empty, or the
    /// splits do not fit the memory budget.
    pub fn folds(&self, folds: usize, context: &Context) -> Result<Vec<Split>> {
        let folds = setting::at_least("folds", folds, 2)?.min(self.cuts.len());
        if folds < 2 {
            return Err(Error::data(
                "to validate on later rows, there must be three distinct times",
            ));
        }
        context.allow_table((folds, self.rows.len()), "the list of folds", "use fewer folds")?;
        let (mut ends, mut first) = (Vec::new(), 0);
        for fold in 1..=folds {
            let free = &self.cuts[first..self.cuts.len() - (folds - fold)];
            let chosen = nearest(free, (fold * self.rows.len()) as f64 / (folds + 1) as f64);
            ends.push(free[chosen]);
            first += chosen + 1;
        }
        ends.push(self.rows.len());
        (0..folds).map(|fold| self.split(ends[fold], ends[fold + 1], fold, folds)).collect()
    }

    pub(super) fn has_later_rows(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// There must be [later rows](Self::has_later_rows).
    pub(super) fn hold_out(&self, share: f64) -> Result<Split> {
        let start = self.cuts[nearest(&self.cuts, (1.0 - share) * self.rows.len() as f64)];
        self.split(start, self.rows.len(), 0, share.recip().round().max(2.0) as usize)
    }

    /// Tests on the places from `start` to `end`. Of the groups that began earlier, it is the `turn`
    /// of one in `every`.
    fn split(&self, start: usize, end: usize, turn: usize, every: usize) -> Result<Split> {
        let (earlier, period) = (&self.rows[..start], &self.rows[start..end]);
        let present = BTreeSet::from_iter(period.iter().map(|&(_, group)| group));
        let old = earlier.iter().map(|&(_, group)| group).filter(|it| present.contains(it));
        let old = BTreeSet::from_iter(old);
        // A group that has all the earlier rows must keep them.
        let can_spare = earlier.iter().any(|it| it.1 != earlier[0].1);
        let has_turn = |place: usize| can_spare && place % every == turn % old.len();
        let is_tested = BTreeMap::from_iter(old.iter().zip(0..).map(|it| (it.0, has_turn(it.1))));
        let side = |rows: &[(usize, usize)], is_test: bool| {
            let own = rows.iter().filter(|it| is_tested.get(&it.1).is_none_or(|&is| is == is_test));
            let mut side = Vec::from_iter(own.map(|&(row, _)| row));
            side.sort_unstable();
            side
        };
        match (side(earlier, false), side(period, true)) {
            (train, test) if train.is_empty() || test.is_empty() => {
                Err(Error::data("there are too few groups to validate on later rows of other ones"))
            }
            (train, test) => Ok(Split { train, test }),
        }
    }
}

/// The index of the one of the ascending `cuts` that is nearest to `place`.
fn nearest(cuts: &[usize], place: f64) -> usize {
    let after = cuts.partition_point(|&cut| (cut as f64) < place).min(cuts.len() - 1);
    let distance = |at: usize| (cuts[at] as f64 - place).abs();
    if after > 0 && distance(after - 1) < distance(after) { after - 1 } else { after }
}
