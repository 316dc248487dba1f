//! Judges whether the probed rows have copies, and learns from them how near a copy is.

use learnable_core::Target;

use super::probe::{Neighbour, Probe};

/// The least gaps that may mark copies, in units of chance.
const GAPS: [f32; 9] = [3.0, 4.0, 5.0, 6.5, 8.0, 11.0, 16.0, 24.0, 40.0];
/// Rows with a gap must be so many times those whose gap is up to a third too small. The gaps of
/// chance thin out steadily, even with a heavy tail, and leave no such valley.
const VALLEY: f64 = 4.0;
/// They must be this share of the rows, and make up so many families.
const LEAST_SHARE: f64 = 0.01;
const LEAST_FAMILIES: f64 = 3.0;
/// Their targets may differ at most by this share of what those of the next neighbours do.
const MOST_CONFLICT: f64 = 0.75;
/// A family may always have so many rows.
const SMALL_FAMILY: usize = 24;

/// Which two rows are copies.
pub(super) struct Rule {
    least_score: f32,
    most_loss: f32,
    /// The size of a large family among the deciding rows.
    large: usize,
    /// How many of the probed rows it finds the copies of.
    pub(super) found: usize,
}

impl Rule {
    /// `None` if chance explains the gaps.
    pub(super) fn learn<T: Target>(probes: &[Probe], targets: &[T]) -> Option<Self> {
        let unit = quantile(probes.iter().map(|it| it.unit), 0.5)?;
        let gap = |it: &Probe| (it.inside.score - it.outside.score) / it.unit.max(unit);
        let beyond = |least: f32| probes.iter().filter(move |it| it.is_near && gap(it) >= least);
        let depth = |least: f32| {
            let (count, wider) = (beyond(least).count(), beyond(least / 1.5).count());
            let families = beyond(least).map(|it| 1.0 / (it.copies + 1) as f64).sum::<f64>();
            let are_many =
                count as f64 >= LEAST_SHARE * probes.len() as f64 && families >= LEAST_FAMILIES;
            if are_many { count as f64 / (wider - count + 1) as f64 } else { 0.0 }
        };
        let depths = GAPS.into_iter().map(|least| (least, depth(least)));
        let (least, _) = depths.filter(|it| it.1 >= VALLEY).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let copied = Vec::from_iter(beyond(least));

        let conflict = |side: fn(&Probe) -> Neighbour| {
            copied
                .iter()
                .map(|it| difference(&targets[it.row], &targets[side(it).row]))
                .sum::<f64>()
        };
        if conflict(|it| it.inside) > MOST_CONFLICT * conflict(|it| it.outside) {
            return None;
        }
        let of =
            |value: fn(&Probe) -> f32, share| quantile(copied.iter().map(|it| value(it)), share);
        let (typical, most) = (of(|it| it.inside.loss, 0.5)?, of(|it| it.inside.loss, 1.0)?);
        let of_chance = of(|it| it.outside.loss, 0.01)?;
        let mut rule = Self {
            least_score: of(|it| it.inside.score, 0.0)? - 2.0 * unit,
            most_loss: (most + (most - typical) / 2.0).min(of_chance - unit / 2.0).max(typical),
            large: of(|it| (it.copies + 1) as f32, 0.75)? as usize,
            found: 0,
        };
        rule.found = copied.iter().filter(|it| rule.joins(it.inside.score, it.inside.loss)).count();
        Some(rule)
    }

    #[inline]
    pub(super) fn joins(&self, score: f32, loss: f32) -> bool {
        score >= self.least_score && loss <= self.most_loss
    }

    /// Whether it joins equal rows only.
    pub(super) fn is_exact(&self) -> bool {
        self.most_loss <= 0.0
    }

    /// The most rows in a family, if all rows are so many `times` the deciding ones.
    pub(super) fn largest_family(&self, times: f64) -> usize {
        SMALL_FAMILY.max((3.0 * times * self.large as f64) as usize)
    }
}

fn difference<T: Target>(a: &T, b: &T) -> f64 {
    match a.number().zip(b.number()) {
        // The root keeps a few large differences from deciding.
        Some((a, b)) => (a - b).abs().sqrt(),
        None => f64::from(a.class().zip(b.class()).is_some_and(|(a, b)| a != b)),
    }
}

fn quantile(values: impl Iterator<Item = f32>, share: f64) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let place = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}
