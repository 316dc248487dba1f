//! From rows with targets to a plan that tunes, fits and certifies.

use learnable_certify::Transfer;
use learnable_core::prelude::*;
use learnable_data::Frame;
use learnable_model::{AnyLearner, Certifier, Inputs, Model, Notice, Plan, Refusal};

use crate::certification::Settled;
use crate::job::Work;
use crate::kinds::Probe;
use crate::order::Order;
use crate::remembering::remembering;
use crate::settling::Deciding;
use crate::training::{Needs, Training};
use crate::{Job, Notify, Preparation, Scale, Task, Time, Tuning, Workflow, positive, task};

#[derive(Debug)]
pub(crate) struct Supervised {
    plan: Plan,
    certifier: Option<Settled>,
    tuning: Option<Tuning>,
    rows: Rows,
    positive: Option<String>,
}

#[derive(Debug)]
enum Rows {
    Labelled(Classes, Sample<usize>),
    Measured(Sample<f64>),
}

pub(crate) fn prepare(
    workflow: &Workflow,
    learner: &AnyLearner,
    frame: &Frame,
    context: &Context,
    notify: Notify<'_>,
) -> Result<Job> {
    let certifier = |task| workflow.certification.as_ref().map(|it| it.settle(task)).transpose();
    let points = workflow.grid.as_ref().map(|grid| grid.points(learner, context)).transpose()?;
    let divider = certifier(workflow.task)?;

    let needs = Needs::Target { are_classes: workflow.task == Some(Task::Classify) };
    let mut training = Training::of(frame, &workflow.columns, needs, notify)?;
    let learners = points.as_ref().map_or(std::slice::from_ref(learner), |it| &it.learners);
    let is_pairwise = learners.iter().any(|learner| learner.tags().pairwise);
    let scale = match (workflow.scale, &divider) {
        (scale, _) if !is_pairwise => scale,
        (Scale::Standard | Scale::MinMax, _) => return Err(Refusal::ScaledKernel.into()),
        (_, Some(_)) => return Err(Refusal::CertifiedKernel.into()),
        _ => Scale::None,
    };

    let all = training.unlabelled()?;
    let (trained_on, deciding) = match divider {
        Some(it) if it.scores_every_row() => (it.trained_on(&all, context)?, Deciding::Nothing),
        Some(it) => (it.trained_on(&all, context)?, Deciding::Rows(it.deciding(&all, context)?)),
        None if is_pairwise => ((0..all.n_rows()).collect(), Deciding::Kernel),
        None => ((0..all.n_rows()).collect(), Deciding::Rows((0..all.n_rows()).collect())),
    };
    training.require_kinds_from(&trained_on)?;
    let targets = training.targets()?;
    let task =
        workflow.task.map_or_else(|| Task::choose(learner, targets, &trained_on, notify), Ok)?;
    let (classes, numbers) = match task {
        Task::Classify => (Some(task::classes(targets, notify)?), Vec::new()),
        Task::Regress => (None, task::numbers(targets)?),
    };
    let probe = |training: &Training, rows: &[usize]| match &classes {
        Some((_, labels)) => Probe::of(&training.sample(labels.clone())?, rows),
        None => Probe::of(&training.sample(numbers.clone())?, rows),
    };
    training.settle_columns(&deciding, &workflow.columns.time, probe, context, notify)?;
    if is_pairwise {
        training.make_kernel_matrix()?;
    }
    if let Some(Order { columns, .. }) = &training.order {
        if points.is_some() && workflow.columns.time == Time::Auto {
            notify(Notice::OrderedInTime { columns: columns.clone() });
        }
        if workflow.certification.is_some() {
            notify(Notice::CertifiedInTime { columns: columns.clone() });
        }
    }

    let preparation = Preparation::new(scale, learner.tags(), &training);
    let certifier = certifier(Some(task))?;
    let (plan, tuning) =
        match points.map(|points| points.plan(&preparation, task, certifier.as_ref())) {
            Some((plan, tuning)) => (plan, Some(tuning)),
            None => (Plan::new(preparation.recipe(learner.clone())), None),
        };
    let rows = match classes {
        Some((classes, labels)) => Rows::Labelled(classes, training.sample(labels)?),
        None => Rows::Measured(training.sample(numbers)?),
    };
    let labelled = if let Rows::Labelled(names, rows) = &rows { Some((names, rows)) } else { None };
    let positive = positive::to_remember(workflow.positive.as_deref(), labelled, &trained_on)?;
    let work = Work::Supervised(Box::new(Supervised { plan, certifier, tuning, rows, positive }));
    let (Training { inputs, targets, .. }, seed) = (training, context.seed_value());
    Ok(Job { inputs, preparation, rows: all.n_rows(), targets, seed, work })
}

impl Supervised {
    pub(crate) fn task(&self) -> Task {
        if self.classes().is_some() { Task::Classify } else { Task::Regress }
    }

    pub(crate) fn classes(&self) -> Option<&Classes> {
        if let Rows::Labelled(classes, _) = &self.rows { Some(classes) } else { None }
    }

    /// The method, if it is one that waits for unlabelled rows.
    pub(crate) fn transfer(&self) -> Option<Transfer> {
        if let Some(Settled::Transfer(method)) = &self.certifier {
            Some(method.clone())
        } else {
            None
        }
    }

    pub(crate) fn transfer_by(&mut self, method: Transfer, unlabelled: Features) {
        self.certifier = Some(Settled::Ready(Certifier::Transfer(method, unlabelled)));
    }

    pub(crate) fn fit(self, inputs: Inputs, context: &Context) -> Result<(Model, Option<Tuning>)> {
        let plan = match self.certifier.clone() {
            None => self.plan,
            Some(Settled::Ready(certifier)) => self.plan.certifier(certifier),
            Some(Settled::Transfer(_)) => return Err(Refusal::NoUnlabelledRows.into()),
        };
        let trained = match &self.rows {
            Rows::Labelled(classes, rows) => {
                plan.classify(inputs, classes.clone(), rows, context)?
            }
            Rows::Measured(rows) => plan.regress(inputs, rows, context)?,
        };
        let (best, losses) = (trained.best_index, trained.losses);
        let model = self.positive.as_deref().into_iter().fold(trained.model, Model::with_positive);
        let model = match &self.rows {
            Rows::Labelled(_, rows) => remembering(model, rows, self.certifier.as_ref(), context)?,
            Rows::Measured(rows) => remembering(model, rows, self.certifier.as_ref(), context)?,
        };
        Ok((model, self.tuning.map(|tuning| Tuning { best, losses, ..tuning })))
    }
}
