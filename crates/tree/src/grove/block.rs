//! Chooses the quickest way through the trees for a block of rows, and adds up their leaves.

use super::sieve::Planes;
use super::walk::{self, Cells, LANES};
use super::{Casting, Grove};
use crate::structure::Step;

/// Fewer rows go down the trees one by one.
const FEW_ROWS: usize = 16;
/// The same for a sieve, whose work on a block does not depend on how full that is.
const FEW_SIEVED_ROWS: usize = LANES / 3;

impl Grove {
    /// Adds what the trees add for `rows`, which are from one to [`LANES`] many, to their `sums`.
    pub(super) fn add_block<R: Cells>(
        &self,
        rows: &[R],
        has_gaps: bool,
        sums: &mut [f64],
        planes: &mut Planes,
    ) {
        if let Some(stumps) = &self.stumps {
            return stumps.add(rows, sums);
        }
        // A sparse row would be searched for every column, and not just for those on its paths.
        let sieve = self.sieve.as_ref().filter(|_| !R::IS_SPARSE);
        let each = rows.iter().zip(sums.chunks_exact_mut(self.start.len()));
        match sieve {
            Some(sieve) if rows.len() < FEW_SIEVED_ROWS && sieve.takes_a_row() => {
                each.for_each(|(&row, sums)| sieve.add_row(row, sums, planes));
            }
            Some(sieve) if rows.len() >= FEW_ROWS => sieve.add_block(rows, sums, planes),
            _ if rows.len() < FEW_ROWS.min(self.trees.len()) => {
                each.for_each(|(&row, sums)| self.walk_row(row, has_gaps, sums));
            }
            _ => self.walk_block(rows, has_gaps, sums),
        }
    }

    fn walk_block<R: Cells>(&self, rows: &[R], has_gaps: bool, sums: &mut [f64]) {
        for (place, tree) in self.trees.iter().enumerate() {
            self.cast_all(place, &walk::of_rows(tree, rows, has_gaps)[..rows.len()], sums);
        }
    }

    fn walk_row<R: Cells>(&self, row: R, has_gaps: bool, sums: &mut [f64]) {
        let mut places = (0..).zip((0..sums.len()).cycle());
        for trees in self.trees.chunks(LANES) {
            let leaves = walk::of_trees(trees, row, has_gaps);
            for ((tree, &leaf), (place, turn)) in trees.iter().zip(&leaves).zip(&mut places) {
                self.cast(place, turn, tree.all()[leaf as usize], sums);
            }
        }
    }

    /// Adds the `leaves` of the tree at this `place` to the sums of their rows.
    fn cast_all(&self, place: usize, leaves: &[u32], sums: &mut [f64]) {
        let (tree, weight, width) = (&*self.trees[place], self.weights[place], self.start.len());
        let (rows, turn) = (sums.chunks_exact_mut(width), place % width);
        let leaves = leaves.iter().map(|&leaf| tree.all()[leaf as usize]);
        if self.casting == Casting::Number {
            rows.zip(leaves).for_each(|(sums, leaf)| sums[turn] += weight * tree.value(leaf));
        } else if self.casting == Casting::Vote || tree.is_pure() {
            // The places of all stores are known before the first, so that no load waits for them.
            let mut classes = [0; LANES];
            classes.iter_mut().zip(leaves).for_each(|(class, leaf)| *class = tree.class(leaf));
            rows.zip(classes).for_each(|(sums, class)| sums[class] += weight);
        } else {
            rows.zip(leaves).for_each(|(sums, leaf)| self.cast(place, turn, leaf, sums));
        }
    }

    /// Adds a `leaf` of the tree at this `place`, which has its `turn` at that output.
    #[inline(always)]
    pub(super) fn cast(&self, place: usize, turn: usize, leaf: Step, sums: &mut [f64]) {
        self.for_each_addend(place, turn, leaf, |output, addend| sums[output] += addend);
    }

    #[inline(always)]
    pub(super) fn for_each_addend(
        &self,
        place: usize,
        turn: usize,
        leaf: Step,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (tree, weight) = (&self.trees[place], self.weights[place]);
        match self.casting {
            Casting::Number => visit(turn, weight * tree.value(leaf)),
            Casting::Shares => tree.for_each_share(leaf, |class, it| visit(class, weight * it)),
            Casting::Vote => visit(tree.class(leaf), weight),
        }
    }
}
