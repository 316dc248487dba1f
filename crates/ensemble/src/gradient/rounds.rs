//! The rounds of boosting, and when they stop.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_tree::internal::{Aligned, Batch, Binned, Member, Newton, NewtonTree, unite};
use rayon::prelude::*;

use super::loss::Loss;
use super::model::{Sum, add_trees};
use crate::resuming::Digest;
use crate::trainer::{goes_on, mean, shares};

/// Fewer rows than this are not worth a thread.
const ROWS_PER_TASK: usize = 1000;
/// A round that still raises the loss after so many halvings has a `learning_rate` beyond reason.
const MOST_HALVINGS: usize = 30;
/// A rise of the loss by this share of its first value is rounding error.
const NOISE: f64 = 1e-12;
/// A loss is near the best if it exceeds that by this share of the best, and of the gain.
const NEAR: f64 = 0.05;

pub(super) struct Rounds<'a> {
    pub(super) train: &'a Sample<f64>,
    pub(super) total_weight: f64,
    pub(super) loss: Loss,
    pub(super) newton: Newton,
    pub(super) max_bins: usize,
    /// The model that is resumed.
    pub(super) earlier: Option<&'a Sum>,
    /// The rounds to add to it.
    pub(super) numbers: Range<usize>,
}

pub(super) struct Patience {
    pub(super) held_out: Sample<f64>,
    /// Of the other rows.
    pub(super) trained_on: Digest,
    pub(super) rounds: usize,
    pub(super) tol: f64,
    /// The rounds that later rows have shown to be enough.
    pub(super) enough: Option<usize>,
}

impl Rounds<'_> {
    pub(super) fn run(
        &self,
        start: Vec<f64>,
        patience: Option<Patience>,
        context: &Context,
    ) -> Result<Sum> {
        let binned = Binned::new(self.train, self.max_bins, context)?;
        let (n_rows, n_outputs) = (self.train.n_rows(), start.len());
        let mut scores: Vec<_> = start.iter().map(|&score| vec![score; n_rows]).collect();
        let mut expected = vec![0.0; n_rows * n_outputs];
        let mut watch =
            patience.map(|it| Watch::new(it, &binned, self.loss, &start)).transpose()?;

        let (mut trees, mut training_losses) =
            (Vec::new(), vec![self.expect(&scores, &mut expected)]);
        if let Some(earlier) = self.earlier {
            let rows = earlier.columns.align(self.train.features())?;
            for round in earlier.rounds() {
                for (tree, scores) in round.chunks(1).zip(&mut scores) {
                    add_trees(tree, &rows, scores, 1);
                }
                training_losses.push(self.expect(&scores, &mut expected));
            }
            watch.as_mut().map(|watch| watch.catch_up(earlier)).transpose()?;
            let named = |tree: &NewtonTree| tree.clone().with_columns(earlier.columns.clone());
            trees.extend(earlier.trees.iter().map(|it| named(it).expect("the width is its own")));
        }

        let mut stopped = false;
        for round in self.numbers.clone() {
            let mut new = self.grow(&binned, &mut scores, &expected)?;
            let most = training_losses[round] + NOISE * training_losses[0];
            training_losses.push(self.shorten(
                &mut new,
                most,
                &binned,
                &mut scores,
                &mut expected,
            )?);
            trees.extend(new);
            let goes_on =
                goes_on(context, round + 1, self.numbers.end, training_losses[round + 1])?;
            let newest = &trees[round * n_outputs..];
            if watch.as_mut().is_some_and(|watch| watch.has_stalled_after(newest)) {
                break;
            }
            if !goes_on {
                stopped = true;
                break;
            }
        }
        let trained_on = watch.as_ref().map(|watch| watch.patience.trained_on);
        let validation_losses = watch.map_or_else(Vec::new, |watch| {
            trees.truncate(watch.rounds_to_keep() * n_outputs);
            training_losses.truncate(watch.rounds_to_keep() + 1);
            watch.losses
        });
        let columns = unite(binned.columns(), trees.iter_mut().map(Member::nodes_mut));
        // The names stand once, beside the trees.
        let unnamed = |tree: NewtonTree| tree.with_columns(columns.without_names());
        let trees =
            trees.into_iter().map(|it| unnamed(it).expect("the width is its own")).collect();
        Ok(Sum { columns, start, trees, validation_losses, training_losses, trained_on, stopped })
    }

    /// Sets `expected` to what `scores` stand for, and gives the mean loss.
    ///
    /// `scores` has a list for each output. `expected` has them too, for one task's rows after
    /// another's, so that it is written and read in runs.
    fn expect(&self, scores: &[Vec<f64>], expected: &mut [f64]) -> f64 {
        let (n_outputs, targets, weights) = (scores.len(), self.train.targets(), self.weights());
        let tasks = expected.par_chunks_mut(ROWS_PER_TASK * n_outputs).enumerate();
        let losses = tasks.map(|(task, expected)| {
            let (first, n_rows) = (task * ROWS_PER_TASK, expected.len() / n_outputs);
            for (run, scores) in expected.chunks_mut(n_rows).zip(scores) {
                run.copy_from_slice(&scores[first..][..n_rows]);
            }
            self.loss.expect_by_output(expected, n_rows);
            self.loss.total(expected, &targets[first..][..n_rows], &weights[first..][..n_rows])
        });
        losses.collect::<Vec<_>>().into_iter().sum::<f64>() / self.total_weight
    }

    /// Halves the steps of `trees`, which `scores` have taken, until the loss is at most `most`.
    /// Gives that loss, and leaves `expected` up to date.
    fn shorten(
        &self,
        trees: &mut [NewtonTree],
        most: f64,
        binned: &Binned,
        scores: &mut [Vec<f64>],
        expected: &mut [f64],
    ) -> Result<f64> {
        for _ in 0..MOST_HALVINGS {
            let loss = self.expect(scores, expected);
            if loss <= most {
                return Ok(loss);
            }
            let rows = binned.columns().align(self.train.features())?;
            let mut batch = Batch::new(&rows, 0..rows.n_rows());
            for (tree, scores) in trees.iter_mut().zip(&mut *scores) {
                tree.halve();
                scores
                    .iter_mut()
                    .zip(tree.values(&mut batch))
                    .for_each(|(score, half)| *score -= half);
            }
        }
        Err(Error::numerical("every boosting step raises the loss; lower `learning_rate`"))
    }

    fn weights(&self) -> &[f64] {
        self.train.weights().expect("boosting gives every row a weight")
    }

    /// Grows a tree for each output, and adds it to `scores`.
    fn grow(
        &self,
        binned: &Binned,
        scores: &mut [Vec<f64>],
        expected: &[f64],
    ) -> Result<Vec<NewtonTree>> {
        let (n_outputs, weights) = (scores.len(), self.weights());
        let grow = |(output, scores): (usize, &mut Vec<f64>)| {
            let mut derivatives = Vec::with_capacity(scores.len());
            for expected in expected.chunks(ROWS_PER_TASK * n_outputs) {
                let (first, n_rows) = (derivatives.len(), expected.len() / n_outputs);
                let run = &expected[output * n_rows..][..n_rows];
                let rows = run.iter().zip(&self.train.targets()[first..]).zip(&weights[first..]);
                derivatives.extend(rows.map(|((&expected, &target), weight)| {
                    self.loss.derivatives(expected, target, output).map(|d| d * weight)
                }));
            }
            self.newton.step(binned, &derivatives, scores)
        };
        scores.par_iter_mut().with_max_len(1).enumerate().map(grow).collect()
    }
}

/// Follows the loss on held-out rows.
struct Watch {
    patience: Patience,
    rows: Aligned,
    loss: Loss,
    shares: Vec<f64>,
    scores: Vec<f64>,
    /// At the start, and after each round.
    losses: Vec<f64>,
    best_round: usize,
}

impl Watch {
    fn new(patience: Patience, binned: &Binned, loss: Loss, start: &[f64]) -> Result<Self> {
        let rows = binned.columns().align(patience.held_out.features())?;
        let (shares, scores) =
            (shares(&patience.held_out), start.repeat(patience.held_out.n_rows()));
        let mut watch =
            Self { patience, rows, loss, shares, scores, losses: Vec::new(), best_round: 0 };
        watch.losses.push(watch.mean_loss(start.len()));
        Ok(watch)
    }

    /// Takes in the rounds of `earlier`, all of which are kept.
    fn catch_up(&mut self, earlier: &Sum) -> Result<()> {
        let rows = earlier.columns.align(self.patience.held_out.features())?;
        for trees in earlier.rounds() {
            add_trees(trees, &rows, &mut self.scores, trees.len());
            self.losses.push(self.mean_loss(trees.len()));
        }
        self.best_round = earlier.rounds().len();
        Ok(())
    }

    fn has_stalled_after(&mut self, trees: &[NewtonTree]) -> bool {
        add_trees(trees, &self.rows, &mut self.scores, trees.len());
        let (round, loss) = (self.losses.len(), self.mean_loss(trees.len()));
        if loss < self.losses[self.best_round] - self.patience.tol * self.losses[0] {
            self.best_round = round;
        }
        self.losses.push(loss);
        round - self.best_round >= self.patience.rounds
    }

    fn rounds_to_keep(&self) -> usize {
        let best = self.losses[self.best_round];
        let near = best + NEAR * best.min(self.losses[0] - best);
        let needed = self.losses.iter().position(|&loss| loss <= near).unwrap_or(self.best_round);
        self.patience.enough.map_or(self.best_round, |it| it.max(needed).min(self.best_round))
    }

    fn mean_loss(&self, n_outputs: usize) -> f64 {
        let mut expected = self.scores.clone();
        expected.chunks_mut(n_outputs).for_each(|scores| self.loss.expect(scores));
        let targets = self.patience.held_out.targets();
        mean(&self.shares, |row| {
            self.loss.value(&expected[row * n_outputs..][..n_outputs], targets[row])
        })
    }
}
