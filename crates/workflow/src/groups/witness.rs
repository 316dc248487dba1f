//! How another column behaves within the levels of one that may group the rows.

use super::levels::Pair;

/// A column's cells in each of some [`Pair`]s.
pub(super) struct Witness {
    /// How far a row's cell is from that of its mate, of the next level's row, and of any row. It
    /// is `None` if one of them is a gap.
    distances: Vec<Option<[f64; 3]>>,
    /// The number of pairs without a gap, and of those in which each of the three is equal.
    known: f64,
    equal: [f64; 3],
}

const MATE: usize = 0;
const NEXT: usize = 1;
const ANY: usize = 2;

impl Witness {
    pub(super) fn new(pairs: &[Pair], is_quantity: bool, cell: impl Fn(usize) -> f64) -> Self {
        let distances = Vec::from_iter(pairs.iter().map(|pair| {
            let own = cell(pair.row);
            let all = [pair.mate, pair.next, pair.any].map(|other| (own - cell(other)).abs());
            let is_known = all.iter().all(|it| !it.is_nan());
            is_known.then(|| if is_quantity { all } else { all.map(|it| it.min(1.0)) })
        }));
        let known = distances.iter().flatten();
        let equal =
            [MATE, NEXT, ANY].map(|at| known.clone().filter(|it| it[at] == 0.0).count() as f64);
        Self { known: known.count() as f64, equal, distances }
    }

    /// Whether it never changes within a level, though it does between them.
    pub(super) fn is_constant(&self) -> bool {
        let (within, between) = (self.known - self.equal[MATE], self.known - self.equal[ANY]);
        between >= 6.0 && within <= 0.04 * between
    }

    /// Whether it never repeats within a level, though chance would make it, as a visit's number.
    pub(super) fn never_repeats(&self) -> bool {
        let by_chance = self.equal[NEXT].min(self.equal[ANY]);
        self.equal[ANY] >= 8.0 && by_chance >= 4.0 && self.equal[MATE] <= 0.03 * by_chance
    }

    /// Whether it changes within a level by more than a second reading of one thing would.
    pub(super) fn varies(&self) -> bool {
        let changes = self.distances.iter().flatten().filter(|it| it[MATE] > 0.2 * it[ANY]);
        changes.count() as f64 > 0.15 * (self.known - self.equal[ANY]).max(10.0)
    }

    /// Whether rows of one level are more alike in it than rows of neighbouring levels, beyond chance.
    pub(super) fn is_alike(&self) -> bool {
        let (wins, losses) = self.contest(MATE, NEXT);
        wins >= 1.2 * losses && wins - losses > 2.5 * (wins + losses).sqrt()
    }

    /// Whether neighbouring levels are alike in it, as those of a quantity are in its square.
    pub(super) fn is_smooth(&self) -> bool {
        let (wins, losses) = self.contest(NEXT, ANY);
        wins > 3.0 * losses
    }

    /// Whether it tells the row of the pair at this place from the row that was drawn at random.
    pub(super) fn tells_apart(&self, pair: usize) -> bool {
        self.distances[pair].is_some_and(|it| it[ANY] > 0.0)
    }

    /// How often the `one` is the nearer of the two, and how often the `other`.
    fn contest(&self, one: usize, other: usize) -> (f64, f64) {
        let known = self.distances.iter().flatten();
        let nearer = |a: usize, b: usize| known.clone().filter(|it| it[a] < it[b]).count() as f64;
        (nearer(one, other), nearer(other, one))
    }
}
