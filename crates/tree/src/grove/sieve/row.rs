//! One row through a group of trees at a time.

use super::{Across, BITS, BYTE, GROUP, Group, Line, Planes, Sieve};
use crate::grove::vectors::{Bytes, Job, PICKED};
use crate::grove::walk::Cells;
use crate::processor::prefetch;

/// The answers of a group, in the eights that a vector chooses from.
type Answers = [[Across; 8]; BYTE.div_ceil(8 * BITS)];

/// Working memory for one row.
pub(super) struct Single {
    cells: [f64; PICKED],
    /// Those of its numbers, where gaps go right, and where they go left.
    bytes: [Line<[i8; PICKED]>; 2],
    /// Those of its levels.
    positions: Vec<usize>,
    answers: [Answers; 2],
}

impl Sieve {
    /// Whether it takes a single row.
    pub(crate) fn takes_a_row(&self) -> bool {
        self.takes_a_row
    }

    /// Adds the trees' values to the `sums` of `row`. The trees take the outputs in turn.
    pub(crate) fn add_row<R: Cells>(&self, row: R, sums: &mut [f64], planes: &mut Planes) {
        let single = planes.single.get_or_insert_with(Single::new);
        single.positions.clear();
        single.positions.extend(self.levels.iter().map(|it| it.position(row.cell(it.column))));
        // The tables of many levels are seldom in cache.
        for tables in self.groups.iter().flat_map(|group| &group.answers) {
            prefetch(&tables[0].bits, single.positions[tables[0].levels]);
        }
        for (cell, numbers) in single.cells.iter_mut().zip(&self.numbers) {
            *cell = row.cell(numbers.column);
        }
        self.vectors.run(Sift { sieve: self, single, sums });
    }

    /// Adds the values of the `leaves` of a `group` to the `sums` from `turn` on, and gives the next turn.
    #[inline(always)]
    fn add_leaves(&self, group: &Group, leaves: &[i8], sums: &mut [f64], mut turn: usize) -> usize {
        let (values, mut firsts, mut leaves) = (&self.values[..], &group.first_values[..], leaves);
        let value = |(&first, leaf): (&u32, &i8)| {
            values[first as usize + usize::from(leaf.cast_unsigned())]
        };
        if let [sum] = sums {
            *sum = firsts.iter().zip(leaves).map(value).fold(*sum, |sum, value| sum + value);
            return 0;
        }
        while !firsts.is_empty() {
            let count = firsts.len().min(sums.len() - turn);
            let round = firsts.iter().zip(leaves).map(value);
            sums[turn..].iter_mut().zip(round).for_each(|(sum, value)| *sum += value);
            (firsts, leaves) = (&firsts[count..], &leaves[count..]);
            turn = if turn + count == sums.len() { 0 } else { turn + count };
        }
        turn
    }
}

impl Single {
    fn new() -> Box<Self> {
        Box::new(Self {
            cells: [0.0; PICKED],
            bytes: [Line([0; PICKED]); 2],
            positions: Vec::new(),
            answers: [[[Line([0; GROUP]); 8]; _]; 2],
        })
    }
}

struct Sift<'a> {
    sieve: &'a Sieve,
    single: &'a mut Single,
    sums: &'a mut [f64],
}

impl Job for Sift<'_> {
    #[inline(always)]
    fn run<B: Bytes>(self) {
        let Self { sieve, single, sums } = self;
        let (count, mut has_gaps, mut turn) = (sieve.numbers.len(), false, 0);
        for (at, (numbers, &cell)) in sieve.numbers.iter().zip(&single.cells).enumerate() {
            [single.bytes[0].0[at], single.bytes[1].0[at]] = numbers.bytes::<B>(cell);
            has_gaps |= cell.is_nan();
        }
        // Each move waits for the one before, so two vectors go side by side: one group, or two.
        for groups in sieve.groups.chunks(2 * B::N / GROUP) {
            for (group, answers) in groups.iter().zip(&mut single.answers) {
                for (answer, tables) in answers.as_flattened_mut().iter_mut().zip(&group.answers) {
                    let mut all = [0; GROUP];
                    for table in tables {
                        table.add_to(&mut all, single.positions[table.levels]);
                    }
                    answer.0 = all;
                }
            }
            let n_answers = groups.iter().fold(0, |most, it| most.max(it.answers.len()));
            // The usual cases get loops of their own.
            let leaves = match (n_answers.div_ceil(8), has_gaps) {
                (0, false) => leaves::<B>(groups, single, count, false, 0),
                (1, false) => leaves::<B>(groups, single, count, false, 1),
                (n_eights, _) => leaves::<B>(groups, single, count, has_gaps, n_eights),
            };
            for (group, leaves) in groups.iter().zip(leaves.0.chunks_exact(GROUP)) {
                turn = sieve.add_leaves(group, leaves, sums, turn);
            }
        }
    }

    fn run_plainly(self) {
        unreachable!("without vectors a row walks");
    }
}

/// The leaf in each tree of one or two `groups`, for a row of `count` numbers.
#[inline(always)]
fn leaves<B: Bytes>(
    groups: &[Group],
    Single { bytes: [right, left], answers, .. }: &Single,
    count: usize,
    has_gaps: bool,
    n_eights: usize,
) -> Line<[i8; 2 * GROUP]> {
    let (last, n_stages) = (groups.len() - 1, groups[0].stages.len());
    let (answers, firsts) = ([&answers[0], &answers[last]], [0, B::N % GROUP]);
    let stages = [&groups[0].stages[..], &groups[last].stages[..n_stages]];
    let n_masks = if n_eights > 0 { n_stages } else { 0 };
    let masks = [&groups[0].masks[..n_masks], &groups[last].masks[..n_masks]];

    let (mut leaves, mut to) = ([B::splat(0); 2], 0_i8);
    for at in 0..n_stages {
        to = to.wrapping_add(1);
        let stages = [&stages[0][at], &stages[1][at]];
        let signed = [B::load(&stages[0].source.0), B::load(&stages[1].source.0[firsts[1]..])];
        let sources = [signed[0].and(B::splat(i8::MAX)), signed[1].and(B::splat(i8::MAX))];
        let picked = B::pick(sources, &left.0, count);
        let picked_right = if has_gaps { B::pick(sources, &right.0, count) } else { picked };
        for side in 0..2 {
            let (mut bytes, source, first) = (picked[side], sources[side], firsts[side]);
            if has_gaps {
                bytes = bytes.replaced(signed[side], source, picked_right[side]);
            }
            let mut place = count.next_multiple_of(8);
            for eight in &answers[side][..n_eights] {
                let mut options = [source; 8];
                for (option, answer) in options.iter_mut().zip(eight) {
                    *option = B::load(&answer.0[first..]);
                }
                let (own, chosen) = (source.and(B::splat(!7)), source.choose(options));
                bytes = bytes.replaced(own, B::splat(place as i8), chosen);
                place += 8;
            }
            if n_eights > 0 {
                bytes = bytes.and(B::load(&masks[side][at].0[first..]));
            }
            let (from, bar) = (&stages[side].from.0[first..], &stages[side].bar.0[first..]);
            leaves[side] = leaves[side].moved(B::load(from), B::splat(to), bytes, B::load(bar));
        }
    }
    let mut all = Line([0; 2 * GROUP]);
    leaves[0].store(&mut all.0);
    leaves[1].store(&mut all.0[B::N..]);
    all
}
