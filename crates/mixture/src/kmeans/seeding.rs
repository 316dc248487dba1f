//! Greedy k-means++: each seed is the best of a few rows drawn in proportion to their squared
//! distance from the seeds so far.
//!
//! A pass over the data costs the same for one candidate as for a tile of them. So a whole pool is
//! drawn ahead, and a candidate is later accepted with the share of its distance that the seeds
//! chosen meanwhile have left it. That is rejection sampling, so the law of the draws is exact.

use learnable_core::Random;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_linalg::pairwise::{Points, TILE};
use learnable_linalg::vector::Real;
use ndarray::{ArrayView1, Zip};

use super::nearest::distances;
use crate::overflow;

pub(super) fn centres<T: Real>(
    sample: &Sample<()>,
    points: &Points<'_, T>,
    count: usize,
    context: &Context,
) -> Result<Array2<f64>> {
    let mut random = context.random();
    let weights = Array1::from_shape_fn(sample.n_rows(), |row| sample.weight(row));
    let mut seeds = draw(&weights, 1, &mut random)?;
    let mut costs = distances(points, &seeds, points).column(0).mapv(Into::into) * &weights;
    let cheapened = |costs: &Array1<f64>, offers: ArrayView1<'_, T>| {
        let lower = |&cost: &f64, &offer: &T, &weight: &f64| cost.min(weight * offer.into());
        Zip::from(costs).and(offers).and(&weights).map_collect(lower)
    };

    let trials = 2 + (count as f64).ln() as usize;
    // The pool's distances should not take much more memory than the data.
    let pool_size = sample.n_features().clamp(TILE / 4, TILE);
    let (mut tried, mut best) = (0, None::<(f64, usize, Array1<f64>)>);
    while seeds.len() < count {
        context.report("seeds", seeds.len(), Some(count))?;
        if costs.sum() == 0.0 {
            let expected = format!("at most the number of distinct rows, {}", seeds.len());
            return Err(Error::setting("n_clusters", count, expected));
        }
        let pool = draw(&costs, pool_size, &mut random)?;
        let hurdles = Vec::from_iter(pool.iter().map(|&row| costs[row] * random.random::<f64>()));
        let table = distances(points, &pool, points);
        for ((&row, hurdle), offers) in pool.iter().zip(hurdles).zip(table.columns()) {
            if costs[row] <= hurdle || seeds.len() == count {
                continue;
            }
            let lowered = cheapened(&costs, offers);
            let total = lowered.sum();
            if best.as_ref().is_none_or(|best| total < best.0) {
                best = Some((total, row, lowered));
            }
            tried += 1;
            if let Some((_, row, lowered)) = best.take_if(|_| tried % trials == 0) {
                seeds.push(row);
                costs = lowered;
            }
        }
    }
    sample.features().select(&seeds)?.to_dense()
}

fn draw(masses: &Array1<f64>, count: usize, random: &mut Random) -> Result<Vec<usize>> {
    let mut total = 0.0;
    let sums = Vec::from_iter(masses.iter().map(|mass| {
        total += mass;
        total
    }));
    if !total.is_finite() {
        return Err(overflow());
    }
    let place = |share: f64| sums.partition_point(|&sum| sum <= share * total && sum < total);
    Ok((0..count).map(|_| place(random.random())).collect())
}
