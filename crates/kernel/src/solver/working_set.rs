//! The variables that a round optimises, with their kernel block.
//!
//! A member keeps its place from round to round, so only the newcomers' kernel values are computed.

use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::{Padded, Real};
use rayon::prelude::*;

use super::problem::{Demand, Rules, Variable};
use crate::matrix::Matrix;

const CAPACITY: usize = 1024;

/// A problem of this size is taken whole.
const SMALL: usize = 128;

/// Early guesses at the support vectors are mostly wrong, and each costs a kernel column. So the
/// number of newcomers starts here, and grows with the number of support vectors.
const FEWEST_NEWCOMERS: usize = 64;

/// The most that a working set holds: its block, and the strips of one round's newcomers.
pub(super) const MOST_BYTES: usize = 10 << 20;

#[derive(Default)]
pub(super) struct WorkingSet {
    /// The variable in each place.
    members: Vec<usize>,
    /// The round in which each place was last filled.
    joined: Vec<usize>,
    rounds: usize,
    values: Padded,
    stride: usize,
}

/// The kernel values between the members.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    values: &'a [f64],
    stride: usize,
    width: usize,
}

impl<'a> Block<'a> {
    /// Its padding holds stale values.
    pub(super) fn row(self, place: usize) -> &'a [f64] {
        &self.values[place * self.stride..][..self.width]
    }
}

impl WorkingSet {
    /// Empties the set for a problem of `n_variables`, keeping the memory.
    pub(super) fn reset(&mut self, n_variables: usize) {
        self.members.clear();
        self.joined.clear();
        // A stride of a power of two would put a whole column in one cache set.
        self.stride = Padded::len_for(n_variables.min(CAPACITY) + 1);
    }

    pub(super) fn members(&self) -> &[usize] {
        &self.members
    }

    pub(super) fn block(&self) -> Block<'_> {
        Block {
            values: &self.values,
            stride: self.stride,
            width: Padded::len_for(self.members.len()),
        }
    }

    /// Brings in the worst violators, in the places of members that have reached a bound. The
    /// oldest free members also leave if there is no other room. `joint` is the demand of all
    /// `variables`, and `last_moved` is how many of them the last round changed.
    pub(super) fn renew<T: Real>(
        &mut self,
        matrix: &Matrix<'_, T>,
        variables: &[Variable],
        rules: Rules,
        joint: Demand,
        last_moved: usize,
    ) {
        let n_support = variables.iter().filter(|variable| variable.beta != 0.0).count();
        // Under a smooth kernel a few moves satisfy all the worst violators, and more would idle.
        let wanted = (n_support / 2).min(2 * last_moved).clamp(FEWEST_NEWCOMERS, CAPACITY / 2);

        let mut staying: Vec<usize> = (0..self.members.len()).collect();
        staying.retain(|&place| variables[self.members[place]].is_free());
        staying.sort_by_key(|&place| std::cmp::Reverse(self.joined[place]));
        staying.truncate(CAPACITY - wanted);
        let mut is_needed = vec![false; variables.len()];
        staying.iter().for_each(|&place| is_needed[self.members[place]] = true);

        let mut newcomers = match variables.len() {
            n @ ..=SMALL => (0..n).collect(),
            _ => worst_violators(variables, rules, joint, &is_needed, wanted / 2),
        };
        newcomers.iter().for_each(|&variable| is_needed[variable] = true);
        let mut present = self.members.clone();
        present.sort_unstable();
        newcomers.retain(|variable| present.binary_search(variable).is_err());

        let vacant = (0..self.members.len()).filter(|&place| !is_needed[self.members[place]]);
        let places: Vec<_> = vacant.chain(self.members.len()..).take(newcomers.len()).collect();
        self.seat(&newcomers, &places);
        self.compute(matrix, variables, &places);
    }

    fn seat(&mut self, newcomers: &[usize], places: &[usize]) {
        self.rounds += 1;
        let len = places.last().map_or(0, |last| last + 1).max(self.members.len());
        self.members.resize(len, 0);
        self.joined.resize(len, 0);
        self.values.grow_to(len * self.stride);
        for (&variable, &place) in newcomers.iter().zip(places) {
            (self.members[place], self.joined[place]) = (variable, self.rounds);
        }
    }

    /// Fills the block's rows and columns at `places`.
    fn compute<T: Real>(
        &mut self,
        matrix: &Matrix<'_, T>,
        variables: &[Variable],
        places: &[usize],
    ) {
        let columns: Vec<_> = self.members.iter().map(|&member| variables[member].row).collect();
        for places in places.chunks(2 * TILE) {
            let tiles = places.par_chunks(TILE).with_min_len(matrix.tiles_per_task(columns.len()));
            let compute = |places: &[usize]| {
                let rows: Vec<_> = places.iter().map(|&place| columns[place]).collect();
                let mut strips = vec![Strip::<T>::default(); columns.len()];
                matrix.tile(&rows)(&columns, &mut strips);
                strips
            };
            let values = &mut *self.values;
            for (strips, places) in
                tiles.map(compute).collect::<Vec<_>>().iter().zip(places.chunks(TILE))
            {
                for (member, strip) in strips.iter().enumerate() {
                    for (&place, &value) in places.iter().zip(strip.iter()) {
                        values[member * self.stride + place] = value.into();
                        values[place * self.stride + member] = value.into();
                    }
                }
            }
        }
    }
}

/// Of the variables that contradict `joint`, the `count` that most want to rise and the `count` that
/// most want to fall, apart from those to `skip`, in ascending order.
fn worst_violators(
    variables: &[Variable],
    rules: Rules,
    joint: Demand,
    skip: &[bool],
    count: usize,
) -> Vec<usize> {
    let (mut rising, mut falling) =
        (Leaders::new(count, joint.at_most), Leaders::new(count, -joint.at_least));
    for (at, variable) in variables.iter().enumerate().filter(|&(at, _)| !skip[at]) {
        let demand = rules.demand(variable);
        rising.offer(at, demand.at_least);
        falling.offer(at, -demand.at_most);
    }
    let mut chosen: Vec<_> = rising.finish().chain(falling.finish()).collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// Keeps the entries with the highest scores above a threshold, and the earliest among equals.
struct Leaders {
    count: usize,
    entries: Vec<(f64, usize)>,
    threshold: f64,
}

impl Leaders {
    fn new(count: usize, threshold: f64) -> Self {
        Self { count, entries: Vec::with_capacity(4 * count), threshold }
    }

    fn offer(&mut self, at: usize, score: f64) {
        if score > self.threshold {
            self.entries.push((score, at));
            if self.entries.len() == 4 * self.count {
                self.cut();
            }
        }
    }

    fn cut(&mut self) {
        if self.entries.len() > self.count {
            let order =
                |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
            self.threshold = self.entries.select_nth_unstable_by(self.count - 1, order).1.0;
            self.entries.truncate(self.count);
        }
    }

    fn finish(mut self) -> impl Iterator<Item = usize> {
        self.cut();
        self.entries.into_iter().map(|entry| entry.1)
    }
}
