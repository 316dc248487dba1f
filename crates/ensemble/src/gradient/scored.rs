//! Binned rows with their scores so far, and what follows from those.

use learnable_tree::internal::{Binned, Derivatives, Sketch, together, vectorised};

use super::objective::{Objective, Part};

/// Losses are summed in parts of this many rows, at any number of threads.
const ROWS_PER_TASK: usize = 1024;
/// Fewer are not worth a thread.
const LEAST_SCORES: usize = 1 << 14;

/// Rows to train on or to hold out. All have some weight.
pub(super) struct Rows<'a> {
    pub(super) binned: &'a Binned,
    pub(super) targets: Vec<f64>,
    /// `None` if all are 1.
    weights: Option<Vec<f64>>,
    pub(super) total_weight: f64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(binned: &'a Binned, targets: Vec<f64>, weights: Option<Vec<f64>>) -> Self {
        let weights = weights.filter(|all| all.iter().any(|&weight| weight != 1.0));
        let total_weight = weights.as_ref().map_or(targets.len() as f64, |all| all.iter().sum());
        Self { binned, targets, weights, total_weight }
    }

    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }
}

pub(super) struct Scored<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) objective: Objective,
    /// A list for each output.
    pub(super) scores: Vec<Vec<f64>>,
    /// Of the last [`assess`](Self::assess), for each output.
    pub(super) gradients: Vec<Gradients>,
    constant: f64,
    threads: usize,
}

/// The derivatives of the rows' losses by one output.
#[derive(Clone)]
pub(super) struct Gradients {
    pairs: Vec<[f64; 2]>,
    sizes: [f64; 2],
}

impl Gradients {
    pub(super) fn derivatives(&self) -> Derivatives<'_> {
        Derivatives { pairs: &self.pairs, sizes: self.sizes }
    }
}

impl<'a> Scored<'a> {
    pub(super) fn new(rows: Rows<'a>, objective: Objective, start: &[f64], threads: usize) -> Self {
        let (n_rows, targets) = (rows.targets.len(), rows.targets.iter().enumerate());
        Self {
            objective,
            scores: start.iter().map(|&score| vec![score; n_rows]).collect(),
            gradients: vec![
                Gradients { pairs: vec![[0.0; 2]; n_rows], sizes: [0.0; 2] };
                start.len()
            ],
            constant: targets.map(|(row, &y)| rows.weight(row) * objective.constant(y)).sum(),
            threads: (n_rows * start.len() / LEAST_SCORES).clamp(1, threads),
            rows,
        }
    }

    /// The size of the terms that cancel in the mean loss.
    pub(super) fn rounding(&self) -> f64 {
        self.constant.abs() / self.rows.total_weight
    }

    /// Adds `factor` times the steps of one round's `trees`.
    pub(super) fn add(&mut self, trees: &[Sketch], factor: f64) {
        for (tree, scores) in trees.iter().zip(&mut self.scores) {
            tree.add_steps(self.rows.binned, factor, scores);
        }
    }

    /// Brings the gradients up to date with the scores, and gives the mean loss.
    pub(super) fn assess(&mut self) -> f64 {
        let Self { rows, objective, scores, gradients, .. } = self;
        let mut tasks = Vec::from_iter(rows.targets.chunks(ROWS_PER_TASK).map(|_| Vec::new()));
        for gradients in gradients.iter_mut() {
            let parts = gradients.pairs.chunks_mut(ROWS_PER_TASK);
            tasks.iter_mut().zip(parts).for_each(|(task, part)| task.push(part));
        }
        let work = |(number, pairs): &mut (usize, Vec<&mut [[f64; 2]]>)| {
            let own = *number * ROWS_PER_TASK..*number * ROWS_PER_TASK + pairs[0].len();
            let scores = &Vec::from_iter(scores.iter().map(|scores| &scores[own.clone()]));
            let ones = &[1.0; ROWS_PER_TASK][..own.len()];
            let weights = rows.weights.as_ref().map_or(ones, |weights| &weights[own.clone()]);
            let part = Part { scores, targets: &rows.targets[own], weights };
            let loss = vectorised(
                #[inline(always)]
                || objective.derive(part, pairs),
            );
            (loss, Vec::from_iter(pairs.iter().map(|pairs| Derivatives::new(pairs).sizes)))
        };
        let mut tasks = Vec::from_iter(tasks.into_iter().enumerate());
        let per_thread = tasks.len().div_ceil(self.threads).max(1);
        let of_thread = |own: &mut [_]| Vec::from_iter(own.iter_mut().map(work));
        let parts = together(self.threads > 1, tasks.chunks_mut(per_thread), of_thread).concat();
        for (output, gradients) in gradients.iter_mut().enumerate() {
            gradients.sizes = [0, 1].map(|at| parts.iter().map(|part| part.1[output][at]).sum());
        }
        (self.constant + parts.iter().map(|part| part.0).sum::<f64>()) / rows.total_weight
    }
}
