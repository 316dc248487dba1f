//! Shapley values of any model, from its scores for rows that are partly replaced.
//!
//! A row is set against each of a few typical rows in turn. A coalition of columns is worth the score
//! of the typical row with the row's own cells in those columns. Only the columns in which the two
//! differ play. If they are few, every coalition is scored. Otherwise the columns join in random
//! orders, and again in the reverse of each (Mitchell et al., 2022), which is exact for a score in
//! which no three columns interact. Either way the shares add up to the score.

use learnable_core::ndarray::{ArrayViewMut1, Axis, concatenate};
use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::{Column, LevelIndex, Random, Row, Schema, ScoreKind, Shares, Storage};

use super::drafts::{Drafts, is_same};
use super::outputs::Outputs;

/// The predictions that a row may cost, unless one pair of orders for each typical row needs more.
const PREDICTIONS_PER_ROW: usize = 1024;
/// A wide table gets fewer typical rows, to stay within this.
const MOST_PREDICTIONS_PER_ROW: usize = 8192;

const ROWS_PER_TASK: usize = 8;

pub(super) struct Sampled<'a> {
    pub(super) outputs: Outputs<'a>,
    /// `None` is one row of gaps, which the model fills with its training means, or else of zeros.
    pub(super) typical: Option<Features>,
}

impl Sampled<'_> {
    pub(super) fn score_kind(&self) -> ScoreKind {
        let has_scores = self.outputs.model.fitted().is_some_and(|it| it.as_scores().is_some());
        match self.outputs.model.as_classifier() {
            _ if self.outputs.model.as_regressor().is_some() => ScoreKind::Number,
            _ if self.outputs.are_probabilities => ScoreKind::Probability,
            Some(_) if has_scores => ScoreKind::Margin,
            _ => ScoreKind::Decision,
        }
    }

    fn scores(&self, features: &Features, class: usize) -> Result<Vec<f64>> {
        let all = match (self.outputs.model.as_classifier(), self.score_kind()) {
            (Some((classifier, _)), ScoreKind::Margin) => classifier.scores(features)?,
            _ => self.outputs.of(features)?,
        };
        if !all.column(class).iter().all(|score| score.is_finite()) {
            return Err(Error::data(format!("training had no row of class {class}")));
        }
        Ok(all.column(class).to_vec())
    }

    /// The shares of every column of the [arranged](learnable_model::Inputs::arrange) `rows`.
    pub(super) fn shares(
        &self,
        rows: &Features,
        class: usize,
        context: &Context,
    ) -> Result<Shares> {
        let typical = self.typical_beside(rows)?;
        let most = MOST_PREDICTIONS_PER_ROW / (2 * rows.n_features());
        let typical = typical.select(&Vec::from_iter(0..most.clamp(1, typical.n_rows())))?;
        let base = self.scores(&typical, class)?.iter().sum::<f64>() / typical.n_rows() as f64;

        let all = Vec::from_iter(0..rows.n_rows());
        let tasks = Vec::from_iter(all.chunks(ROWS_PER_TASK));
        let parts = context.parallel_map(tasks.len(), |task| {
            context.report("rows", task * ROWS_PER_TASK, Some(rows.n_rows()))?;
            self.play(&rows.select(tasks[task])?, &typical, class, context)
        })?;
        let none = Array2::zeros((0, rows.n_features()));
        let parts = Vec::from_iter(parts.iter().chain([&none]).map(|part| part.view()));
        Ok(Shares { base, columns: concatenate(Axis(0), &parts).map_err(Error::other)? })
    }

    fn play(
        &self,
        rows: &Features,
        typical: &Features,
        class: usize,
        context: &Context,
    ) -> Result<Array2<f64>> {
        let allowance = PREDICTIONS_PER_ROW / typical.n_rows();
        let (mut games, mut drafts, mut scores) = (Vec::new(), Drafts::like(typical), Vec::new());
        for (index, row) in rows.cells().iter().enumerate() {
            // Each row starts from the same seed, so its shares do not depend on its neighbours.
            let mut random = context.random();
            for other in typical.cells().iter() {
                let game = Game::new(row, other, allowance, &mut random);
                game.for_each_coalition(&mut |members| {
                    if drafts.is_full() {
                        scores.extend(self.scores(&drafts.take()?, class)?);
                    }
                    drafts.push(other, members.iter().map(|&member| game.cells[member]));
                    Ok(())
                })?;
                games.push((index, game));
            }
        }
        scores.extend(self.scores(&drafts.take()?, class)?);

        let (mut shares, mut rest) =
            (Array2::zeros((rows.n_rows(), rows.n_features())), &scores[..]);
        for (index, game) in games {
            let own;
            (own, rest) = rest.split_at(game.n_coalitions());
            game.add_values(own, shares.row_mut(index));
        }
        Ok(shares / typical.n_rows() as f64)
    }

    /// The typical rows, stored as `rows` are, and with the same numbers for their levels.
    fn typical_beside(&self, rows: &Features) -> Result<Features> {
        let width = rows.n_features();
        let typical = self.typical.as_ref().filter(|typical| typical.n_rows() > 0);
        typical.map_or(Ok(()), |typical| typical.require_width(width))?;
        let is_table = rows.schema().is_some() && self.outputs.model.inputs().schema().is_some();
        let empty = || Array2::from_elem((1, width), if is_table { f64::NAN } else { 0.0 });
        let mut cells = typical.map_or_else(empty, |typical| typical.cells().to_dense());
        let Some(schema) = rows.schema() else {
            let dense = Features::new(cells)?;
            let is_sparse = rows.storage() == Storage::Sparse;
            return if is_sparse { Features::new(dense.cells().to_sparse()) } else { Ok(dense) };
        };
        let mut columns = schema.columns().to_vec();
        let own = typical.and_then(Features::schema).into_iter().flat_map(Schema::columns);
        for ((column, own), mut cells) in columns.iter_mut().zip(own).zip(cells.columns_mut()) {
            let Some((levels, own)) = column.levels().zip(own.levels()) else { continue };
            let (index, mut all) = (LevelIndex::new(levels), levels.to_vec());
            let numbers = Vec::from_iter(own.iter().map(|name| {
                index.find(name).filter(|&at| levels[at] == *name).unwrap_or_else(|| {
                    all.push(name.clone());
                    all.len() - 1
                })
            }));
            cells.mapv_inplace(|it| if it.is_nan() { it } else { numbers[it as usize] as f64 });
            *column = Column::categorical(column.name(), all);
        }
        Features::table(cells, Schema::new(columns)?)
    }
}

/// A row against one typical row.
struct Game {
    /// The players: each column in which they differ, with the row's cell.
    cells: Vec<(usize, f64)>,
    /// The orders in which the players join. With none, every coalition is scored.
    orders: Vec<Vec<usize>>,
}

impl Game {
    fn new(row: Row<'_>, typical: Row<'_>, allowance: usize, random: &mut Random) -> Self {
        let differing = row.zip(typical).filter(|&(_, own, other)| !is_same(own, other));
        let cells = Vec::from_iter(differing.map(|(column, own, _)| (column, own)));
        let (mut order, mut orders) = (Vec::from_iter(0..cells.len()), Vec::new());
        if cells.len() > allowance.max(1).ilog2() as usize {
            for _ in 0..(allowance / (2 * cells.len())).max(1) {
                order.shuffle(random);
                orders.extend([order.clone(), order.iter().rev().copied().collect()]);
            }
        }
        Self { cells, orders }
    }

    fn n_coalitions(&self) -> usize {
        let count = self.cells.len();
        if self.orders.is_empty() { 1 << count } else { 2 + self.orders.len() * (count - 1) }
    }

    /// Shows `visit` each subset by the bits of its number, or else nobody, everybody, and then each
    /// other start of each order.
    fn for_each_coalition(&self, visit: &mut dyn FnMut(&[usize]) -> Result<()>) -> Result<()> {
        let count = self.cells.len();
        let Some(everybody) = self.orders.first() else {
            let members = |set: usize| Vec::from_iter((0..count).filter(|at| set >> at & 1 == 1));
            return (0..1 << count).try_for_each(|set| visit(&members(set)));
        };
        let starts = self.orders.iter().flat_map(|order| (1..count).map(move |end| &order[..end]));
        [&[][..], &everybody[..]].into_iter().chain(starts).try_for_each(visit)
    }

    /// Adds each player's value to its column's share, given the `scores` of those coalitions.
    fn add_values(&self, scores: &[f64], mut shares: ArrayViewMut1<'_, f64>) {
        let count = self.cells.len();
        if self.orders.is_empty() {
            // The chance that a player finds just a certain `size` others there: s! (m − s − 1)! / m!.
            let smaller = |chance: f64, size: usize| chance * size as f64 / (count - size) as f64;
            let chance = |size: usize| (1..=size).fold(1.0 / count as f64, smaller);
            let chances = Vec::from_iter((0..count).map(chance));
            for (player, &(column, _)) in self.cells.iter().enumerate() {
                for set in (0..scores.len()).filter(|set| set >> player & 1 == 0) {
                    let gain = scores[set | 1 << player] - scores[set];
                    shares[column] += chances[set.count_ones() as usize] * gain;
                }
            }
            return;
        }
        for (index, order) in self.orders.iter().enumerate() {
            let between = &scores[2 + index * (count - 1)..][..count - 1];
            let mut before = scores[0];
            for (&player, &after) in order.iter().zip(between.iter().chain([&scores[1]])) {
                shares[self.cells[player].0] += (after - before) / self.orders.len() as f64;
                before = after;
            }
        }
    }
}
