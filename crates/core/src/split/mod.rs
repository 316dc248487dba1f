//! Division of row indices into a training side and a test side.

mod timeline;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

pub use timeline::Timeline;

use crate::{Context, Error, Result, Sample, setting};

/// Two disjoint, non-empty sets of rows, each in ascending order. Together they cover a sample,
/// unless a [`Timeline`] made them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    train: Vec<usize>,
    test: Vec<usize>,
}

impl Split {
    /// Holds out the rows where `is_test` is true.
    ///
    /// # Errors
    /// If either side would be empty.
    pub fn from_mask(is_test: &[bool]) -> Result<Self> {
        let (test, train): (Vec<_>, Vec<_>) = (0..is_test.len()).partition(|&row| is_test[row]);
        if train.is_empty() || test.is_empty() {
            return Err(Error::data(format!(
                "a split needs rows on both sides, but has {} to train on and {} to test on",
                train.len(),
                test.len()
            )));
        }
        Ok(Self { train, test })
    }

    /// The rows to train on.
    pub fn train(&self) -> &[usize] {
        &self.train
    }

    /// The rows to test on.
    pub fn test(&self) -> &[usize] {
        &self.test
    }
}

/// Draws splits of a sample. Rows of one group always stay on one side.
///
/// Rows of weight 0 count for nothing, so the others are split as if they were absent. They go with
/// their group if it has any weight, and otherwise to the training side.
///
/// ```
/// use learnable_core::{Splitter, prelude::*};
///
/// let sample = Sample::new(Array2::<f64>::zeros((8, 1)), vec![0, 0, 0, 0, 1, 1, 1, 1])?;
/// let split = Splitter::stratified(&sample).hold_out(0.25, &Context::new())?;
/// let (_, test) = sample.split(&split)?;
/// assert_eq!(test.targets(), [0, 1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Splitter {
    units: Vec<Unit>,
    n_rows: usize,
    /// What the units are, for messages.
    noun: &'static str,
    timeline: Option<Timeline>,
}

/// Rows that move together: a group, or a single row.
#[derive(Clone, Debug)]
struct Unit {
    rows: Vec<usize>,
    /// How many of them have any weight: at least one.
    size: usize,
    stratum: usize,
}

impl Splitter {
    /// Splits without looking at the targets.
    pub fn new<T>(sample: &Sample<T>) -> Self {
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for row in 0..sample.n_rows() {
            groups.entry(sample.groups().map_or(row, |groups| groups[row])).or_default().push(row);
        }
        let n_groups = groups.len();
        let unit = |rows: Vec<usize>| {
            let size = rows.iter().filter(|&&row| sample.weight(row) > 0.0).count();
            (size > 0).then_some(Unit { rows, size, stratum: 0 })
        };
        let units: Vec<_> = groups.into_values().filter_map(unit).collect();
        let noun = match (n_groups == sample.n_rows(), units.len() == n_groups) {
            (true, true) => "rows",
            (true, false) => "rows of positive weight",
            (false, true) => "groups",
            (false, false) => "groups of positive weight",
        };
        Self { units, n_rows: sample.n_rows(), noun, timeline: Timeline::of(sample) }
    }

    /// Splits so that each side has the classes in the sample's proportions, to within one row.
    /// A group counts under its commonest class.
    pub fn stratified(sample: &Sample<usize>) -> Self {
        let mut splitter = Self::new(sample);
        for unit in &mut splitter.units {
            let counted = unit.rows.iter().filter(|&&row| sample.weight(row) > 0.0);
            let mut labels: Vec<_> = counted.map(|&row| sample.targets()[row]).collect();
            labels.sort_unstable();
            let commonest = labels.chunk_by(PartialEq::eq).min_by_key(|run| Reverse(run.len()));
            unit.stratum = commonest.map_or(0, |run| run[0]);
        }
        splitter
    }

    /// The same, but for taking no notice of times.
    #[must_use]
    pub fn at_random(self) -> Self {
        Self { timeline: None, ..self }
    }

    /// Whether the rows have two or more times, so that [`hold_out`](Self::hold_out) takes the latest.
    pub fn holds_out_latest(&self) -> bool {
        self.timeline.as_ref().is_some_and(Timeline::has_later_rows)
    }

    /// The most folds there can be: the number of groups, or of rows if there are none, that have
    /// any weight.
    pub fn most_folds(&self) -> usize {
        self.units.len()
    }

    /// Holds out `test_share` of the rows, rounded to the nearest row or group. Of rows that
    /// have [times](Sample::with_times), those are the latest.
    ///
    /// # Errors
    /// If `test_share` is not strictly between 0 and 1, or a side would be empty.
    pub fn hold_out(&self, test_share: f64, context: &Context) -> Result<Split> {
        let share = setting::fraction("test_share", test_share)?;
        if let Some(timeline) = self.timeline.as_ref().filter(|_| self.holds_out_latest()) {
            return timeline.hold_out(share);
        }
        let mut is_test = vec![false; self.n_rows];
        let (mut seen, mut taken) = (0.0, 0.0);
        for unit in self.shuffled(context) {
            let size = unit.size as f64;
            seen += size;
            if taken + size / 2.0 <= share * seen {
                taken += size;
                unit.rows.iter().for_each(|&row| is_test[row] = true);
            }
        }
        let split = Split::from_mask(&is_test)?;
        if taken == seen {
            return Err(Error::data("no row of positive weight is left to train on"));
        }
        Ok(split)
    }

    /// `folds` splits whose test sides are of nearly equal size and cover every row of positive
    /// weight once. They take no notice of times; [`Timeline::folds`] does.
    ///
    /// # Errors
    /// If `folds` is below 2 or above [`Splitter::most_folds`], or the splits, each of which lists
    /// every row, do not fit the memory budget.
    pub fn folds(&self, folds: usize, context: &Context) -> Result<Vec<Split>> {
        setting::at_least("folds", folds, 2)?;
        if folds > self.most_folds() {
            let expected = format!("at most the number of {}, {}", self.noun, self.most_folds());
            return Err(Error::setting("folds", folds, expected));
        }
        context.allow_table((folds, self.n_rows), "the list of folds", "use fewer folds")?;
        let mut units = self.shuffled(context);
        // Large groups go first, so that small ones can even out the folds.
        units.sort_by_key(|unit| (unit.stratum, Reverse(unit.size)));

        let mut fold_of = vec![None; self.n_rows];
        let mut sizes = vec![0; folds];
        for stratum in units.chunk_by(|a, b| a.stratum == b.stratum) {
            let mut of_stratum = vec![0; folds];
            for unit in stratum {
                let fold = (0..folds).min_by_key(|&f| (of_stratum[f], sizes[f])).unwrap_or(0);
                of_stratum[fold] += unit.size;
                sizes[fold] += unit.size;
                unit.rows.iter().for_each(|&row| fold_of[row] = Some(fold));
            }
        }
        let mask = |fold| fold_of.iter().map(|&own| own == Some(fold)).collect::<Vec<_>>();
        (0..folds).map(|fold| Split::from_mask(&mask(fold))).collect()
    }

    /// The units by stratum, and in random order within each.
    fn shuffled(&self, context: &Context) -> Vec<&Unit> {
        let mut units: Vec<_> = self.units.iter().collect();
        units.shuffle(&mut context.random());
        units.sort_by_key(|unit| unit.stratum);
        units
    }
}
