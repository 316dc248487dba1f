//! Looks for a gap among the nearest neighbours of some rows.

use learnable_core::prelude::*;

use super::regions::regions;
use super::space::Space;

/// So many rows are probed, each against all rows of its region.
const PROBED: usize = 1200;
/// A gap is looked for after at most so many neighbours. Four times as many show what chance gives.
const MOST_COPIES: usize = 32;

/// A row, and what its neighbours show.
pub(super) struct Probe {
    pub(super) row: usize,
    /// How far the score falls while the neighbours grow e-fold. Chance gives a gap of g units to
    /// about one row in e^g.
    pub(super) unit: f32,
    /// The widest gap, and whether the neighbours before it are near enough to be copies at all.
    pub(super) widest: Gap,
    pub(super) is_near: bool,
    /// The gap after the rows that are equal to it, if there are any.
    pub(super) after_equals: Option<Gap>,
    /// How many equal rows are to be expected, by how the other neighbours close in on it.
    pub(super) expected_equals: f32,
}

/// A break between two neighbours of a row.
pub(super) struct Gap {
    pub(super) row: usize,
    /// How many neighbours come before it.
    pub(super) copies: usize,
    pub(super) inside: Neighbour,
    pub(super) outside: Neighbour,
}

#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub(super) row: usize,
    pub(super) score: f32,
    /// By how much that falls short of the score of equal rows.
    pub(super) loss: f32,
}

/// For each of the `spaces`, the probes of the same rows among the `deciding` ones.
pub(super) fn probe(
    spaces: &[Space<'_>],
    deciding: &[usize],
    context: &Context,
) -> Result<Vec<Vec<Probe>>> {
    let mut all = Vec::from_iter(spaces.iter().map(|_| Vec::new()));
    let Some(first) = spaces.first() else { return Ok(all) };
    let regions = regions(first, deciding, context)?;
    let found: Result<_> = context.parallel_map(regions.len(), |at| {
        let count = PROBED / regions.len();
        Ok(Vec::from_iter(spaces.iter().map(|space| probes(space, &regions[at], count))))
    });
    for region in found? {
        all.iter_mut().zip(region).for_each(|(all, probes)| all.extend(probes));
    }
    for probes in &mut all {
        // Regions overlap, and one row is no evidence twice.
        probes.sort_by_key(|it| it.row);
        probes.dedup_by_key(|it| it.row);
    }
    Ok(all)
}

/// Those of the first `count` of `rows`.
fn probes(space: &Space<'_>, rows: &[usize], count: usize) -> Vec<Probe> {
    let points = space.points(rows);
    let points = Vec::from_iter(points.chunks_exact(space.size()));
    let own = Vec::from_iter(points.iter().map(|point| space.score(point, point)));
    let kept = (4 * MOST_COPIES).min(rows.len() - 1);
    let (most_copies, mut scores) = (kept / 4, Vec::new());
    let probe = |at: usize| {
        scores.clear();
        scores.extend(points.iter().map(|other| space.score(points[at], other)).zip(0..));
        scores.swap_remove(at);
        let nearer = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0);
        scores.select_nth_unstable_by(kept - 1, nearer);
        scores[..kept].sort_unstable_by(nearer);

        let least = space.least_score(own[at]);
        let gap = |copies: usize| scores[copies - 1].0 - scores[copies].0;
        let near = (1..=most_copies).take_while(|&copies| scores[copies - 1].0 >= least);
        let widest = near.max_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let neighbour = |(score, other): (f32, usize)| Neighbour {
            row: rows[other],
            score,
            loss: own[at].max(own[other]) - score,
        };
        let after = |copies: usize| Gap {
            row: rows[at],
            copies,
            inside: neighbour(scores[copies - 1]),
            outside: neighbour(scores[copies]),
        };
        let unit = (scores[most_copies].0 - scores[kept - 1].0) / 4_f32.ln();
        let unit = unit.max(space.least_unit());
        let equals = scores[..kept].partition_point(|it| it.0 >= own[at]);
        let others = scores[equals..kept].iter().zip(1_u8..);
        let expected = others.map(|(it, rank)| f32::from(rank) * ((it.0 - own[at]) / unit).exp());
        Probe {
            row: rows[at],
            unit,
            widest: after(widest.unwrap_or(1)),
            is_near: widest.is_some(),
            after_equals: (1..=most_copies).contains(&equals).then(|| after(equals)),
            expected_equals: expected.fold(f32::from(equals > most_copies), f32::max),
        }
    };
    (0..count.min(rows.len())).map(probe).collect()
}
