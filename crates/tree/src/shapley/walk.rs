//! One walk around a tree, for a block of rows and a few points of the quadrature at once.

use std::array::from_fn;

use learnable_core::Row;

use super::route::{Edge, Route};

/// The rows of a block: as many as a mask has bits.
pub(super) const BLOCK: usize = u64::BITS as usize;

/// What an edge does at each of `Q` points. It depends on a row only through its case: the row
/// failed an earlier test of this column (0), fails for the first time (1), or passes all (2).
struct Effect<const Q: usize> {
    /// The column's factor after the edge, over that before it.
    factors: [[f64; Q]; 3],
    /// The change of (o − z) / factor, times the point's weight.
    gains: [[f64; Q]; 3],
    /// The rows that passed the earlier tests, and those that pass this one too.
    masks: [u64; 2],
    column: usize,
}

impl<const Q: usize> Effect<Q> {
    #[inline]
    fn new(edge: &Edge<'_>, points: &[(f64, f64); Q], passed: u64, passes: u64) -> Self {
        let (before, after) = (edge.share_before, edge.share_before * edge.share);
        let (mut factors, mut gains) = ([[edge.share; Q]; 3], [[0.0; Q]; 3]);
        for (at, &(t, weight)) in points.iter().enumerate() {
            let (inverse, now) = (1.0 / (before * (1.0 - t) + t), after * (1.0 - t) + t);
            factors[1][at] = after * (1.0 - t) * inverse;
            factors[2][at] = now * inverse;
            gains[1][at] = -weight * (1.0 / (1.0 - t) + (1.0 - before) * inverse);
            gains[2][at] = weight * ((1.0 - after) / now - (1.0 - before) * inverse);
        }
        Self { factors, gains, masks: [passed, passes], column: edge.column }
    }

    #[inline(always)]
    fn of(&self, row: usize) -> (&[f64; Q], &[f64; Q]) {
        let case = ((self.masks[0] >> row & 1) + (self.masks[1] >> row & 1)) as usize;
        (&self.factors[case], &self.gains[case])
    }
}

/// A node on the present path.
#[derive(Clone)]
struct Level<const Q: usize> {
    /// For each row, the product of the factors from the root to here.
    products: [[f64; Q]; BLOCK],
    /// For each row, the sum of value × product over the leaves below that were visited.
    sums: [[f64; Q]; BLOCK],
    /// The rows that its test sends left.
    left: u64,
    /// The rows that pass the edge which was taken from it, and all earlier ones of that column.
    passes: u64,
}

/// Room for walks, which is kept from one tree to the next.
pub(super) struct Walk<const Q: usize> {
    levels: Vec<Level<Q>>,
    path: Vec<Effect<Q>>,
}

impl<const Q: usize> Walk<Q> {
    pub(super) fn new() -> Self {
        Self { levels: Vec::new(), path: Vec::new() }
    }

    /// Adds these `points`' part of the integral to `shares`, which is columns × rows.
    pub(super) fn add(
        &mut self,
        route: &Route<'_>,
        points: &[(f64, f64); Q],
        rows: &[Row<'_>],
        shares: &mut [[f64; BLOCK]],
    ) {
        let n_rows = rows.len().min(BLOCK);
        for edge in &route.edges {
            self.climb_to(edge.depth, n_rows, shares);
            if self.levels.len() < edge.depth + 2 {
                let (products, sums) = ([[1.0; Q]; BLOCK], [[0.0; Q]; BLOCK]);
                self.levels.resize(edge.depth + 2, Level { products, sums, left: 0, passes: 0 });
            }
            let passed = edge.previous.map_or(u64::MAX, |depth| self.levels[depth].passes);
            let [node, child, ..] = &mut self.levels[edge.depth..] else { unreachable!() };
            if !edge.is_second {
                node.left = sent_left(edge, rows);
            }
            node.passes = passed & if edge.goes_left { node.left } else { !node.left };
            let effect = Effect::new(edge, points, passed, node.passes);
            if let Some(value) = edge.leaf {
                for (row, share) in shares[edge.column].iter_mut().enumerate().take(n_rows) {
                    let (factors, gains) = effect.of(row);
                    let own = from_fn(|at| value * node.products[row][at] * factors[at]);
                    *share += gather(&mut node.sums[row], &own, gains);
                }
            } else {
                for row in 0..n_rows {
                    let factors = effect.of(row).0;
                    child.products[row] = from_fn(|at| node.products[row][at] * factors[at]);
                    child.sums[row] = [0.0; Q];
                }
                self.path.push(effect);
            }
        }
        self.climb_to(0, n_rows, shares);
    }

    /// Leaves the nodes below `depth`, whose leaves have all been visited.
    #[inline]
    fn climb_to(&mut self, depth: usize, n_rows: usize, shares: &mut [[f64; BLOCK]]) {
        for (above, effect) in self.path.iter().enumerate().skip(depth).rev() {
            let [node, child, ..] = &mut self.levels[above..] else { unreachable!() };
            for (row, share) in shares[effect.column].iter_mut().enumerate().take(n_rows) {
                *share += gather(&mut node.sums[row], &child.sums[row], effect.of(row).1);
            }
        }
        self.path.truncate(depth);
    }
}

/// Adds `own` to `sums`, and gives its dot product with `gains`. `Q` is even.
#[inline(always)]
fn gather<const Q: usize>(sums: &mut [f64; Q], own: &[f64; Q], gains: &[f64; Q]) -> f64 {
    *sums = from_fn(|at| sums[at] + own[at]);
    let mut pair = [own[0] * gains[0], own[1] * gains[1]];
    for at in 2..Q {
        pair[at % 2] += own[at] * gains[at];
    }
    pair[0] + pair[1]
}

fn sent_left(edge: &Edge<'_>, rows: &[Row<'_>]) -> u64 {
    let goes_left = |row: &Row<'_>| edge.test.sends_left(|feature| row.get(feature));
    rows.iter().rev().fold(0, |mask, row| mask << 1 | u64::from(goes_left(row)))
}
