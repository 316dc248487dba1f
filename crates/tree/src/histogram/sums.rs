//! A node's derivatives, summed by column and bin.

use rayon::prelude::*;

use super::bins::{Binned, Bins, LANES};
use crate::search::{Best, Cut, Level, Objective, Rule, Sizes, Sweep, best_subset};

/// Blocks of columns are shared among threads from this many cells on.
const LEAST_PARALLEL_CELLS: usize = 1 << 17;

/// Its size is a power of two, so finding one takes a shift, and none lies across cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bin {
    /// Of the gradients, and of the Hessians.
    sums: [f64; 2],
    rows: usize,
}

#[inline(never)]
fn add_rows(
    block: &mut [[Bin; LANES]],
    cells: &[[u8; LANES]],
    rows: &[u32],
    derivatives: &[[f64; 2]],
) {
    let cells = &cells[..derivatives.len()];
    for &row in rows {
        let [gradient, hessian] = derivatives[row as usize];
        for (lane, &bin) in cells[row as usize].iter().enumerate() {
            let Bin { sums, rows } = &mut block[usize::from(bin)][lane];
            *sums = [sums[0] + gradient, sums[1] + hessian];
            *rows += 1;
        }
    }
}

/// The same split of `levels`, listing the side without the code `rare`. So new levels go where the
/// rare ones went, whose names need not be stored.
pub(super) fn leaving_out(rare: u32, mut cut: Cut, levels: &[Level<'_>]) -> Cut {
    if let Rule::Among(listed) = &mut cut.rule
        && listed.contains(&rare)
    {
        let codes = levels.iter().map(|level| level.code);
        *listed = codes.filter(|code| listed.binary_search(code).is_err()).collect();
    }
    cut
}

/// For each block of columns, a bin number's entries for its lanes side by side.
pub(super) struct Histogram(Vec<Vec<[Bin; LANES]>>);

impl Histogram {
    pub(super) fn of(binned: &Binned, rows: &[u32], derivatives: &[[f64; 2]]) -> Self {
        let sum_block = |(cells, bins): (&Vec<[u8; LANES]>, &[Bins])| {
            let last_bin = bins.iter().map(Bins::missing_bin).max().unwrap_or(0);
            let mut block = vec![[Bin::default(); LANES]; last_bin as usize + 1];
            add_rows(&mut block, cells, rows, derivatives);
            block
        };
        Self(if rows.len() * binned.bins.len() >= LEAST_PARALLEL_CELLS {
            binned.blocks.par_iter().zip(binned.bins.par_chunks(LANES)).map(sum_block).collect()
        } else {
            binned.blocks.iter().zip(binned.bins.chunks(LANES)).map(sum_block).collect()
        })
    }

    /// What is left of a parent without one child: the other child, whose rows need no visit.
    pub(super) fn without(mut self, child: &Self) -> Self {
        for (block, taken) in self.0.iter_mut().zip(&child.0) {
            for (bin, taken) in block.as_flattened_mut().iter_mut().zip(taken.as_flattened()) {
                bin.sums = [bin.sums[0] - taken.sums[0], bin.sums[1] - taken.sums[1]];
                bin.rows -= taken.rows;
            }
        }
        self
    }

    pub(super) fn totals(&self) -> [f64; 2] {
        self.levels(0).fold([0.0; 2], |[g, h], level| [g + level.sums[0], h + level.sums[1]])
    }

    /// The best column, by its place among the binned ones, with its split. Ties go to the first.
    pub(super) fn best_cut(
        &self,
        binned: &Binned,
        objective: &impl Objective,
        sizes: Sizes,
    ) -> Option<(usize, Cut)> {
        let mut best = Best::<(usize, Cut)>::new(objective);
        for (column, bins) in binned.bins.iter().enumerate() {
            let cut = if bins.is_categorical {
                let levels = Vec::from_iter(self.levels(column));
                let cut = best_subset(objective, sizes, &levels);
                match bins.shared {
                    Some(shared) => cut.map(|cut| leaving_out(shared, cut, &levels)),
                    None => cut,
                }
            } else {
                let floor = best.found.as_ref().map_or(f64::NEG_INFINITY, |(_, cut)| cut.gain);
                let space: [&mut [f64]; 3] = [&mut [0.0; 2], &mut [0.0; 2], &mut [0.0; 2]];
                self.sweep(column, bins.missing_bin(), Sweep::new(objective, sizes, floor, space))
            };
            if let Some(cut) = cut {
                best.offer(cut.gain, || (column, cut));
            }
        }
        best.found
    }

    #[inline(always)]
    fn sweep(
        &self,
        column: usize,
        missing: u32,
        mut sweep: Sweep<'_, impl Objective>,
    ) -> Option<Cut> {
        let add =
            |to: &mut [f64], sums: &[f64]| (to[0], to[1]) = (to[0] + sums[0], to[1] + sums[1]);
        let Bin { sums, rows } = self.0[column / LANES][missing as usize][column % LANES];
        sweep.add_missing(rows, |to| add(to, &sums));
        for Level { code, rows, sums } in self.levels(column).take_while(|bin| bin.code < missing) {
            sweep.pass(code, rows, |left| add(left, sums));
        }
        sweep.finish(missing)
    }

    /// The bins of `column` that have rows.
    fn levels(&self, column: usize) -> impl Iterator<Item = Level<'_>> {
        let bins = self.0[column / LANES].iter().map(move |lanes| &lanes[column % LANES]).zip(0..);
        bins.filter(|(bin, _)| bin.rows > 0).map(|(bin, code)| Level {
            code,
            rows: bin.rows,
            sums: &bin.sums,
        })
    }
}
