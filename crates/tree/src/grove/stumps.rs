//! Stumps with two outputs, as AdaBoost has by default.
//!
//! A walk of one step is all set-up. Here a few rows keep their sums in registers while every stump
//! passes by.

use super::Grove;
use super::walk::Cells;
use crate::structure::Question;

/// So many rows' sums do not wait for each other.
const TOGETHER: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Stumps(Vec<Stump>);

#[derive(Clone, Debug)]
struct Stump {
    column: usize,
    threshold: f64,
    /// To each output: for a cell up to the threshold, for one above it, and for a gap. The last spares a check of the index.
    addends: [[f64; 2]; 4],
}

impl Stumps {
    /// Those of `grove`, if it has two outputs and each tree is one threshold.
    pub(super) fn of(grove: &Grove) -> Option<Self> {
        let stump = |place: usize| {
            let tree = &grove.trees[place];
            let &[root, left, right] = tree.all() else { return None };
            let Question::AtMost(threshold) = tree.question(root)? else { return None };
            let of_gaps = if root.missing_left() { left } else { right };
            let addends = [left, right, of_gaps, of_gaps].map(|leaf| {
                // Only −0 leaves every number as it is.
                let mut addends = [-0.0; 2];
                grove.for_each_addend(place, place % 2, leaf, |output, it| addends[output] = it);
                addends
            });
            Some(Stump { column: root.column(), threshold, addends })
        };
        (grove.start.len() == 2).then_some(())?;
        (0..grove.trees.len()).map(stump).collect::<Option<_>>().map(Self)
    }

    /// Adds what they add for `rows` to their `sums`, in order.
    pub(super) fn add<R: Cells>(&self, rows: &[R], sums: &mut [f64]) {
        let (groups, rest) = rows.as_chunks::<TOGETHER>();
        let (of_groups, of_rest) = sums.as_chunks_mut::<2>().0.as_chunks_mut::<TOGETHER>();
        groups.iter().zip(of_groups).for_each(|(&rows, sums)| *sums = self.added(rows, *sums));
        rest.iter().zip(of_rest).for_each(|(&row, sums)| [*sums] = self.added([row], [*sums]));
    }

    fn added<R: Cells, const N: usize>(
        &self,
        rows: [R; N],
        mut sums: [[f64; 2]; N],
    ) -> [[f64; 2]; N] {
        for Stump { column, threshold, addends } in &self.0 {
            for (row, sums) in rows.iter().zip(&mut sums) {
                let cell = row.cell(*column);
                let addends =
                    addends[usize::from(cell > *threshold) | usize::from(cell.is_nan()) << 1];
                *sums = [sums[0] + addends[0], sums[1] + addends[1]];
            }
        }
        sums
    }
}
