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

/// Levels tell something if a leaf for each would gain this many times the charge. Two leaves get
/// about two thirds of that gain.
const TELLING: f64 = 1.25;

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
        let ratio = node.totals.gradient() / node.totals.hessian().max(node.least_hessian);
        let excess = |sums: Sums| sums.gradient() - ratio * sums.hessian();
        let (mut present, mut n_present) = (vec![0; node.n_rows().min(self.n_codes()) + 1], 0);
        for shard in shards {
            let (codes, sums) = (&codes[shard.first..], &shard.sums);
            for &row in shard.drawn_in(number) {
                let (code, sums) = (codes[row as usize], sums[row as usize]);
                let tally = &mut table[code as usize];
                present[n_present] = code;
                n_present += usize::from(tally.sums.is_empty());
                tally.sums += sums;
                tally.squares += excess(sums).powi(2);
            }
        }
        let take = |code: u32| (code, std::mem::take(&mut table[code as usize]));
        let tallies = Vec::from_iter(present.into_iter().take(n_present).map(take));

        let (mut most, mut own, mut variance) = (0.0, 0.0, 0.0_f64);
        for (_, Tally { sums, squares }) in &tallies {
            let inverse = sums.hessian().max(node.least_hessian).recip();
            most += excess(*sums).powi(2) * inverse;
            own += squares * inverse;
            variance += 2.0 * (squares * inverse).powi(2);
        }
        let charge = own + 2.0 * variance.sqrt();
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
