//! How well clusters are set apart.

use learnable_core::prelude::*;
use learnable_core::rand::seq::index;
use learnable_linalg::pairwise::{Panel, Points, Strip, TILE};

/// The mean silhouette of clustered rows (Rousseeuw, 1987).
///
/// If a row's mean distance from the other rows of its cluster is a, and from those of the nearest
/// other cluster b, its silhouette is (b − a) / max(a, b). That is near 1 deep inside a cluster, 0 on
/// a border, and below 0 on the wrong side. A row alone in its cluster has 0.
///
/// ```
/// # use learnable_core::prelude::*;
/// let rows = Features::new(array![[0.0], [1.0], [10.0], [11.0]])?;
/// let found = learnable_mixture::Silhouette::of(&rows, &[0, 0, 1, 1], &Context::new())?;
/// assert!(found.is_some_and(|it| (it.mean - 0.8997).abs() < 1e-4));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Silhouette {
    /// The mean over all rows that were measured.
    pub mean: f64,
    /// The mean within each cluster, unless none of its rows was measured.
    pub of_clusters: Vec<Option<f64>>,
    /// How many rows were measured.
    pub rows: usize,
}

impl Silhouette {
    /// Of more rows, it is that of a sample of this many.
    pub const MOST_ROWS: usize = 5000;

    /// That of `features` in these `clusters`, by Euclidean distance. `None` if there is only one
    /// cluster. For m measured rows of d features it takes O(m²d) time and O(md) memory.
    ///
    /// # Errors
    /// If there is not one cluster for each row, or the distances overflow.
    pub fn of(features: &Features, clusters: &[usize], context: &Context) -> Result<Option<Self>> {
        Self::measure(&Sample::unlabelled(features)?, clusters, Self::MOST_ROWS, context)
    }

    /// A row of weight w counts w times as much in each mean.
    pub(crate) fn measure(
        sample: &Sample<()>,
        clusters: &[usize],
        most_rows: usize,
        context: &Context,
    ) -> Result<Option<Self>> {
        let n_rows = sample.n_rows();
        if clusters.len() != n_rows {
            return Err(Error::data(format!("{n_rows} rows have {} clusters", clusters.len())));
        }
        let n_clusters = clusters.iter().max().map_or(0, |last| last.saturating_add(1));
        context.allow_table((n_clusters, 1), "a figure for each cluster", "number them from 0")?;
        let mut chosen =
            index::sample(&mut context.random(), n_rows, most_rows.min(n_rows)).into_vec();
        chosen.sort_unstable_by_key(|&row| (clusters[row], row));
        let weights = Vec::from_iter(chosen.iter().map(|&row| sample.weight(row)));
        let places = Vec::from_iter(0..chosen.len());
        let groups =
            Vec::from_iter(places.chunk_by(|&a, &b| clusters[chosen[a]] == clusters[chosen[b]]));
        if groups.len() < 2 {
            return Ok(None);
        }
        let features = sample.features().select(&chosen)?;
        let points = Points::<f64>::new(features.rows()?)?;
        let tiles = Vec::from_iter(places.chunks(TILE));
        let of_tile = |tile: usize| silhouettes(&points, tiles[tile], &groups, &weights);
        let each = context.parallel_map(tiles.len(), of_tile)?.concat();

        let mean = |rows: &[usize]| {
            let total: f64 = rows.iter().map(|&row| weights[row]).sum();
            rows.iter().map(|&row| weights[row] * each[row]).sum::<f64>() / total
        };
        let mut of_clusters = vec![None; n_clusters];
        groups.iter().for_each(|rows| of_clusters[clusters[chosen[rows[0]]]] = Some(mean(rows)));
        Ok(Some(Self { mean: mean(&places), of_clusters, rows: places.len() }))
    }
}

/// The silhouette of each row of `tile`. Each of the `groups` is a run of the rows, and a cluster.
fn silhouettes(
    points: &Points<'_, f64>,
    tile: &[usize],
    groups: &[&[usize]],
    weights: &[f64],
) -> Result<Vec<f64>> {
    let (panel, mut strips) = (Panel::new(points, tile), vec![Strip::default(); TILE]);
    let (mut within, mut nearest) = ([None; TILE], [f64::INFINITY; TILE]);
    for group in groups {
        let (mut sums, total) = ([0.0; TILE], group.iter().map(|&row| weights[row]).sum::<f64>());
        for rows in group.chunks(TILE) {
            panel.squared_distances(points, rows, &mut strips[..rows.len()]);
            for (&row, strip) in rows.iter().zip(&strips) {
                let (weight, pairs) = (weights[row], sums.iter_mut().zip(strip.iter()));
                pairs.for_each(|(sum, squared)| *sum += weight * squared.abs().sqrt());
            }
        }
        for (at, &row) in tile.iter().enumerate() {
            if !sums[at].is_finite() {
                return Err(crate::overflow());
            } else if (group[0]..=group[group.len() - 1]).contains(&row) {
                within[at] = (total > weights[row]).then(|| sums[at] / (total - weights[row]));
            } else {
                nearest[at] = nearest[at].min(sums[at] / total);
            }
        }
    }
    let silhouette =
        |(a, b): (Option<f64>, f64)| a.filter(|&a| a != b).map_or(0.0, |a| (b - a) / a.max(b));
    Ok(within.into_iter().zip(nearest).take(tile.len()).map(silhouette).collect())
}
