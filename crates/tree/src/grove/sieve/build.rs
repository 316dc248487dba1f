//! Makes a sieve of some trees.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{BITS, BYTE, GROUP, Group, Levels, Line, Move, Numbers, Sieve, Stage, Table, falling};
use crate::columns::is_named;
use crate::grove::vectors::{PICKED, Vectors};
use crate::structure::{Listed, Question, Steps};

/// The most bytes of all tables.
const MOST_TABLE_BYTES: usize = 1 << 27;
/// To rank a number takes about as long as to walk this share of a tree.
const NUMBERS_PER_TREE: usize = 4;

/// The thresholds of all trees, in order, each as the place of its [`Numbers`] and its rank there.
type Ranks = std::vec::IntoIter<(u32, u8)>;

impl Sieve {
    /// `None` if a tree is too large or has a hyperplane, or walks would be faster.
    pub(crate) fn new(trees: &[Arc<Steps>], weights: &[f64], vectors: Vectors) -> Option<Self> {
        trees.iter().all(|tree| tree.n_leaves() <= BYTE && !tree.is_oblique()).then_some(())?;
        let (numbers, mut ranks) = numbers(trees);
        (numbers.len() <= NUMBERS_PER_TREE * trees.len()).then_some(())?;
        let values = Vec::with_capacity(trees.iter().map(|it| it.n_leaves()).sum::<usize>() + BYTE);
        let mut sieve = Self {
            vectors,
            numbers,
            levels: levels(trees),
            groups: Vec::new(),
            takes_a_row: false,
            values,
        };
        let mut room = MOST_TABLE_BYTES;
        for (trees, weights) in trees.chunks(GROUP).zip(weights.chunks(GROUP)) {
            let mut group = Group::default();
            for (tree, &weight) in trees.iter().zip(weights) {
                let slots = sieve.answer(tree, &mut group, &mut room)?;
                group.first_values.push(sieve.values.len().try_into().ok()?);
                group.moves.push(sieve.moves(tree, weight, &mut ranks, &slots));
            }
            sieve.groups.push(group);
        }
        sieve.values.extend([0.0; BYTE]);
        sieve.stage();
        Some(sieve)
    }

    /// Enters the tests of levels of the next `tree` of a `group` in its answers, and gives each node's
    /// plane and bit.
    fn answer(&self, tree: &Steps, group: &mut Group, room: &mut usize) -> Option<Vec<(u32, i8)>> {
        if !tree.has_levels() {
            return Some(Vec::new());
        }
        let levels_of = |column: usize| self.levels.partition_point(|it| it.column < column);
        let mut tests = Vec::from_iter(
            tree.listed()
                .map(|(node, step, listed)| (node, step, listed, levels_of(step.column()))),
        );
        // The largest tables then lie in the fewest answers.
        tests.sort_by_key(|&(.., levels)| (Reverse(self.levels[levels].n_positions()), levels));
        let (mut slots, lane) = (vec![(0, 0); tree.all().len()], group.moves.len());
        for (slot, (node, step, listed, levels)) in tests.into_iter().enumerate() {
            group.answers.resize_with(group.answers.len().max(slot / BITS + 1), Vec::new);
            let (tables, own) = (&mut group.answers[slot / BITS], &self.levels[levels]);
            let at = tables.iter().position(|it| it.levels == levels).unwrap_or(tables.len());
            if at == tables.len() {
                *room = room.checked_sub(own.n_positions().checked_mul(GROUP)?)?;
                tables.push(Table { levels, bits: vec![Line([0; GROUP]); own.n_positions()] });
            }
            let mut set = |position: usize| tables[at].bits[position].0[lane] |= 1 << (slot % BITS);
            listed.for_each(|code| set(own.position_of(code)));
            if step.missing_left() {
                set(own.position(f64::NAN));
            }
            let plane = 2 * self.numbers.len() + slot / BITS * GROUP + lane;
            slots[node] = (plane as u32, 1 << (slot % BITS));
        }
        Some(slots)
    }

    /// Adds the values of `tree`, and gives its moves. A left child keeps the leaf of its parent.
    fn moves(
        &mut self,
        tree: &Steps,
        weight: f64,
        ranks: &mut Ranks,
        slots: &[(u32, i8)],
    ) -> Vec<Move> {
        let (mut moves, first_value) = (Vec::with_capacity(tree.n_leaves()), self.values.len());
        self.values.resize(first_value + tree.n_leaves(), 0.0);
        let mut leaf_of_node = [0_u8; 2 * BYTE];
        for (node, &step) in tree.all().iter().enumerate() {
            let leaf = leaf_of_node[node];
            let (plane, mask, bar) = match tree.question(step) {
                None => {
                    self.values[first_value + usize::from(leaf)] = weight * tree.value(step);
                    continue;
                }
                Some(Question::AtMost(_)) => {
                    let (part, rank) = ranks.next().expect("each threshold was ranked");
                    (2 * part + u32::from(step.missing_left()), -1, falling(usize::from(rank) + 1))
                }
                Some(_) => (slots[node].0, slots[node].1, 0),
            };
            moves.push(Move { plane, mask, bar, from: leaf.cast_signed() });
            leaf_of_node[step.left()..][..2].copy_from_slice(&[leaf, moves.len() as u8]);
        }
        moves
    }

    /// Lays the moves of each group side by side, if a single row can use that.
    fn stage(&mut self) {
        let (n_numbers, first_answer) =
            (self.numbers.len(), self.numbers.len().next_multiple_of(8));
        let fits = |group: &Group| first_answer + group.answers.len() <= PICKED;
        self.takes_a_row = !self.vectors.are_plain() && self.groups.iter().all(fits);
        if !self.takes_a_row {
            return;
        }
        let source = |plane: u32| match (plane as usize).checked_sub(2 * n_numbers) {
            None => (plane as u8).rotate_right(1).cast_signed(),
            Some(beyond) => (first_answer + beyond / GROUP) as i8,
        };
        // A tree that has run out of moves has no leaf 255 to move from.
        let zeros = Line([0; GROUP]);
        let idle = Stage { source: zeros, bar: zeros, from: Line([-1; GROUP]) };
        for pair in self.groups.chunks_mut(2) {
            let count = pair.iter().flat_map(|it| &it.moves).map(Vec::len).max().unwrap_or(0);
            for Group { moves, stages, masks, .. } in pair {
                *stages = vec![idle; count];
                *masks = vec![zeros; if self.levels.is_empty() { 0 } else { count }];
                for (lane, moves) in moves.iter().enumerate() {
                    for (stage, it) in stages.iter_mut().zip(moves) {
                        stage.source.0[lane] = source(it.plane);
                        (stage.bar.0[lane], stage.from.0[lane]) = (it.bar, it.from);
                    }
                    masks.iter_mut().zip(moves).for_each(|(masks, it)| masks.0[lane] = it.mask);
                }
            }
        }
    }
}

/// Few thresholds are distinct, and only those are sorted.
fn numbers(trees: &[Arc<Steps>]) -> (Vec<Numbers>, Ranks) {
    let (mut ids, mut tested) = (HashMap::new(), Vec::new());
    for tree in trees {
        for (column, threshold) in tree.thresholds() {
            let next = ids.len();
            tested.push(*ids.entry((column, threshold.to_bits())).or_insert(next));
        }
    }
    let mut distinct = Vec::from_iter(
        ids.into_iter().map(|((column, bits), id)| (column, f64::from_bits(bits), id)),
    );
    distinct.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut numbers, mut ranks) = (Vec::new(), vec![(0, 0); distinct.len()]);
    for part in distinct.chunk_by(|a, b| a.0 == b.0).flat_map(|column| column.chunks(BYTE - 1)) {
        let mut ends = Line([f64::INFINITY; 16]);
        let mut runs = vec![ends; part.len() / 16 + 1];
        for (rank, &(_, threshold, id)) in part.iter().enumerate() {
            runs[rank / 16].0[rank % 16] = threshold;
            ranks[id] = (numbers.len() as u32, rank as u8);
        }
        ends.0.iter_mut().zip(&runs).for_each(|(end, run)| *end = run.0[15]);
        numbers.push(Numbers { column: part[0].0, ends, runs });
    }
    (numbers, Vec::from_iter(tested.into_iter().map(|id| ranks[id])).into_iter())
}

/// Those of each column that is tested, by column.
fn levels(trees: &[Arc<Steps>]) -> Vec<Levels> {
    let mut all = BTreeMap::new();
    for (_, step, listed) in trees.iter().filter(|it| it.has_levels()).flat_map(|it| it.listed()) {
        let column = step.column();
        let own = all.entry(column).or_insert(Levels { column, n_named: 0, respelt: Vec::new() });
        match listed {
            Listed::Set(words) => own.n_named = own.n_named.max(32 * words.len() as u32),
            Listed::List(codes) => {
                let (named, respelt) = codes.split_at(codes.partition_point(|&it| is_named(it)));
                own.n_named = own.n_named.max(named.last().map_or(0, |last| last + 1));
                own.respelt.extend(respelt);
            }
        }
    }
    for own in all.values_mut() {
        own.respelt.sort_unstable();
        own.respelt.dedup();
    }
    all.into_values().collect()
}
