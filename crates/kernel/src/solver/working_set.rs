//! The variables that a round optimises, with their kernel block.
//!
//! A member keeps its place from round to round, so only the newcomers' kernel values are computed.
//! Those of one that has been a member before may still be in the cache.

use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::{Padded, Real};
use rayon::prelude::*;

use super::cache::Cache;
use super::problem::{Demand, Rules, SCAN, Variable};
use crate::matrix::Matrix;

const CAPACITY: usize = 1024;

/// A problem of this size is taken whole.
const SMALL: usize = 128;

/// Early guesses at the support vectors are mostly wrong, and each costs a kernel column. So the
/// number of newcomers starts here, and grows with the number of support vectors.
const FEWEST_NEWCOMERS: usize = 64;
const MOST_NEWCOMERS: usize = CAPACITY / 2;

/// Fewer cells of the block than this are not worth a thread.
const CELLS_PER_TASK: usize = 1 << 14;

/// The most that a working set holds: its block, and the strips of one round's newcomers.
pub(super) const MOST_BYTES: usize = 13 << 20;

#[derive(Default)]
pub(super) struct WorkingSet<T> {
    /// The variable in each place.
    members: Vec<usize>,
    /// The round in which each place was last filled.
    joined: Vec<usize>,
    rounds: usize,
    values: Padded,
    stride: usize,
    /// For each tile of newcomers, a strip for each member.
    strips: [Vec<Strip<T>>; MOST_NEWCOMERS / TILE],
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

impl<T: Real> WorkingSet<T> {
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
    pub(super) fn renew(
        &mut self,
        (matrix, cache): (&Matrix<'_, T>, &Cache<T>),
        variables: &[Variable],
        rules: Rules,
        joint: Demand,
        last_moved: usize,
    ) {
        let n_support =
            variables.par_iter().with_min_len(SCAN).filter(|variable| variable.beta != 0.0).count();
        // Under a smooth kernel a few moves satisfy all the worst violators, and more would idle.
        let wanted = (n_support / 2).min(2 * last_moved).clamp(FEWEST_NEWCOMERS, MOST_NEWCOMERS);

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
        let is_kept =
            |&place: &usize| matrix.is_costly() && cache.column(self.members[place]).is_some();
        let (kept, new): (Vec<_>, Vec<_>) = places.into_iter().partition(is_kept);
        let rows = Vec::from_iter(self.members.iter().map(|&member| variables[member].row));
        let tiles_per_task = matrix.tiles_per_task(rows.len());
        self.fill(&new, tiles_per_task, |_, places, strips| {
            matrix.tile(&Vec::from_iter(places.iter().map(|&place| rows[place])))(&rows, strips);
        });
        self.fill(&kept, tiles_per_task, |members, places, strips| {
            let columns = places.iter().filter_map(|&place| cache.column(members[place]));
            for (lane, column) in columns.enumerate() {
                strips.iter_mut().zip(members).for_each(|(strip, &at)| strip[lane] = column(at));
            }
        });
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

    /// Fills the block's rows and columns at `places`. Given the members and a tile of those places,
    /// `values` sets a strip for each member.
    fn fill(
        &mut self,
        places: &[usize],
        tiles_per_task: usize,
        values: impl Fn(&[usize], &[usize], &mut [Strip<T>]) + Sync,
    ) {
        if places.is_empty() {
            return;
        }
        let n_members = self.members.len();
        let tiles_per_task = if n_members < CAPACITY / 2 { tiles_per_task } else { 1 };
        let tiles = places.par_chunks(TILE).zip(&mut self.strips).with_min_len(tiles_per_task);
        tiles.for_each(|(places, strips)| {
            strips.reserve_exact(n_members.saturating_sub(strips.len()));
            strips.resize(n_members, Strip::default());
            values(&self.members, places, strips);
        });
        let rows = self.values.par_chunks_exact_mut(self.stride).take(n_members);
        let rows_per_task = CELLS_PER_TASK / places.len();
        rows.enumerate().with_min_len(rows_per_task).for_each(|(member, row)| {
            fill_row(row, member, places, &self.strips);
        });
    }
}

/// Copies what is new in one `member`'s row: all of it if it is among the newcomers at `places`,
/// which ascend, and otherwise their columns.
fn fill_row<T: Real>(row: &mut [f64], member: usize, places: &[usize], tiles: &[Vec<Strip<T>>]) {
    if let Ok(at) = places.binary_search(&member) {
        let strips = &tiles[at / TILE];
        row.iter_mut().zip(strips).for_each(|(value, strip)| *value = strip[at % TILE].into());
        return;
    }
    for (places, strips) in places.chunks(TILE).zip(tiles) {
        places
            .iter()
            .zip(strips[member].iter())
            .for_each(|(&place, &value)| row[place] = value.into());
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
    let of_part = |(part, variables): (usize, &[Variable])| {
        let (mut rising, mut falling) =
            (Leaders::new(count, joint.at_most), Leaders::new(count, -joint.at_least));
        for (at, variable) in (part * SCAN..).zip(variables).filter(|&(at, _)| !skip[at]) {
            let demand = rules.demand(variable);
            rising.offer(at, demand.at_least);
            falling.offer(at, -demand.at_most);
        }
        (rising, falling)
    };
    let parts = variables.par_chunks(SCAN).enumerate().map(of_part);
    let Some((rising, falling)) = parts.reduce_with(|a, b| (a.0.join(b.0), a.1.join(b.1))) else {
        return Vec::new();
    };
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

    /// The leaders of both. They take no further offers.
    fn join(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.cut();
        self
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
