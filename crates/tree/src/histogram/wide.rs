//! Splits among all levels of a column that has more of them than bins.
//!
//! The best subset of L levels gains about L times the variance of a row even if the column is
//! noise, and would beat every honest split. So it is charged for that. With rᵢ for what row i's
//! gradient exceeds its share of the node's, giving each level a leaf gains Σ (Σrᵢ)²/H over the
//! levels. The squares rᵢ² in it are rows that predict themselves, and make up the charge. What is
//! left is what the rows of a level tell about each other, which for noise is zero on average. Two
//! of its standard deviations under noise are charged as well.
//!
//! A node takes O(n + L log L) time for its n rows and L levels, and O(n) if no subset can win.
//! That is more than all other columns take, so below a node whose levels tell nothing, only every
//! eighth node looks at them.

use super::bins::Count;
use super::cuts::{CLEARLY, Found, Quadratic, Tries, scan};
use super::newton::Slope;
use super::shard::Shard;
use super::sketch::Left;
use super::sums::Sums;
use crate::structure::Split;

/// Two leaves get about two thirds of what a leaf for each level would gain. So that must be this many
/// times the charge for a split to win, and somewhat less for the levels to tell something.
const WINNING: f64 = 1.5;
const TELLING: f64 = 1.25;

/// A large node first glances at about so many rows a level, to see if they could win.
const GLANCE: usize = 12;
/// That takes at least one of its rows in so many.
const MOST_STRIDE: usize = 6;

/// The codes of such a column: a level's number, or one of the two after them, for gaps and for rare
/// levels.
#[derive(Clone, Debug)]
pub(super) struct Wide {
    is_repeated: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    sums: Sums,
    squares: f64,
}

impl Wide {
    /// A level of a single row tells nothing about another row, except what rare levels are like.
    /// So those share a code. `None` if fewer than two levels are left.
    pub(super) fn of(counts: &[Count]) -> Option<Self> {
        let is_repeated = Vec::from_iter(counts.iter().map(|it| it.rows > 1));
        (is_repeated.iter().filter(|&&is| is).count() > 1).then_some(Self { is_repeated })
    }

    pub(super) fn n_codes(&self) -> usize {
        self.is_repeated.len() + 2
    }

    pub(super) fn code(&self, cell: f64) -> u32 {
        match self.is_repeated.get(cell as usize) {
            _ if cell.is_nan() => self.missing_code(),
            Some(true) => cell as u32,
            _ => self.missing_code() + 1,
        }
    }

    fn missing_code(&self) -> u32 {
        self.is_repeated.len() as u32
    }

    /// The test that sends the `listed` codes left.
    pub(super) fn among(&self, column: u32, listed: &[u32]) -> Split {
        let levels = listed.iter().copied().filter(|&code| code < self.missing_code()).collect();
        Split::Levels { column, levels, missing_left: listed.contains(&self.missing_code()) }
    }

    /// The best split of the rows of node `number`, if its fall less the charge exceeds `floor`, and
    /// whether the levels tell something. `table` is working memory, all zero between calls.
    pub(super) fn best_cut(
        &self,
        (shards, codes): (&[Shard], &[u32]),
        (number, node): (usize, &Quadratic),
        floor: f64,
        table: &mut Vec<Tally>,
    ) -> (Option<Found>, bool) {
        table.resize(table.len().max(self.n_codes()), Tally::default());
        let stride = (node.n_rows() / (GLANCE * self.n_codes())).min(MOST_STRIDE);
        if stride > 1 {
            let [most, charge] =
                weigh(node, &tally((shards, codes), (number, node), stride, table));
            // What the rows of a level tell about each other shrinks with their number.
            if most <= (1.0 + (WINNING - 1.0) / stride as f64) * charge {
                return (None, false);
            }
        }
        let tallies = tally((shards, codes), (number, node), 1, table);
        let [most, charge] = weigh(node, &tallies);
        let tell = most > TELLING * charge;
        if node.fall() + most - charge <= CLEARLY * floor {
            return (None, tell);
        }
        let found = self.best_subset(node, tallies, floor + charge);
        let tell = tell || found.is_some();
        (found.map(|found| Found { fall: found.fall - charge, ..found }), tell)
    }

    fn best_subset(
        &self,
        node: &Quadratic,
        mut tallies: Vec<(u32, Tally)>,
        floor: f64,
    ) -> Option<Found> {
        tallies.sort_unstable_by_key(|&(code, _)| code);
        let order = node.order(&Vec::from_iter(tallies.iter().map(|it| it.1.sums)));
        let sorted = order.iter().map(|&at| tallies[at as usize]);
        let (order, items): (Vec<_>, Vec<_>) = sorted.map(|(code, it)| (code, it.sums)).unzip();
        let cut = scan(node, (Sums::default(), &items), Tries::ALL, Slope::Free, floor)?;
        let (listed, left) = node.listed(&order, cut, Some(self.missing_code() + 1));
        let mut listed = listed.to_vec();
        listed.sort_unstable();
        Some(Found { fall: cut.fall, cells: Left::Codes(listed), left })
    }
}

/// By how much the gradient of some of a node's rows exceeds their share of the node's.
fn excess(node: &Quadratic) -> impl Fn(Sums) -> f64 {
    let ratio = node.totals.gradient() / node.totals.hessian().max(node.least_hessian);
    move |sums| sums.gradient() - ratio * sums.hessian()
}

/// Each code that occurs among every `stride`-th row of node `number`, with its tally.
fn tally(
    (shards, codes): (&[Shard], &[u32]),
    (number, node): (usize, &Quadratic),
    stride: usize,
    table: &mut [Tally],
) -> Vec<(u32, Tally)> {
    let (mut present, mut n_present) = (vec![0; node.n_rows().min(table.len()) + 1], 0);
    let (excess, mut n_before) = (excess(node), 0usize);
    for shard in shards {
        let (codes, rows) = (&codes[shard.first..], shard.drawn_in(number));
        let skipped = n_before.next_multiple_of(stride) - n_before;
        for &row in rows.get(skipped..).unwrap_or_default().iter().step_by(stride) {
            let (code, sums) = (codes[row as usize], shard.sums[row as usize]);
            let tally = &mut table[code as usize];
            present[n_present] = code;
            n_present += usize::from(tally.sums.is_empty());
            tally.sums += sums;
            tally.squares += excess(sums).powi(2);
        }
        n_before += rows.len();
    }
    let take = |&code: &u32| (code, std::mem::take(&mut table[code as usize]));
    present[..n_present].iter().map(take).collect()
}

/// What a leaf for each level would gain, and the charge.
fn weigh(node: &Quadratic, tallies: &[(u32, Tally)]) -> [f64; 2] {
    let (excess, mut most, mut own, mut variance) = (excess(node), 0.0, 0.0, 0.0_f64);
    for (_, Tally { sums, squares }) in tallies {
        let inverse = sums.hessian().max(node.least_hessian).recip();
        most += excess(*sums).powi(2) * inverse;
        own += squares * inverse;
        variance += 2.0 * (squares * inverse).powi(2);
    }
    [most, own + 2.0 * variance.sqrt()]
}
