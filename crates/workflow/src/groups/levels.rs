//! How the rows fall into the levels of one column.

use learnable_data::View;
use learnable_model::internal::digest::mix;

/// Of more rows, about so many are judged.
const MOST_ROWS: usize = 20_000;
/// So many rows show whether a column has whole numbers, and whether it has very many levels.
const GLANCED: usize = 1000;
const LEAST_PAIRS: usize = 10;
const MOST_PAIRS: usize = 2000;

/// The rows that are judged, as ascending places in the frame.
pub(super) struct Judged {
    all: Vec<usize>,
    some: Vec<usize>,
    glanced: Vec<usize>,
}

impl Judged {
    pub(super) fn new(all: Vec<usize>) -> Self {
        let thinned = |rows: &[usize], count| {
            let is_kept =
                |row: &usize| is_drawn(mix(*row as u64 ^ count as u64), count, rows.len());
            Vec::from_iter(rows.iter().copied().filter(is_kept))
        };
        let some = thinned(&all, MOST_ROWS);
        Self { glanced: thinned(&some, GLANCED), some, all }
    }

    /// A random share of the rows, if they are many.
    pub(super) fn thinned(self) -> Self {
        Self { all: self.some.clone(), ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.all.len()
    }
}

/// A row, and three others to hold it against.
pub(super) struct Pair {
    pub(super) row: usize,
    /// Of its own level, or the next in the file.
    pub(super) mate: usize,
    /// Of the next level in sorted order. If the levels are a quantity's, it is nearly a mate.
    /// For a mate in the file, it is a little further on.
    pub(super) next: usize,
    pub(super) any: usize,
}

pub(super) struct Levels {
    /// Each row that has a level, after it. They are sorted by level, and within it at random.
    rows: Vec<(f64, usize)>,
    /// The numbers of rows, of ordered pairs within a level, and of such triples.
    moments: [f64; 3],
    /// The share of the judged levels that are in `rows`.
    share: f64,
    /// Of the rows that are not their level's first, the share that follow one of that level.
    pub(super) adjacency: f64,
}

impl Levels {
    /// `None` unless the column has words or whole numbers, and a twentieth of the rows repeat one.
    pub(super) fn of(column: View<'_>, judged: &Judged) -> Option<Self> {
        let has_fraction = judged.glanced.iter().any(|&row| column.get(row).fract().abs() > 0.0);
        if has_fraction { None } else { Self::of_any(|row| column.get(row), judged) }
    }

    /// The same for any numbers.
    pub(super) fn of_any(cell: impl Fn(usize) -> f64, judged: &Judged) -> Option<Self> {
        let cell = |&row: &usize| Some((cell(row) + 0.0, row)).filter(|it| !it.0.is_nan());
        let mut glanced = Vec::from_iter(judged.glanced.iter().filter_map(cell).map(|it| it.0));
        let known = glanced.len();
        if 5 * known < judged.glanced.len() {
            return None;
        }
        glanced.sort_unstable_by(f64::total_cmp);
        glanced.dedup();
        // A sample of the rows would part those of a small level, so whole levels are drawn.
        let (mut rows, share) = if 2 * glanced.len() > known {
            let count = judged.all.len();
            let is_kept = |it: &(f64, usize)| is_drawn(mix(it.0.to_bits()), MOST_ROWS, count);
            let rows = Vec::from_iter(judged.all.iter().filter_map(cell).filter(is_kept));
            (rows, (MOST_ROWS as f64 / count as f64).min(1.0))
        } else {
            (Vec::from_iter(judged.some.iter().filter_map(cell)), 1.0)
        };
        let runs = rows.chunk_by(|a, b| a.0 == b.0).count();
        rows.sort_unstable_by(|a, b| {
            a.0.total_cmp(&b.0).then_with(|| mix(a.1 as u64).cmp(&mix(b.1 as u64)))
        });
        let sizes = rows.chunk_by(|a, b| a.0 == b.0).map(|level| level.len() as f64);
        let repeats = rows.len() - sizes.clone().count();
        let moments = sizes.fold([0.0; 3], |[rows, pairs, triples], n| {
            [rows + n, pairs + n * (n - 1.0), triples + n * (n - 1.0) * (n - 2.0)]
        });
        let adjacency = (rows.len() - runs) as f64 / repeats as f64;
        (repeats >= LEAST_PAIRS.max(rows.len() / 40)).then_some(Self {
            rows,
            moments,
            share,
            adjacency,
        })
    }

    /// The number of equally likely levels among which two rows would meet as often.
    pub(super) fn count(&self) -> f64 {
        let [rows, pairs, _] = self.moments;
        rows * (rows - 1.0) / pairs / self.share
    }

    /// How many others a row's level has, on average over the rows.
    pub(super) fn mates(&self) -> f64 {
        self.moments[1] / self.moments[0]
    }

    /// The share of the rows that are not their level's first.
    pub(super) fn repeats(&self) -> f64 {
        1.0 - self.rows.chunk_by(|a, b| a.0 == b.0).count() as f64 / self.rows.len() as f64
    }

    pub(super) fn lie_within(&self, least: f64, most: f64) -> bool {
        self.rows.iter().all(|it| (least..=most).contains(&it.0))
    }

    /// Whether the values spread as evenly as codes do, which are counted up or drawn at random.
    /// A quantity thins out towards its ends.
    pub(super) fn are_even(&self) -> bool {
        let values = Vec::from_iter(self.rows.chunk_by(|a, b| a.0 == b.0).map(|level| level[0].0));
        let at = |hundredths: usize| values[(values.len() - 1) * hundredths / 100];
        at(99) - at(1) <= 2.7 * (at(75) - at(25))
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|it| it.1)
    }

    /// Whether the sizes are more equal than independent draws make them, by three standard errors.
    ///
    /// Draws give at least pairs² / rows triples, and k rows of each level give (k − 2) / (k − 1)
    /// times that. A random share of the rows has the same ratio.
    pub(super) fn have_equal_sizes(&self) -> bool {
        let [rows, pairs, triples] = self.moments;
        let drawn = pairs * pairs / rows;
        1.0 - triples / drawn > 3.0 * (2.0 / pairs + 6.0 / drawn).sqrt()
    }

    /// Some pairs of rows within a level.
    pub(super) fn pairs(&self) -> Vec<Pair> {
        let levels = Vec::from_iter(self.rows.chunk_by(|a, b| a.0 == b.0));
        let (mut pairs, repeats) = (Vec::new(), self.rows.len() - levels.len());
        for (at, level) in levels.iter().enumerate() {
            let next = levels.get(at + 1).unwrap_or(&levels[at.saturating_sub(1)]);
            for two in level.windows(2) {
                let (row, mate) = (two[0].1, two[1].1);
                let draw = |salt: u64| mix(row as u64 | salt << 60);
                let one_of =
                    |rows: &[(f64, usize)], bits| rows[(bits % rows.len() as u64) as usize].1;
                if is_drawn(draw(1), MOST_PAIRS, repeats) {
                    let (next, any) = (one_of(next, draw(2)), one_of(&self.rows, draw(3)));
                    pairs.push(Pair { row, mate, next, any });
                }
            }
        }
        pairs
    }
}

/// Whether an item with these random `bits` is one of about `count` among `all`.
#[inline]
fn is_drawn(bits: u64, count: usize, all: usize) -> bool {
    (u128::from(bits) * all as u128) >> 64 < count as u128
}
