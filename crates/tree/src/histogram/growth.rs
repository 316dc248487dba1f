//! A tree while it grows.

use super::binned::Binned;
use super::bins::{Bins, Contents};
use super::crew::together;
use super::cuts::{Found, LEAST_HESSIAN, Quadratic, Tries};
use super::draw;
use super::newton::Newton;
use super::shard::Shard;
use super::sketch::{Node, Sketch, Test};
use super::sums::{Rounded, Sums};
use super::table::{Histogram, Layout};

pub(super) struct Growth<'a> {
    pub(super) binned: &'a Binned,
    pub(super) layout: &'a Layout<'a>,
    pub(super) newton: &'a Newton,
    pub(super) shards: &'a mut [Shard],
    pub(super) spare: &'a mut Vec<Histogram>,
    /// Without its steps.
    pub(super) tree: Sketch,
    /// Of each node's drawn rows.
    pub(super) sums: Vec<Sums>,
    pub(super) max_depth: usize,
    pub(super) rounded: Rounded<'a>,
    seed: u64,
}

/// A leaf that may be split.
pub(super) struct Leaf {
    pub(super) number: usize,
    depth: usize,
    pub(super) model: Quadratic,
    pub(super) histogram: Histogram,
}

impl<'a> Growth<'a> {
    pub(super) fn new(
        (binned, layout): (&'a Binned, &'a Layout<'a>),
        newton: &'a Newton,
        rounded: Rounded<'a>,
        shards: &'a mut [Shard],
        spare: &'a mut Vec<Histogram>,
        seed: u64,
    ) -> Self {
        let full_levels = newton.max_leaf_nodes.ilog2() as usize;
        let max_depth =
            newton.max_depth.min(if newton.is_symmetric { full_levels } else { usize::MAX });
        let (tree, sums) = Default::default();
        Self { binned, layout, newton, shards, spare, tree, sums, max_depth, rounded, seed }
    }

    /// Begins the tree on the rows that `seed` draws.
    pub(super) fn root(&mut self, seed: u64) -> Leaf {
        let (rows, share) = ((&mut *self.shards, self.rounded), self.newton.row_share);
        let begin = |shard: &mut Shard| shard.begin(share, seed);
        let histogram = self.layout.sum(rows, begin, (0, self.binned.n_rows), None, self.spare);
        let totals = if self.layout.places.is_empty() {
            self.shards.iter().map(|it| self.rounded.from(it.first).sum(it.drawn_in(0))).sum()
        } else {
            self.layout.column(&histogram, 0).iter().copied().sum()
        };
        let model = Quadratic::of_root(self.newton, self.rounded.units, totals);
        let number = self.push(totals);
        Leaf { number, depth: 0, model, histogram }
    }

    /// The place and the bins of each column that the tree may split.
    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, &'a Bins)> + use<'a> {
        let all = &self.binned.binning.bins;
        self.layout.places.iter().map(move |&place| (place as usize, &all[place as usize]))
    }

    /// For each of those columns, the order of its levels in `leaf`, if it has any.
    pub(super) fn orders(&self, leaf: &Leaf) -> Vec<Option<Vec<u32>>> {
        let order = |(at, (_, bins)): (usize, (usize, &Bins))| {
            let has_levels = matches!(bins.contents, Contents::Levels { .. });
            has_levels.then(|| leaf.model.order(self.layout.column(&leaf.histogram, at)))
        };
        self.columns().enumerate().map(order).collect()
    }

    /// The cuts that search number `search` tries in column number `at`.
    pub(super) fn tries(&self, search: usize, at: usize) -> Tries {
        Tries { count: self.newton.n_thresholds, luck: draw(draw(self.seed, search), at) }
    }

    pub(super) fn is_full(&self) -> bool {
        self.sums.len().div_ceil(2) >= self.newton.max_leaf_nodes
    }

    /// Gives `leaf` two children, and returns those that may be split in turn.
    pub(super) fn split(
        &mut self,
        leaf: Leaf,
        place: usize,
        Found { cells, left, .. }: Found,
    ) -> [Option<Leaf>; 2] {
        let Leaf { number, depth, model, histogram: mut larger } = leaf;
        let test = Test { place, left: cells };
        let models = model.children(left, test.slope(&self.binned.binning, self.newton));
        let numbers = models.map(|model| self.push(model.totals));
        let may_grow = !self.is_full() && depth + 1 < self.max_depth;
        let (test, _) = &*self.tree.nodes[number].fork.insert((test, numbers[0]));
        let divide = |shard: &mut Shard| shard.divide(self.binned, number, test);

        let is_open = models.map(|it| may_grow && it.n_rows() / 2 >= it.least_rows);
        if is_open == [false; 2] {
            together(self.shards.len() > 1, &mut *self.shards, divide);
            self.spare.push(larger);
            return [None, None];
        }
        let small = usize::from(models[1].n_rows() <= models[0].n_rows());
        let (rows, node) =
            ((&mut *self.shards, self.rounded), (numbers[small], models[small].n_rows()));
        let smaller = self.layout.sum(rows, divide, node, Some(&mut larger), self.spare);
        let [left, right] = if small == 0 { [smaller, larger] } else { [larger, smaller] };
        [(0, left), (1, right)].map(|(side, histogram)| {
            if !is_open[side] {
                self.spare.push(histogram);
                return None;
            }
            Some(Leaf { number: numbers[side], depth: depth + 1, model: models[side], histogram })
        })
    }

    fn push(&mut self, totals: Sums) -> usize {
        let [gradient, hessian] = self.rounded.units.real(totals);
        let fall =
            gradient * gradient / (hessian + self.newton.l2_regularization).max(LEAST_HESSIAN);
        self.tree.nodes.push(Node { fall, ..Node::default() });
        self.sums.push(totals);
        self.sums.len() - 1
    }
}
