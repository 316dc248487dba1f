//! The data that the battery fits.

use ndarray::ArrayView1;
use rand::RngExt;

use crate::prelude::*;

pub(super) const TRAIN_ROWS: usize = 90;
const UNSEEN_ROWS: usize = 30;
const PROBE_ROWS: usize = 240;
pub(super) const WIDTH: usize = 5;

/// Row `i` lies in cluster `i % CLUSTERS`, which is its class in classification.
pub(super) const CLUSTERS: usize = 3;

pub(super) struct Fixture<T> {
    pub(super) train: Array2<f64>,
    pub(super) targets: Vec<T>,
    pub(super) unseen: Array2<f64>,
    /// A target that would wreck the model if a row of weight 0 counted.
    pub(super) outlier: T,
    /// Whether the first output for `unseen` shows that something was learned.
    pub(super) has_learned: fn(ArrayView1<'_, f64>) -> bool,
}

pub(super) fn classification() -> Fixture<usize> {
    fixture((0..TRAIN_ROWS).map(|row| row % CLUSTERS).collect(), 1, |predicted| {
        let right = predicted.indexed_iter().filter(|&(row, &p)| p == (row % CLUSTERS) as f64);
        right.count() * 10 >= UNSEEN_ROWS * 8
    })
}

pub(super) fn regression() -> Fixture<f64> {
    let mut random = Context::new().seed(3).random();
    let targets = plane(&train()).iter().map(|y| y + random.random_range(-0.1..0.1)).collect();
    fixture(targets, 1e300, |predicted| {
        let explained = crate::metrics::r_squared(&plane(&unseen()), &predicted.to_vec());
        explained.is_ok_and(|share| share > 0.5)
    })
}

pub(super) fn unlabelled() -> Fixture<()> {
    fixture(vec![(); TRAIN_ROWS], (), |output| output.iter().any(|&value| value != output[0]))
}

fn fixture<T>(
    targets: Vec<T>,
    outlier: T,
    has_learned: fn(ArrayView1<'_, f64>) -> bool,
) -> Fixture<T> {
    Fixture { train: train(), targets, unseen: unseen(), outlier, has_learned }
}

fn train() -> Array2<f64> {
    clusters(TRAIN_ROWS, 1)
}

fn unseen() -> Array2<f64> {
    clusters(UNSEEN_ROWS, 2)
}

/// Rows between and beside the clusters, in which more than half of the values are zero.
pub(super) fn probes() -> Array2<f64> {
    let mut random = Context::new().seed(4).random();
    let mut probes = Array2::from_shape_fn((PROBE_ROWS, WIDTH), |_| {
        f64::from(random.random_range(-6144..3072).max(0)) / 1024.0
    });
    // A row of zeros may be equally near to every class.
    for (index, mut row) in probes.outer_iter_mut().enumerate() {
        row[index % CLUSTERS] = f64::from(random.random_range(1..3072)) / 1024.0;
    }
    probes
}

/// Values are exact in `f32`, none is negative, and about a third are zero.
fn clusters(rows: usize, seed: u64) -> Array2<f64> {
    let mut random = Context::new().seed(seed).random();
    Array2::from_shape_fn((rows, WIDTH), |(row, column)| {
        let centre = if column == row % CLUSTERS { 2.0 } else { 0.0 };
        (centre + f64::from(random.random_range(-512..1024)) / 1024.0).max(0.0)
    })
}

fn plane(rows: &Array2<f64>) -> Vec<f64> {
    rows.outer_iter().map(|x| 1.0 + x[0] - 0.5 * x[1] + 0.25 * x[3]).collect()
}
