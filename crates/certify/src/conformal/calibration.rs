//! From the gaps between answers and the truth to the reach that bridges enough of them.

use learnable_bounds::{conformal_class, conformal_conditional, conformal_rank, segment_upper};
use learnable_core::prelude::*;

use crate::forward::Promise;
use crate::views::{View, Views};
use crate::{Certificate, ClassBound, Evidence, Method, Questions, Table, table};

/// How far answers must be widened, and what is then proven of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// The reach that keeps the rate over all rows. It may be infinite.
    pub reach: f64,
    /// For each label, the reach that also keeps its own rate. It is empty unless sets cover each class.
    pub class_reaches: Vec<f64>,
    /// The bound on how often they miss.
    pub certificate: Certificate,
}

impl Calibration {
    /// The miss rate, as rows with these `gaps` and `labels` show it.
    pub(super) fn promise(&self, gaps: &[f64], labels: Option<&[usize]>) -> Promise {
        let reach = |row: usize| {
            *labels.and_then(|it| self.class_reaches.get(it[row])).unwrap_or(&self.reach)
        };
        let misses = gaps.iter().enumerate().map(|(row, &gap)| Some(gap > reach(row))).collect();
        let Evidence { mistakes, scored_rows, .. } = *self.certificate.evidence();
        let observed = mistakes.map(|misses| misses as f64 / scored_rows as f64);
        Promise { rate: "miss rate", misses, bound: self.certificate.bound(), observed }
    }
}

/// For each unseen row, the least reach at which its answer has the truth.
pub(super) struct Gaps<'a> {
    pub(super) values: Vec<f64>,
    /// Each row's label, and the ascending classes to cover apart.
    pub(super) classes: Option<(&'a [usize], &'a [usize])>,
}

impl<'a> Gaps<'a> {
    pub(super) fn new(values: Vec<f64>, n_rows: usize) -> Result<Self> {
        if values.len() != n_rows || values.iter().any(|gap| gap.is_nan()) {
            return Err(Error::numerical("the model must give a number for each row"));
        }
        Ok(Self { values, classes: None })
    }

    pub(super) fn by_class(self, truth: &'a [usize], classes: &'a [usize]) -> Self {
        Self { classes: Some((truth, classes)), ..self }
    }
}

pub(super) struct Calibrator<'a> {
    pub(super) views: &'a Views,
    pub(super) questions: Questions,
    pub(super) alpha: f64,
    pub(super) delta: f64,
}

/// The reach that suits some rows in every view.
struct Reach {
    gap: f64,
    /// How many of them each view has.
    counts: Vec<usize>,
}

impl Reach {
    fn fewest(&self) -> usize {
        self.counts.iter().copied().min().unwrap_or(0)
    }
}

impl Calibrator<'_> {
    /// `in_views` has the gaps of each view.
    fn reach(&self, in_views: impl Iterator<Item = Vec<f64>>) -> Result<Reach> {
        let mut reach = Reach { gap: f64::NEG_INFINITY, counts: Vec::new() };
        for mut gaps in in_views {
            let rank = conformal_rank(gaps.len().max(1) as u64, self.alpha).map_err(Error::other)?
                as usize;
            let is_enough = rank <= gaps.len();
            let gap = if is_enough {
                *gaps.select_nth_unstable_by(rank - 1, f64::total_cmp).1
            } else {
                f64::INFINITY
            };
            reach.gap = reach.gap.max(gap);
            reach.counts.push(gaps.len());
        }
        Ok(reach)
    }

    /// `sizes` gives the size of each row's answer at some reaches, and that of one which excludes nothing.
    ///
    /// A class's reach is never less than that of all rows. So the headline, which is proven for the
    /// latter with the whole δ, holds for the wider sets too, and so do the segments' bounds.
    pub(super) fn calibrate(
        &self,
        gaps: &Gaps<'_>,
        sizes: impl FnOnce(f64, &[f64]) -> (Vec<f64>, f64),
    ) -> Result<Calibration> {
        let (Self { views, alpha, delta, .. }, values) = (self, &gaps.values);
        // A few heavy units may leave a later view too few rows to ask for a reach. It is then only scored.
        let is_thin = |view: &View| view.drawn().count() < self.rows_needed();
        let asking = views.iter().enumerate().filter(|(at, view)| *at == 0 || !is_thin(view));
        let all =
            self.reach(asking.map(|(_, view)| view.drawn().map(|row| values[row]).collect()))?;
        let readings = views.readings(|view| match view.drawn().count() as u64 {
            _ if all.fewest() < self.rows_needed() => Ok(0.0),
            n if is_thin(view) => segment_upper(
                view.drawn().filter(|&row| values[row] > all.gap).count() as u64,
                n,
                n + 1,
                *delta,
            ),
            n => conformal_conditional(n, *alpha, *delta),
        })?;

        let (mut table, mut class_reaches, mut most_rows) =
            (Table::default(), Vec::new(), all.fewest());
        if let Some((truth, classes)) = gaps.classes {
            class_reaches = vec![all.gap; classes.last().map_or(0, |last| last + 1)];
            let by_class = |rows: &mut dyn Iterator<Item = usize>| {
                let mut lists = vec![Vec::new(); class_reaches.len()];
                rows.for_each(|row| {
                    lists.get_mut(truth[row]).into_iter().for_each(|it| it.push(values[row]))
                });
                lists
            };
            let scored = by_class(&mut (0..truth.len()));
            let mut in_views = Vec::from_iter(views.iter().map(|view| by_class(&mut view.drawn())));
            most_rows = 0;
            for &label in classes {
                let own =
                    self.reach(in_views.iter_mut().map(|lists| std::mem::take(&mut lists[label])))?;
                let mut each = own
                    .counts
                    .iter()
                    .map(|&n| conformal_class(n as u64, *alpha, classes.len() as u64, *delta));
                let missed = each
                    .try_fold(0.0, |most, it| it.map(|it| it.max(most)))
                    .map_err(Error::other)?;
                let recall = if own.gap == f64::INFINITY { 1.0 } else { 1.0 - missed };
                table.per_class.push(ClassBound {
                    label,
                    rows: scored[label].len(),
                    recall,
                    ..ClassBound::default()
                });
                (class_reaches[label], most_rows) =
                    (own.gap.max(all.gap), most_rows.max(own.fewest()));
            }
        }
        // The reach is one of the gaps, so each segment has at most this many counts that it may end at.
        let choices = values.len() as f64 + 1.0;
        table.segments = table::segments(
            views,
            &self.questions.segments,
            |row| Some(values[row] > all.gap),
            delta / choices,
        )?;

        let (sizes, whole) = sizes(all.gap, &class_reaches);
        let reach = |row: usize| {
            *gaps.classes.and_then(|it| class_reaches.get(it.0[row])).unwrap_or(&all.gap)
        };
        let evidence = Evidence {
            alpha: Some(*alpha),
            mistakes: Some((0..values.len()).filter(|&row| values[row] > reach(row)).count()),
            mean_size: Some(sizes.iter().sum::<f64>() / sizes.len() as f64)
                .filter(|it| it.is_finite()),
            excludes_nothing: sizes.iter().all(|&size| size >= whole),
            rows_needed: (most_rows < self.rows_needed())
                .then(|| views.rows_for(self.rows_needed(), most_rows)),
            ..views.evidence.clone()
        };
        let certificate = Certificate::of_readings(
            Method::Conformal,
            readings,
            *delta,
            evidence,
            &self.questions,
        )?;
        Ok(Calibration {
            reach: all.gap,
            class_reaches,
            certificate: certificate.with_table(table, None),
        })
    }

    /// The least n with (n + 1)α ≥ 1, whose rank is that of a row.
    fn rows_needed(&self) -> usize {
        let about = self.alpha.recip().floor();
        (about - f64::from(about.mul_add(self.alpha, -1.0) >= 0.0)) as usize
    }
}
