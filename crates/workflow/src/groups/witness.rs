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

    /// Whether mates are equal in it far more often than rows of neighbouring levels.
    pub(super) fn is_often_kept(&self) -> bool {
        let (within, between) = (self.known - self.equal[MATE], self.known - self.equal[NEXT]);
        between >= 30.0 && within <= 0.7 * between
    }

    /// The shares of so many `pairs` in which none of the `witnesses` tells a row from its mate, and
    /// from the next level's row.
    pub(super) fn all_equal(witnesses: &[Self], pairs: usize) -> [f64; 2] {
        [MATE, NEXT].map(|other| {
            let agree = |&pair: &usize| {
                witnesses.iter().all(|it| it.distances[pair].is_none_or(|it| it[other] == 0.0))
            };
            (0..pairs).filter(agree).count() as f64 / pairs as f64
        })
    }

    /// How much nearer a mate is than the next level's row, as a share of the distance of any row.
    pub(super) fn gain(&self) -> f64 {
        let [mate, next, any] = [MATE, NEXT, ANY]
            .map(|at| self.distances.iter().flatten().map(|it| it[at]).sum::<f64>());
        (next - mate) / any.max(next)
    }

    /// The distance that best parts mates from the next level's rows, and the logarithm of the odds
    /// ratio that a greater one gives. Some pair must be without a gap.
    pub(super) fn best_test(&self) -> (f64, f64) {
        let [mates, others] = [MATE, NEXT].map(|at| {
            let mut all = Vec::from_iter(self.distances.iter().flatten().map(|it| it[at]));
            all.sort_unstable_by(f64::total_cmp);
            all
        });
        let within =
            |most: f64| [&mates, &others].map(|all| all.partition_point(|&it| it <= most) as f64);
        let lead = |most: f64| within(most)[0] - within(most)[1];
        let most =
            mates.iter().copied().max_by(|&a, &b| lead(a).total_cmp(&lead(b))).unwrap_or(0.0);
        let [mate, other] = within(most).map(|near| (near + 1.0) / (self.known - near + 1.0));
        (most, (mate / other).ln())
    }

    /// How often the `one` is the nearer of the two, and how often the `other`.
    fn contest(&self, one: usize, other: usize) -> (f64, f64) {
        let known = self.distances.iter().flatten();
        let nearer = |a: usize, b: usize| known.clone().filter(|it| it[a] < it[b]).count() as f64;
        (nearer(one, other), nearer(other, one))
    }
}
