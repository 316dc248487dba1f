//! Joins all rows that are copies, without holding each against every other.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

use super::in_parts;
use super::rule::Rule;
use super::space::Space;

/// Rows are sorted along random space-filling curves, so many in a round.
const CURVES: usize = 4;
const MOST_ROUNDS: usize = 8;
/// On each curve a row is held against at least so many of the next, and more if pairs are to spare.
const LEAST_WINDOW: usize = 6;
const PAIRS: usize = 1 << 19;
/// So many points are laid side by side at once, since they lie far apart in memory.
const BLOCK: usize = 2048;

/// For each row of the sample the first of its family. Only `rows` take part, and no family has more
/// than the `largest` number of them.
pub(super) fn families(
    space: &Space<'_>,
    rule: &Rule,
    largest: usize,
    rows: &[usize],
    context: &Context,
) -> Result<Vec<usize>> {
    let mut forest = Forest::new(space.cells.n_rows(), largest);
    let digests = in_parts(rows, context, |part| {
        Vec::from_iter(part.iter().map(|&row| (space.cells.digest(row), row)))
    })?;
    let mut digests = digests.concat();
    digests.sort_unstable();
    let mut distinct = Vec::new();
    // A row that is repeated more often is a default, which new rows will have as well.
    for equal in digests.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() <= largest) {
        let first = equal[0].1;
        distinct.push(first);
        let point = (equal.len() > 1).then(|| space.points(&[first]));
        if point.is_some_and(|point| rule.joins(space.score(&point, &point), 0.0)) {
            equal.iter().for_each(|&(_, row)| _ = forest.join(first, row));
        }
    }
    if !rule.is_exact() {
        distinct.sort_unstable();
        join_near(space, rule, &distinct, &mut forest, context)?;
    }
    Ok((0..space.cells.n_rows()).map(|row| forest.first(row)).collect())
}

fn join_near(
    space: &Space<'_>,
    rule: &Rule,
    rows: &[usize],
    forest: &mut Forest,
    context: &Context,
) -> Result<()> {
    let parts = in_parts(rows, context, |part| space.points(part))?;
    let points = Vec::from_iter(parts.iter().flat_map(|part| part.chunks_exact(space.size())));
    let own = Vec::from_iter(points.iter().map(|point| space.score(point, point)));
    let window = LEAST_WINDOW.max(PAIRS / rows.len().max(1));
    let mut joined = 0;
    for round in 0..MOST_ROUNDS {
        let firsts = Vec::from_iter(rows.iter().map(|&row| forest.first(row)));
        let links: Result<_> = context.parallel_map(CURVES, |curve| {
            let order =
                along_curve(space, &points, &mut context.child(round).child(curve).random());
            let (mut links, mut block) = (Vec::new(), Vec::new());
            for start in (0..order.len()).step_by(BLOCK) {
                let near = &order[start..order.len().min(start + BLOCK + window)];
                let about =
                    Vec::from_iter(near.iter().map(|&at| (points[at], firsts[at], own[at])));
                block.clear();
                about.iter().for_each(|it| block.extend_from_slice(it.0));
                let block = Vec::from_iter(block.chunks_exact(space.size()));
                for a in 0..near.len().min(BLOCK) {
                    let next =
                        (a + 1..near.len()).take(window).filter(|&b| about[a].1 != about[b].1);
                    let copies = next.filter_map(|b| {
                        let score = space.score(block[a], block[b]);
                        let loss = about[a].2.max(about[b].2) - score;
                        rule.joins(score, loss).then_some((loss, near[a], near[b]))
                    });
                    links.extend(copies.take(2));
                }
            }
            Ok(links)
        });
        // The nearest first, so that a family that is full has turned away the doubtful ones.
        let mut links = links?.concat();
        links.sort_by(|a, b| a.0.total_cmp(&b.0));
        let new = links.into_iter().filter(|&(_, a, b)| forest.join(rows[a], rows[b])).count();
        joined += new;
        if round > 0 && 50 * new <= joined {
            break;
        }
    }
    Ok(())
}

/// The places of `points` in the order of a randomly shifted Z-curve through some columns.
fn along_curve(space: &Space<'_>, points: &[&[f32]], random: &mut Random) -> Vec<usize> {
    const BITS: usize = 16;
    let columns = space.some_columns(random);
    let shifts = Vec::from_iter(columns.iter().map(|_| random.random::<u16>()));
    let depth = (64 / columns.len()).min(BITS);
    // The first `depth` bits of a position, with room between them for those of the other columns.
    let spread = Vec::from_iter((0..1_u64 << depth).map(|bits| {
        (0..depth).fold(0, |key, bit| key | (bits >> bit & 1) << (bit * columns.len()))
    }));
    let key = |point: &&[f32]| {
        columns.iter().zip(&shifts).fold(0_u64, |key, (&column, &shift)| {
            let fraction = (space.position(point, column) * (1 << BITS) as f32) as i64 as u16;
            key << 1 | spread[usize::from(fraction.wrapping_add(shift)) >> (BITS - depth)]
        })
    };
    let mut keys = Vec::from_iter(points.iter().map(key).zip(0..));
    keys.sort_unstable();
    keys.into_iter().map(|(_, place)| place).collect()
}

/// Disjoint sets of limited size, each under its first row.
struct Forest {
    parents: Vec<usize>,
    sizes: Vec<usize>,
    largest: usize,
}

impl Forest {
    fn new(n_rows: usize, largest: usize) -> Self {
        Self { parents: (0..n_rows).collect(), sizes: vec![1; n_rows], largest }
    }

    fn first(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }

    /// Whether two sets became one.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.first(a), self.first(b));
        let size = self.sizes[a] + self.sizes[b];
        let joins = a != b && size <= self.largest;
        if joins {
            self.parents[a.max(b)] = a.min(b);
            self.sizes[a.min(b)] = size;
        }
        joins
    }
}
