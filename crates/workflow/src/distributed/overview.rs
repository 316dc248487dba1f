//! Settles the task and the columns, as one machine would from a table of just the overview's rows.

use std::collections::BTreeMap;

use learnable_core::prelude::*;
use learnable_core::{Schema, Writing, quoted};
use learnable_data::{Frame, Targets};
use learnable_model::{AnyLearner, Notice, Refusal};

use super::Method;
use super::excerpt::Sheet;
use super::shape::Form;
use super::source::Aim;
use super::split::{Split, numbered};
use super::survey::Survey;
use super::tally::MOST_CLASSES;
use crate::columns::{columns_of, positions};
use crate::kinds::Probe;
use crate::order::Order;
use crate::settling::Deciding;
use crate::task::SEVERAL_ROWS;
use crate::training::{Needs, Training, picked};
use crate::{Columns, Group, Notify, Task, Time, Workflow, doubts};

pub(super) struct Overview {
    /// Its columns are settled.
    pub(super) training: Training,
    /// What the columns of any sheet are for.
    pub(super) columns: Columns,
    /// The places of the rows that are trained on.
    pub(super) trained: Vec<usize>,
    pub(super) task: Option<Task>,
    /// Those of all training rows, if the task is to classify.
    pub(super) classes: Classes,
}

impl Sheet {
    /// The places of its rows that `split` does not hold out.
    pub(super) fn trained(&self, split: &Split) -> Vec<usize> {
        (0..self.keys.len()).filter(|&row| !split.holds_out(self.keys[row])).collect()
    }
}

impl Overview {
    pub(super) fn new(
        survey: &Survey,
        workflow: &Workflow,
        method: Method<'_>,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (sheet, mut columns) = (&survey.overview, workflow.columns.clone());
        columns.aside.drop.extend_from_slice(&survey.shape.idle);
        let needs = match method {
            Method::Learner(_) => {
                Needs::Target { are_classes: workflow.task == Some(Task::Classify) }
            }
            Method::Clusterer(_) => Needs::Feature,
        };
        let mut training = Training::of(&sheet.frame, &columns, needs, notify)?;
        if training.rows.len() < sheet.places.len() {
            return Err(Error::data("the partitions do not agree on which cells are gaps"));
        }
        training.weights.clone_from(&sheet.weights);
        training.groups = survey.split.has_groups().then(|| numbered(&sheet.keys));
        training.sampled = Some(places_in_table(survey));
        let trained = sheet.trained(&survey.split);
        training.require_kinds_from(&trained)?;

        let (mut task, mut classes) = (None, Classes::new::<&str>(&[]));
        if let Method::Learner(learner) = method {
            let choose = || task_of(survey, learner, training.targets()?, &trained, notify);
            task = Some(workflow.task.map_or_else(choose, Ok)?);
        }
        if task == Some(Task::Classify) {
            classes = classes_of(survey, &training, notify)?;
        }
        let probe = |training: &Training, rows: &[usize]| match task {
            Some(Task::Classify) => Probe::of(&sample::<usize>(training, &classes)?, rows),
            Some(Task::Regress) => Probe::of(&sample::<f64>(training, &classes)?, rows),
            None => Probe::of(&training.unlabelled()?, rows),
        };
        let time = if task.is_some() { &columns.time } else { &Time::None };
        training.settle_columns(&Deciding::Rows(trained.clone()), time, probe, context, notify)?;
        Ok(Self { training, columns, trained, task, classes })
    }

    pub(super) fn sample<T: Aim>(&self) -> Result<Sample<T>> {
        sample(&self.training, &self.classes)
    }

    /// Whether the user has left open if the rows have groups.
    pub(super) fn is_open(&self, survey: &Survey) -> bool {
        self.columns.group == Group::Auto && !survey.split.has_groups()
    }

    /// What the user should hear of the rows that took no part.
    pub(super) fn of_lacking(&self, survey: &Survey) -> Option<Notice> {
        let ((rows, (partition, row)), source) =
            (survey.tally.lacking?, self.training.source.clone());
        Some(match self.training.targets.as_ref().filter(|_| self.task.is_some()) {
            Some(targets) => {
                let first = format!("row {} of partition {partition}", row + 1);
                Notice::RowsWithoutTarget { source, target: targets.called(), rows, first }
            }
            None => Notice::RowsWithoutFeatures { source, rows },
        })
    }
}

fn sample<T: Aim>(training: &Training, classes: &Classes) -> Result<Sample<T>> {
    let all = Vec::from_iter(0..training.rows.len());
    T::among(training.sample(T::of(training.targets.as_ref(), &all, classes)?)?, classes)
}

/// Each row's place in the whole table, and how many that has.
fn places_in_table(survey: &Survey) -> (Vec<usize>, usize) {
    let (mut starts, mut all) = (BTreeMap::new(), 0);
    for (number, (rows, _)) in &survey.tally.partitions {
        starts.insert(number, all);
        all += rows;
    }
    (survey.overview.places.iter().map(|(number, row)| starts[number] + row).collect(), all)
}

/// Numbers are judged by their counts in all training rows, since the overview may have just the zeros of
/// an amount that is seldom paid, or one row of a class that has hundreds.
fn task_of(
    survey: &Survey,
    learner: &AnyLearner,
    targets: &Targets,
    trained: &[usize],
    notify: Notify<'_>,
) -> Result<Task> {
    if survey.shape.form_of_target() != Form::Numbers || !learner.classifies() {
        return Task::choose(learner, targets, trained, notify);
    }
    let (numbers, counts) = match survey.tally.rows_of_classes.get() {
        Some(totals) => {
            let some = |(name, &rows): (&String, &f64)| {
                Some(std::iter::repeat_n(
                    name.parse::<f64>().ok()?,
                    SEVERAL_ROWS.min(rows as usize),
                ))
            };
            let distinct = Classes::new(&Vec::from_iter(totals.keys())).len();
            let has_code = totals.keys().any(|name| Classes::is_code(name));
            (totals.iter().filter_map(some).flatten().collect(), (distinct, has_code))
        }
        None => {
            let targets = targets.select(trained);
            let distinct = targets.count_classes()?.0.max(MOST_CLASSES + 1);
            (targets.numbers()?.into_iter().flatten().collect(), (distinct, false))
        }
    };
    let rows = survey.tally.training_rows();
    Task::by_values(learner, targets.called(), Some(numbers), counts, rows, notify)
}

fn classes_of(survey: &Survey, training: &Training, notify: Notify<'_>) -> Result<Classes> {
    let target = training.targets()?.called();
    let Some(totals) = survey.tally.classes.get().filter(|it| it.len() <= MOST_CLASSES) else {
        let (distinct, rows) = (MOST_CLASSES + 1, survey.tally.training_rows());
        return Err(Refusal::TooManyClasses { target, distinct, rows }.into());
    };
    let names = Vec::from_iter(totals.keys());
    let classes = match survey.shape.form_of_target() {
        Form::Categories => Classes::as_written(&names),
        _ => Classes::new(&names),
    };
    if let [only] = classes.names() {
        let only = quoted(only);
        return Err(Error::data(format!(
            "{target} is {only} in every training row, but two classes are needed"
        )));
    }
    doubts::of_twins(classes.names(), &target, notify);
    Ok(classes)
}

/// Reads the time of any partition's rows as that of the overview's was read.
pub(super) struct Clock {
    pub(super) order: Order,
    columns: Vec<usize>,
    schema: Schema,
    writing: Writing,
}

impl Clock {
    pub(super) fn new(order: Order, overview: &Frame) -> Result<Self> {
        let (mut frame, columns) =
            (overview.clone(), positions(overview.header(), &order.columns)?);
        if order.is_dated() {
            frame.set_times(columns[0])?;
        }
        let schema = Schema::new(columns_of(&frame.features(&columns)?).to_vec())?;
        Ok(Self { order, writing: frame.writing(&columns), columns, schema })
    }

    /// Those of these `rows` of `frame`.
    pub(super) fn times(&self, frame: &Frame, rows: &[usize]) -> Result<Vec<f64>> {
        let features = frame.like(&self.writing).features_as(&self.columns, &self.schema)?;
        let all = self.order.times_of(&features);
        Ok(picked(&all, rows))
    }
}
