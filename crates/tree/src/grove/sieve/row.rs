//! One row through a group of trees at a time.

use super::{BITS, BYTE, GROUP, Line, Sieve, Stage};
use crate::grove::vectors::{Bytes, Job, PICKED};
use crate::grove::walk::Cells;

impl Sieve {
    /// Whether it takes a single row.
    pub(crate) fn takes_a_row(&self) -> bool {
        self.groups.iter().all(|group| group.stages.is_some())
    }

    /// Adds the trees' values to the `sums` of `row`. The trees take the outputs in turn.
    pub(crate) fn add_row<R: Cells>(&self, row: R, sums: &mut [f64]) {
        self.vectors.run(Sift { sieve: self, row, sums });
    }
}

struct Sift<'a, R> {
    sieve: &'a Sieve,
    row: R,
    sums: &'a mut [f64],
}

/// The bytes of a row's numbers.
struct Ranked {
    /// Where gaps go right, and where they go left.
    bytes: [Line<[i8; PICKED]>; 2],
    count: usize,
    has_gaps: bool,
}

impl<R: Cells> Job for Sift<'_, R> {
    #[inline(always)]
    fn run<B: Bytes>(self) {
        let Self { sieve, row, sums } = self;
        let (mut bytes, mut has_gaps) = ([Line([0; PICKED]); 2], false);
        for (at, numbers) in sieve.numbers.iter().enumerate() {
            let cell = row.cell(numbers.column);
            [bytes[0].0[at], bytes[1].0[at]] = numbers.bytes::<B>(cell);
            has_gaps |= cell.is_nan();
        }
        let ranked = Ranked { bytes, count: sieve.numbers.len(), has_gaps };

        let (mut answers, mut turn) = ([Line([0; GROUP]); BYTE.div_ceil(BITS)], 0);
        for group in &sieve.groups {
            for (answer, tables) in answers.iter_mut().zip(&group.answers) {
                *answer = Line([0; GROUP]);
                for table in tables {
                    let levels = &sieve.levels[table.levels];
                    let bits = &table.bits[levels.position(row.cell(levels.column))];
                    answer.0.iter_mut().zip(&bits.0).for_each(|(all, bits)| *all |= bits);
                }
            }
            let stages = group.stages.as_deref().expect("the sieve takes a row");
            let leaves = match &answers[..group.answers.len()] {
                [] if !has_gaps => leaves::<B, true>(stages, &ranked, &[]),
                answers => leaves::<B, false>(stages, &ranked, answers),
            };
            let values = group.trees.iter().zip(&leaves.0).map(|(tree, leaf)| {
                sieve.values[tree.first_value + usize::from(leaf.cast_unsigned())]
            });
            if let [sum] = sums {
                *sum = values.fold(*sum, |sum, value| sum + value);
                continue;
            }
            for value in values {
                sums[turn] += value;
                turn = if turn + 1 == sums.len() { 0 } else { turn + 1 };
            }
        }
    }
}

/// The row's leaf in each tree of a group. It `IS_PLAIN` if it has no gap and needs no answers.
#[inline(always)]
fn leaves<B: Bytes, const IS_PLAIN: bool>(
    stages: &[Stage],
    Ranked { bytes: [right, left], count, has_gaps }: &Ranked,
    answers: &[Line<[i8; GROUP]>],
) -> Line<[i8; GROUP]> {
    let (mut leaves, mut to) = ([B::splat(0); GROUP / 16], 0_i8);
    let leaves = &mut leaves[..GROUP / B::N];
    for stage in stages {
        to = to.wrapping_add(1);
        for (part, leaves) in leaves.iter_mut().enumerate() {
            let first = part * B::N;
            let signed = B::load(&stage.source.0[first..]);
            let source = signed.and(B::splat(i8::MAX));
            let mut bytes = source.pick(&left.0, *count);
            if !IS_PLAIN {
                if *has_gaps {
                    bytes = bytes.replaced(signed, source, source.pick(&right.0, *count));
                }
                for (place, answer) in (*count..).zip(answers) {
                    bytes =
                        bytes.replaced(source, B::splat(place as i8), B::load(&answer.0[first..]));
                }
                bytes = bytes.and(B::load(&stage.mask.0[first..]));
            }
            let (from, bar) = (B::load(&stage.from.0[first..]), B::load(&stage.bar.0[first..]));
            *leaves = leaves.moved(from, B::splat(to), bytes, bar);
        }
    }
    let mut all = Line([0; GROUP]);
    for (part, leaves) in leaves.iter().enumerate() {
        leaves.store(&mut all.0[part * B::N..]);
    }
    all
}
