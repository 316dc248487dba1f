//! Settles which rows belong together, which of them are trained on, and what those show.
//!
//! Groups and copies are looked for among the training rows of a random split. If there are none, that
//! split stands, and the rows that it holds out have chosen nothing. If there are, the seed draws a new
//! split of the groups. No error of any model has a part in the choice.

use std::collections::HashSet;

use learnable_certify::{Copies, Grouping};
use learnable_core::prelude::*;
use learnable_model::{AnyLearner, Notice, Refusal};

use crate::certification::Settled;
use crate::kinds::Probe;
use crate::order::Order;
use crate::settling::Deciding;
use crate::training::Training;
use crate::{Group, Notify, Task, Time, Workflow, task};

/// Rows with their targets.
#[derive(Debug)]
pub(crate) enum Rows {
    Labelled(Classes, Sample<usize>),
    Measured(Sample<f64>),
}

pub(crate) struct Divider<'a> {
    pub(crate) workflow: &'a Workflow,
    pub(crate) learner: &'a AnyLearner,
    /// That of the certificate.
    pub(crate) method: Option<&'a Settled>,
    pub(crate) is_pairwise: bool,
    pub(crate) context: &'a Context,
}

/// Rows whose columns are settled.
pub(crate) struct Divided {
    pub(crate) training: Training,
    /// The places among them that the model is sure to be trained on.
    pub(crate) trained_on: Vec<usize>,
    pub(crate) rows: Rows,
}

impl Rows {
    pub(crate) fn task(&self) -> Task {
        if matches!(self, Self::Labelled(..)) { Task::Classify } else { Task::Regress }
    }

    /// The same targets for `training`, whose columns have changed.
    fn of(self, training: &Training) -> Result<Self> {
        Ok(match self {
            Self::Labelled(classes, rows) => {
                Self::Labelled(classes, training.sample(rows.targets().to_vec())?)
            }
            Self::Measured(rows) => Self::Measured(training.sample(rows.targets().to_vec())?),
        })
    }
}

/// Evaluates `$work` with `$sample` bound to the sample of either kind of [`Rows`].
macro_rules! with_sample {
    ($rows:expr, $sample:ident => $work:expr) => {
        match $rows {
            Rows::Labelled(_, $sample) => $work,
            Rows::Measured($sample) => $work,
        }
    };
}

impl Divider<'_> {
    pub(crate) fn divide(
        &self,
        mut training: Training,
        notify: Notify<'_>,
    ) -> Result<(Divided, Option<Grouping>)> {
        let Some(method) = self.method else { return Ok((self.settle(training, notify)?, None)) };
        if let Some(grouping) = self.group(&mut training, method, notify)? {
            return Ok((self.settle(training, notify)?, Some(grouping)));
        }
        // Copies show only once identifiers are left out.
        let mut notices = Vec::new();
        let first = self.settle(training.clone(), &mut |notice| notices.push(notice));
        let copies = |first: &Divided| with_sample!(&first.rows, it => Copies::find(it, &first.trained_on, self.context));
        let Some(copies) = first.as_ref().ok().map(copies).transpose()?.flatten() else {
            notices.into_iter().for_each(notify);
            return Ok((first?, Some(Grouping::Nothing)));
        };
        drop(first);
        let families = copies.families();
        let originals = Vec::from_iter((0..families.len()).filter(|&row| families[row] == row));
        notify(Notice::Copies {
            rows: families.len() - originals.len(),
            are_left_out: !method.holds_rows_out(),
        });
        match method.holds_rows_out() {
            true => training.groups = Some(families.to_vec()),
            false => training.keep(&originals)?,
        }
        Ok((self.settle(training, notify)?, Some(Grouping::Copies)))
    }

    /// What the user says groups the rows, or else a column that is found to.
    fn group(
        &self,
        training: &mut Training,
        method: &Settled,
        notify: Notify<'_>,
    ) -> Result<Option<Grouping>> {
        let asked = &self.workflow.columns.group;
        if *asked == Group::None {
            return Ok(Some(Grouping::Nothing));
        }
        if let Some((frame, chosen)) = &training.table
            && let Some(column) = chosen.group
        {
            return Ok(Some(Grouping::Column(frame.header().names()[column].clone())));
        }
        let trained_on = method.trained_on(&training.unlabelled()?, self.context)?;
        // A fault in the targets is told once the columns are settled.
        let Ok(rows) = self.rows(training, &trained_on, &mut drop) else { return Ok(None) };
        let found =
            with_sample!(&rows, it => training.find_group(asked, &trained_on, it.targets()));
        let Some(found) = found else { return Ok(None) };
        let column = found.name.clone();
        if !method.holds_rows_out() {
            return Err(Refusal::GroupedRows { column }.into());
        }
        notify(Notice::Grouped {
            column: column.clone(),
            groups: HashSet::<_>::from_iter(&found.groups).len(),
        });
        training.adopt_group(found)?;
        Ok(Some(Grouping::Column(column)))
    }

    fn rows(&self, training: &Training, trained_on: &[usize], notify: Notify<'_>) -> Result<Rows> {
        let targets = training.targets()?;
        Ok(
            match self
                .workflow
                .task
                .map_or_else(|| Task::choose(self.learner, targets, trained_on, notify), Ok)?
            {
                Task::Classify => {
                    let (classes, labels) = task::classes(targets, notify)?;
                    Rows::Labelled(classes, training.sample(labels)?)
                }
                Task::Regress => Rows::Measured(training.sample(task::numbers(targets)?)?),
            },
        )
    }

    fn settle(&self, mut training: Training, notify: Notify<'_>) -> Result<Divided> {
        let (all, context) = (training.unlabelled()?, self.context);
        let (trained_on, deciding) = match self.method {
            Some(it) if it.scores_every_row() => (it.trained_on(&all, context)?, Deciding::Nothing),
            Some(it) => {
                (it.trained_on(&all, context)?, Deciding::Rows(it.deciding(&all, context)?))
            }
            None if self.is_pairwise => ((0..all.n_rows()).collect(), Deciding::Kernel),
            None => ((0..all.n_rows()).collect(), Deciding::Rows((0..all.n_rows()).collect())),
        };
        training.require_kinds_from(&trained_on)?;
        let rows = self.rows(&training, &trained_on, notify)?;
        // A date that is no feature still tells which period a certificate is for.
        let (time, is_scored) =
            (&self.workflow.columns.time, matches!(deciding, Deciding::Nothing));
        let unused =
            training.table.as_ref().filter(|_| self.method.is_some() && *time == Time::Auto);
        let order = unused.and_then(|(frame, chosen)| {
            let columns =
                [if is_scored { &chosen.features[..] } else { &[] }, &chosen.dropped].concat();
            Order::among(frame, &columns, &training.rows, &trained_on)
        });
        let probe =
            |_: &Training, places: &[usize]| with_sample!(&rows, it => Probe::of(it, places));
        training.settle_columns(&deciding, time, probe, context, notify)?;
        training.order = training.order.or(order);
        if self.is_pairwise {
            training.make_kernel_matrix()?;
        }
        Ok(Divided { rows: rows.of(&training)?, training, trained_on })
    }
}
