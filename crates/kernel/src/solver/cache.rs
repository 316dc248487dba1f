//! Passes changes of β on to every residual, keeping the kernel columns that will be needed again.
//!
//! Columns are stored by tile of rows, so that each thread reads and writes only its own tiles.
//! A kept value is the value that would be computed, and sums run in one order, so the size of
//! the cache never changes a result.

use learnable_linalg::pairwise::{Strip, TILE};
use learnable_linalg::vector::Real;
use rayon::prelude::*;

use super::problem::Variable;
use crate::matrix::{Matrix, Tile};

/// Slots get their memory so many at a time, and are never moved.
const PAGE: usize = 16;

/// A strip for each slot.
type Pages<T> = Vec<Box<[Strip<T>; PAGE]>>;

#[derive(Default)]
pub(super) struct Cache<T> {
    /// The most columns that the budget allows for the present problem.
    capacity: usize,
    /// One for each tile of variables.
    tiles: Vec<Pages<T>>,
    slots: Vec<Slot>,
    slot_of: Vec<Option<usize>>,
    rounds: usize,
}

struct Slot {
    variable: usize,
    last_used: usize,
}

/// Where a column's values are in this round.
#[derive(Clone, Copy)]
enum Source {
    Slot(usize),
    Computed(usize),
}

/// A tile's number, with its variables and its kept strips.
type Share<'a, T> = (usize, (&'a mut [Variable], &'a mut Pages<T>));

impl<T: Real> Cache<T> {
    /// Empties the cache for a problem of `n_variables`. It keeps its memory, because touching
    /// new pages costs as much as computing a cheap kernel.
    pub(super) fn reset(&mut self, n_variables: usize, budget: usize) {
        let n_tiles = n_variables.div_ceil(TILE).max(1);
        let n_pages = budget / (n_tiles * size_of::<[Strip<T>; PAGE]>());
        self.capacity = n_pages * PAGE;
        self.tiles.resize_with(n_tiles, Vec::new);
        self.tiles.iter_mut().for_each(|pages| pages.truncate(n_pages));
        self.slots.clear();
        self.slot_of = vec![None; n_variables];
    }

    /// The memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        self.tiles.iter().map(Vec::len).sum::<usize>() * size_of::<[Strip<T>; PAGE]>()
    }

    /// Reads the column of `variable` by variable, if it is kept.
    pub(super) fn column(&self, variable: usize) -> Option<impl Fn(usize) -> T> {
        let slot = self.slot_of[variable]?;
        Some(move |at: usize| self.tiles[at / TILE][slot / PAGE][slot % PAGE][at % TILE])
    }

    /// Updates all residuals for `changes`, each a variable and the change of its β. `prepared`
    /// may hold the variables' tiles.
    pub(super) fn apply(
        &mut self,
        matrix: &Matrix<'_, T>,
        prepared: Option<&[Tile<'_, T>]>,
        variables: &mut [Variable],
        changes: &[(usize, f64)],
    ) {
        self.rounds += 1;
        let mut missing = Vec::new();
        let mut locate = |variable: usize| match self.slot_of[variable] {
            Some(slot) => {
                self.slots[slot].last_used = self.rounds;
                Source::Slot(slot)
            }
            None => {
                missing.push(variable);
                Source::Computed(missing.len() - 1)
            }
        };
        let terms: Vec<_> = changes.iter().map(|&(at, change)| (change, locate(at))).collect();
        let columns: Vec<_> = missing.iter().map(|&variable| variables[variable].row).collect();
        let admitted = self.admit(&missing, variables);

        let n_pages = self.slots.len().div_ceil(PAGE);
        let scratch = || vec![Strip::default(); columns.len()];
        let update = |computed: &mut Vec<_>, (tile, (variables, kept)): Share<'_, T>| {
            if let Some(prepared) = prepared {
                prepared[tile](&columns, computed);
            } else if !columns.is_empty() {
                let rows: Vec<_> = variables.iter().map(|variable| variable.row).collect();
                matrix.tile(&rows)(&columns, computed);
            }
            let mut sums = Strip::default();
            sums.add_scaled(terms.iter().map(|&(change, source)| match source {
                Source::Slot(slot) => (change, &kept[slot / PAGE][slot % PAGE]),
                Source::Computed(at) => (change, &computed[at]),
            }));
            variables.iter_mut().zip(sums.iter()).for_each(|(v, sum)| v.residual -= sum);

            kept.resize_with(n_pages.max(kept.len()), Box::default);
            admitted.iter().for_each(|&(at, slot)| kept[slot / PAGE][slot % PAGE] = computed[at]);
        };
        let tiles = variables.chunks_mut(TILE).zip(&mut self.tiles).enumerate();
        if tiles.len() < 2 * matrix.tiles_per_task(columns.len() + terms.len() / 8) {
            let mut computed = scratch();
            tiles.for_each(|share| update(&mut computed, share));
        } else {
            // Threads take one tile at a time, since the next round waits for the last of them.
            tiles.par_bridge().for_each_init(scratch, update);
        }
    }

    /// Gives slots to the free variables among `missing`; one at a bound seldom moves again,
    /// so its slot is taken before new memory is. Returns each one's place in `missing` with its slot.
    fn admit(&mut self, missing: &[usize], variables: &[Variable]) -> Vec<(usize, usize)> {
        let mut held: Vec<_> = (0..self.slots.len()).collect();
        held.sort_by_key(|&slot| self.slots[slot].last_used);
        let (mut idle, spent): (Vec<_>, Vec<_>) =
            held.into_iter().partition(|&slot| variables[self.slots[slot].variable].is_free());
        idle.retain(|&slot| self.slots[slot].last_used < self.rounds);
        let available = spent.into_iter().chain(self.slots.len()..self.capacity).chain(idle);
        let worthy = (0..missing.len()).filter(|&at| variables[missing[at]].is_free());
        let admitted: Vec<_> = worthy.zip(available).collect();
        for &(at, slot) in &admitted {
            let newcomer = Slot { variable: missing[at], last_used: self.rounds };
            match self.slots.get_mut(slot) {
                Some(held) => self.slot_of[std::mem::replace(held, newcomer).variable] = None,
                None => self.slots.push(newcomer),
            }
            self.slot_of[missing[at]] = Some(slot);
        }
        admitted
    }
}
