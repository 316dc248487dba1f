//! Lloyd's steps. Bounds on the distances skip the rows that cannot have changed cluster.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Row, Rows};
use learnable_linalg::pairwise::Points;
use learnable_linalg::vector::{Real, vectorized};
use ndarray::ArrayView1;
use rayon::prelude::*;

use super::KMeansModel;
use super::elkan::Elkan;
use super::hamerly::Hamerly;
use super::nearest::nearest_of_all;
use crate::overflow;

/// A cluster's mean is updated from the rows that came and went, unless they are more than one in
/// this many.
const FEW_MOVES: usize = 4;

/// A row and its weight, which is negative if the row leaves.
type Term = (usize, f64);

pub(super) struct Lloyd<'a, T: Real> {
    sample: &'a Sample<()>,
    rows: Rows<'a>,
    points: &'a Points<'a, T>,
    max_iter: usize,
    least_shift: f64,
}

enum Bounds<T> {
    Elkan(Elkan<T>),
    Hamerly(Hamerly),
}

impl<'a, T: Real> Lloyd<'a, T> {
    pub(super) fn new(
        sample: &'a Sample<()>,
        points: &'a Points<'a, T>,
        max_iter: usize,
        tol: f64,
    ) -> Result<Self> {
        let rows = sample.features().rows()?;
        let lloyd = Self { sample, rows, points, max_iter, least_shift: 0.0 };
        let least_shift = if tol > 0.0 { tol * lloyd.mean_variance()? } else { 0.0 };
        Ok(Self { least_shift, ..lloyd })
    }

    pub(super) fn run(&self, mut centres: Array2<f64>, context: &Context) -> Result<KMeansModel> {
        let (n_rows, n_clusters) = (self.rows.n_rows(), centres.nrows());
        let mut bounds = Elkan::new(self.points, n_clusters)
            .map_or_else(|| Bounds::Hamerly(Hamerly::new(n_rows)), Bounds::Elkan);
        let (mut clusters, mut drift) = (vec![0; n_rows], vec![0.0; n_clusters]);
        let (mut iterations, mut converged) = (0, false);
        while iterations < self.max_iter && !converged {
            let (points, at) = (self.points, &features(&centres)?);
            let found = match &mut bounds {
                Bounds::Elkan(bounds) => bounds.review(points, &clusters, at, &drift)?,
                Bounds::Hamerly(bounds) => bounds.review(points, &clusters, at, &drift)?,
            };
            let moves = self.assign(&found, &mut clusters, n_clusters, iterations == 0);
            let moved = self.recentre(&centres, &clusters, &moves)?;
            let shifts = (&moved - &centres).pow2().sum_axis(ndarray::Axis(1));
            drift = shifts.sqrt().to_vec();
            (centres, iterations) = (moved, iterations + 1);
            converged = shifts.sum() <= self.least_shift;
            context.report("steps", iterations, Some(self.max_iter))?;
        }
        let centres = features(&centres)?;
        let (inertia, columns) = (self.inertia(&centres)?, ColumnNames::of(self.sample.features()));
        Ok(KMeansModel { inertia, centres, iterations, converged, columns })
    }

    /// Moves each of the `found` rows to its centre, and lists for each cluster who came and went.
    fn assign(
        &self,
        found: &[(usize, usize)],
        clusters: &mut [usize],
        n_clusters: usize,
        is_first_step: bool,
    ) -> Vec<Vec<Term>> {
        let mut moves = vec![Vec::new(); n_clusters];
        for &(row, centre) in found {
            let before = Some(std::mem::replace(&mut clusters[row], centre));
            let (before, weight) = (before.filter(|_| !is_first_step), self.sample.weight(row));
            if before != Some(centre) {
                moves[centre].push((row, weight));
                before.into_iter().for_each(|cluster| moves[cluster].push((row, -weight)));
            }
        }
        moves
    }

    fn recentre(
        &self,
        centres: &Array2<f64>,
        clusters: &[usize],
        moves: &[Vec<Term>],
    ) -> Result<Array2<f64>> {
        let mut sizes = vec![0; centres.nrows()];
        clusters.iter().for_each(|&cluster| sizes[cluster] += 1);
        // A heavy row that left would take the light ones' digits with it.
        let is_afresh = |cluster: usize| {
            let moves = moves[cluster].len();
            moves > 0 && (moves * FEW_MOVES >= sizes[cluster] || self.sample.weights().is_some())
        };
        let mut afresh = Vec::from_iter((0..sizes.len()).map(|at| is_afresh(at).then(Vec::new)));
        if afresh.iter().any(Option::is_some) {
            for (row, &cluster) in clusters.iter().enumerate() {
                if let Some(all) = &mut afresh[cluster] {
                    all.push((row, self.sample.weight(row)));
                }
            }
        }
        let mut moved = centres.clone();
        let tasks: Vec<_> = moved.outer_iter_mut().enumerate().collect();
        tasks.into_par_iter().for_each(|(cluster, mut centre)| {
            let (terms, weight) = match &afresh[cluster] {
                Some(all) => (all, all.iter().map(|term| term.1).sum()),
                None => (&moves[cluster], sizes[cluster] as f64),
            };
            if !terms.is_empty() {
                let pull = self.pull(terms, centre.view());
                centre += &(pull / weight);
            }
        });

        let empty = Vec::from_iter((0..sizes.len()).filter(|&at| sizes[at] == 0));
        if !empty.is_empty() {
            // Empty clusters start again at the rows that are served worst.
            let found = nearest_of_all(&features(&moved)?, self.points)?;
            let mut worst = Vec::from_iter((0..found.len()).filter(|&r| found[r].squared > 0.0));
            worst.sort_by(|&a, &b| found[b].squared.total_cmp(&found[a].squared));
            for (cluster, row) in empty.into_iter().zip(worst) {
                moved.row_mut(cluster).assign(&self.pull(&[(row, 1.0)], self.origin().view()));
            }
        }
        Ok(moved)
    }

    /// Σ weight · (row − centre). Differences keep their digits however far off the data lies.
    fn pull(&self, terms: &[Term], centre: ArrayView1<'_, f64>) -> Array1<f64> {
        #[inline(always)]
        fn add<V: Copy + Into<f64>>(sums: &mut [f64], weight: f64, row: &[V], centre: &[f64]) {
            for ((sum, &value), middle) in sums.iter_mut().zip(row).zip(centre) {
                *sum += weight * (value.into() - middle);
            }
        }
        let (middle, mut sums, mut owed) = (centre.to_vec(), vec![0.0; centre.len()], 0.0);
        vectorized(
            #[inline(always)]
            |_| {
                for &(row, weight) in terms {
                    match self.rows.row(row) {
                        Row::F64(values) => add(&mut sums, weight, values, &middle),
                        Row::F32(values) => add(&mut sums, weight, values, &middle),
                        sparse => {
                            sparse.add_to(&mut sums, weight);
                            owed += weight;
                        }
                    }
                }
            },
        );
        Array1::from(sums) - owed * &centre
    }

    fn origin(&self) -> Array1<f64> {
        Array1::zeros(self.rows.n_features())
    }

    fn inertia(&self, centres: &Features) -> Result<f64> {
        let found = nearest_of_all(centres, self.points)?;
        Ok(found.iter().enumerate().map(|(row, near)| self.sample.weight(row) * near.squared).sum())
    }

    fn mean_variance(&self) -> Result<f64> {
        let all = Vec::from_iter((0..self.rows.n_rows()).map(|row| (row, self.sample.weight(row))));
        let total = self.sample.total_weight();
        let mean = (self.pull(&all, self.origin().view()) / total).insert_axis(ndarray::Axis(0));
        Ok(self.inertia(&features(&mean)?)? / total / mean.len() as f64)
    }
}

fn features(centres: &Array2<f64>) -> Result<Features> {
    Features::new(centres).map_err(|_| overflow())
}
