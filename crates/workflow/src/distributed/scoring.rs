//! Pools a few numbers for each held-out row, from which every peer makes the same certificate.

use std::collections::BTreeMap;

use learnable_certify::{Conformal, Design, HoldOut};
use learnable_core::distributed::Peers;
use learnable_core::prelude::*;
use learnable_model::Certifier;
use serde::{Deserialize, Serialize};

use super::prepared::Reading;
use super::source::Aim;
use super::split::numbered;
use crate::certification::Settled;
use crate::supervised::check_questions;
use crate::training::picked;
use crate::{Task, Workflow};

/// Each scored row takes about 300 bytes while the bound is worked out.
pub(super) const MOST_SCORED: u64 = 4_000_000;

/// A method of certification that needs only the model's answers for held-out rows.
pub(super) enum Proving {
    HoldOut(HoldOut),
    Intervals(Conformal),
}

impl Proving {
    /// That of `workflow`. Before the `task` is known, it is one that divides the rows as that will.
    pub(super) fn of(workflow: &Workflow, task: Option<Task>) -> Result<Option<Self>> {
        let settled = workflow.certification.as_ref().map(|it| it.settle(task)).transpose()?;
        check_questions(workflow, settled.as_ref())?;
        Ok(Some(match (settled, task) {
            (None, _) => return Ok(None),
            (Some(Settled::Ready(Certifier::HoldOut(it))), None | Some(Task::Classify)) => {
                Self::HoldOut(it)
            }
            (Some(Settled::Ready(Certifier::Conformal(it))), None | Some(Task::Regress)) => {
                Self::Intervals(it)
            }
            _ => {
                return Err(Error::unsupported(
                    "across partitions, classes are certified by hold-out, and numbers by conformal \
                     intervals; any other method needs all rows in one process",
                ));
            }
        }))
    }

    pub(super) fn share(&self) -> Result<Option<f64>> {
        match self {
            Self::HoldOut(it) => it.checked_share(),
            Self::Intervals(it) => it.checked_share(),
        }
    }
}

/// The held-out rows of one partition.
#[derive(Default, Serialize, Deserialize)]
struct Block {
    #[serde(with = "learnable_core::packed")]
    keys: Vec<u64>,
    #[serde(with = "learnable_core::packed")]
    weights: Vec<f64>,
    #[serde(with = "learnable_core::packed")]
    times: Vec<f64>,
    /// Row by row.
    #[serde(with = "learnable_core::packed")]
    measured: Vec<f64>,
    /// The first and the last time of all its rows.
    span: Vec<f64>,
}

/// All held-out rows, in the table's order.
pub(super) struct Scored {
    pub(super) measured: Array2<f64>,
    groups: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
    times: Option<Vec<f64>>,
    /// That of all rows, in words.
    pub(super) period: Option<String>,
}

impl Scored {
    /// `measure` gives a row of numbers for each of some held-out rows.
    pub(super) fn of<T: Aim>(
        reading: &Reading<'_>,
        peers: &Peers,
        context: &Context,
        measure: impl Fn(&Sample<T>) -> Result<Array2<f64>>,
    ) -> Result<Self> {
        let (Reading { source, survey, clock, .. }, mut own) = (reading, BTreeMap::new());
        source.pass("partitions scored", context, |piece| {
            let (keys, mut block) = (survey.split.keys(&piece)?, Block::default());
            let held =
                Vec::from_iter((0..keys.len()).filter(|&at| survey.split.holds_out(keys[at])));
            let rows = Vec::from_iter(held.iter().map(|&at| piece.rows[at]));
            if let Some(clock) = clock {
                let times = clock.times(&piece.frame, &piece.rows)?;
                block.span = [f64::min, f64::max]
                    .map(|end| times.iter().copied().fold(f64::NAN, end))
                    .into();
                block.times = picked(&times, &held);
            }
            if !rows.is_empty() {
                block.measured = measure(&reading.sample(&piece, &rows)?)?.into_iter().collect();
            }
            if survey.split.has_groups() {
                block.keys = picked(&keys, &held);
            }
            block.weights = rows.iter().map(|&row| piece.weight(row)).collect();
            own.insert(piece.number, block);
            Ok(())
        })?;
        let blocks = peers.merge(own, |mut left, right| {
            left.extend(right);
            Ok(left)
        })?;
        let mut all = Block::default();
        for block in blocks.into_values() {
            all.keys.extend(block.keys);
            all.weights.extend(block.weights);
            all.times.extend(block.times);
            all.measured.extend(block.measured);
            all.span.extend(block.span);
        }
        let count = all.weights.len();
        if count as u64 != survey.tally.rows - survey.tally.training_rows() as u64 {
            return Err(Error::data("the table's rows changed between two readings"));
        }
        let period = clock.as_ref().map(|clock| {
            let mut order = clock.order.clone();
            order.times = all.span;
            order.period()
        });
        let shape = (count, all.measured.len() / count);
        Ok(Self {
            measured: Array2::from_shape_vec(shape, all.measured).map_err(Error::other)?,
            groups: survey.split.has_groups().then(|| numbered(&all.keys)),
            weights: survey.shape.is_weighted.then_some(all.weights),
            times: clock.is_some().then_some(all.times),
            period,
        })
    }

    pub(super) fn design(&self) -> Design<'_> {
        let Self { groups, weights, times, .. } = self;
        Design { groups: groups.as_deref(), weights: weights.as_deref(), times: times.as_deref() }
    }
}
