//! The bins of one column.

use std::hint::select_unpredictable;

use super::wide::Wide;
use crate::ranks::are_identifiers;
use crate::search::Rule;
use crate::structure::Split;

/// A column with few distinct values gets a bin for each. Otherwise numbers are binned into equal
/// shares of the weight, and the lightest levels share a bin. That of missing cells comes last.
#[derive(Clone, Debug)]
pub(super) struct Bins {
    pub(super) column: u32,
    pub(super) missing: u8,
    pub(super) contents: Contents,
}

#[derive(Clone, Debug)]
pub(super) enum Contents {
    Numbers {
        /// Each bin's lowest and highest number in training.
        ranges: Vec<[f64; 2]>,
        /// The highest number that each bin but the last takes.
        edges: Vec<f64>,
    },
    Levels {
        bin_of_level: Vec<u8>,
        /// The bin of the lightest levels, if there are more levels than bins.
        shared: Option<u8>,
        wide: Option<Wide>,
    },
}

/// The rows that have one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) rows: usize,
    pub(super) weight: f64,
}

impl Bins {
    /// `values` are distinct and ascending.
    pub(super) fn of_numbers(column: u32, values: &[(f64, Count)], most: usize) -> Self {
        let mut ranges: Vec<[f64; 2]> = Vec::new();
        let (mut filled, mut left) = (0.0, values.iter().map(|it| it.1.weight).sum::<f64>());
        for &(value, Count { weight, .. }) in values {
            // Each bin aims at an equal share of what is left, so a very common value wastes none.
            let aim = left / (most + 1 - ranges.len()) as f64;
            let has_room = filled + weight / 2.0 <= aim || ranges.len() == most;
            match ranges.last_mut() {
                Some([_, high]) if values.len() > most && has_room => *high = value,
                _ => {
                    ranges.push([value; 2]);
                    (left, filled) = (left - filled, 0.0);
                }
            }
            filled += weight;
        }
        let edge = |bin: usize| match threshold(column, &ranges, bin as u8, false) {
            Split::Threshold { threshold, slack, .. } => threshold + slack,
            _ => unreachable!("numbers are split by a threshold"),
        };
        let edges = (0..ranges.len().saturating_sub(1)).map(edge).collect();
        Self { column, missing: ranges.len() as u8, contents: Contents::Numbers { ranges, edges } }
    }

    /// Names and keys get one bin, unless they are `needed`.
    pub(super) fn of_levels(column: u32, counts: &[Count], most: usize, needed: bool) -> Self {
        let is_idle = !needed && are_identifiers(counts.iter().map(|it| it.rows));
        // Without a shared bin, a number must be left over for new levels.
        let (bin_of_level, shared) = match counts.len() {
            _ if is_idle => (vec![0; counts.len()], Some(0)),
            few if few <= most.min(254) => ((0..few as u8).collect(), None),
            _ => by_weight(counts, most),
        };
        let missing = shared.map_or(counts.len() as u8, |shared| shared + 1);
        let wide = shared.filter(|_| !is_idle).and_then(|_| Wide::of(counts));
        Self { column, missing, contents: Contents::Levels { bin_of_level, shared, wide } }
    }

    /// Their number, with that of missing cells.
    pub(super) fn count(&self) -> usize {
        usize::from(self.missing) + 1
    }

    pub(super) fn wide(&self) -> Option<&Wide> {
        if let Contents::Levels { wide, .. } = &self.contents { wide.as_ref() } else { None }
    }

    /// A new level gets a bin that no test lists.
    #[inline]
    pub(super) fn of(&self, cell: f64) -> u8 {
        let bin = match &self.contents {
            Contents::Numbers { edges, .. } => edges.partition_point(|&edge| edge < cell) as u8,
            Contents::Levels { bin_of_level, shared, .. } => {
                bin_of_level.get(cell as usize).copied().or(*shared).unwrap_or(u8::MAX)
            }
        };
        if cell.is_nan() { self.missing } else { bin }
    }

    /// Sets `bins` to those of the `cells`.
    pub(super) fn of_all(&self, cells: &[f64], bins: &mut [u8]) {
        const LANES: usize = 8;
        let mut n_done = 0;
        // Several searches take their steps in turn, so that none waits for its comparison.
        if let Contents::Numbers { edges, .. } = &self.contents {
            let mut padded = [f64::INFINITY; 256];
            padded[..edges.len()].copy_from_slice(edges);
            for (cells, bins) in cells.as_chunks::<LANES>().0.iter().zip(bins.as_chunks_mut().0) {
                let mut below = [0; LANES];
                for step in [128, 64, 32, 16, 8, 4, 2, 1] {
                    for (below, &cell) in below.iter_mut().zip(cells) {
                        let is_above = padded[*below + step - 1] < cell;
                        *below = select_unpredictable(is_above, *below + step, *below);
                    }
                }
                let bin =
                    |at: usize| if cells[at].is_nan() { self.missing } else { below[at] as u8 };
                *bins = std::array::from_fn::<_, LANES, _>(bin);
                n_done += LANES;
            }
        }
        bins.iter_mut().zip(cells).skip(n_done).for_each(|(bin, &cell)| *bin = self.of(cell));
    }

    /// The test that sends the numbers up to bin `last` left.
    pub(super) fn up_to(&self, last: u8, missing_left: bool) -> Split {
        let Contents::Numbers { ranges, .. } = &self.contents else {
            unreachable!("levels have no order")
        };
        threshold(self.column, ranges, last, missing_left)
    }

    /// The test that sends the levels of the `listed` bins left.
    pub(super) fn among(&self, listed: &[u8]) -> Split {
        let Contents::Levels { bin_of_level, .. } = &self.contents else {
            unreachable!("numbers are not listed")
        };
        let mut is_listed = [false; 256];
        listed.iter().for_each(|&bin| is_listed[usize::from(bin)] = true);
        let levels = (0..).zip(bin_of_level).filter(|(_, bin)| is_listed[usize::from(**bin)]);
        Split::Levels {
            column: self.column,
            levels: levels.map(|(level, _)| level).collect(),
            missing_left: is_listed[usize::from(self.missing)],
        }
    }
}

fn threshold(column: u32, ranges: &[[f64; 2]], last: u8, missing_left: bool) -> Split {
    let (last_left, first_right) = (last.into(), u32::from(last) + 1);
    let rule = Rule::Between { last_left, first_right, missing_left: Some(missing_left) };
    rule.into_test(column, ranges.len() as u32, |bin| ranges[bin], missing_left)
}

/// The last bin takes the level that ranks `most` by weight, and all that are no heavier.
fn by_weight(counts: &[Count], most: usize) -> (Vec<u8>, Option<u8>) {
    let weights = || counts.iter().map(|it| it.weight);
    let bar = *Vec::from_iter(weights()).select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a)).1;
    let shared = weights().filter(|&weight| weight > bar).count() as u8;
    let mut own = 0..shared;
    let bin = |weight: f64| if weight > bar { own.next().unwrap_or(shared) } else { shared };
    (weights().map(bin).collect(), Some(shared))
}
