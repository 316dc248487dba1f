//! A workflow that has met its rows, and what comes of it.

use learnable_core::prelude::*;
use learnable_data::{Frame, Targets};
use learnable_model::{Inputs, Model, Notice, Refusal};

use crate::supervised::Supervised;
use crate::training::some_rows;
use crate::unlabelled::Unlabelled;
use crate::{Found, Notify, Preparation, Task, Tuning};

/// A fit that is ready to start. It no longer needs its frame, and knows enough of the model for test
/// rows to be read, so that a fault in those costs no long fit.
#[derive(Debug)]
pub struct Job {
    pub(crate) inputs: Inputs,
    pub(crate) preparation: Preparation,
    pub(crate) rows: usize,
    pub(crate) targets: Option<Targets>,
    pub(crate) seed: u64,
    pub(crate) work: Work,
}

#[derive(Debug)]
pub(crate) enum Work {
    Supervised(Box<Supervised>),
    Unlabelled(Box<Unlabelled>),
}

/// What a [`Workflow`](crate::Workflow) gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The model, with its certificate if one was asked for.
    pub model: Model,
    /// What was assumed or passed over, and what may not be as the user meant.
    pub notices: Vec<Notice>,
    /// How many rows took part, those that certify included.
    pub rows: usize,
    /// What was done to the columns.
    pub preparation: Preparation,
    /// That of a supervised model.
    pub task: Option<Task>,
    /// How each point fared, if there was a search.
    pub tuning: Option<Tuning>,
    /// What clustering, embedding or propagating found for the frame's own rows.
    pub found: Option<Found>,
}

impl Job {
    /// How the rows were read. The model may keep fewer columns and levels.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The classes of the targets, if the model will classify.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.work {
            Work::Supervised(work) => work.classes(),
            Work::Unlabelled(work) => work.classes(),
        }
    }

    /// The column by which the certificate will group the rows, if there is one.
    pub fn group(&self) -> Option<&str> {
        if let Work::Supervised(work) = &self.work { work.group.as_deref() } else { None }
    }

    /// The targets of the rows that take part, if the frame has any.
    pub fn targets(&self) -> Option<&Targets> {
        self.targets.as_ref()
    }

    /// As [`Workflow::unlabelled`](crate::Workflow::unlabelled), for rows that `read` reads like the
    /// job's [`inputs`](Self::inputs).
    ///
    /// # Errors
    /// If the job is certified by another method, `read` fails, or as [`Inputs::rows`].
    pub fn with_unlabelled<E: From<Error>>(
        mut self,
        read: impl FnOnce(&Inputs) -> Result<Frame, E>,
        notify: Notify<'_>,
    ) -> Result<Self, E> {
        let refusal = Refusal::ForAnotherMethod { option: "unlabelled", method: "transfer" };
        let Work::Supervised(work) = &mut self.work else {
            return Err(Error::from(refusal).into());
        };
        let (method, rows) = (work.transfer().ok_or(Error::from(refusal))?, read(&self.inputs)?);
        let filled = Vec::from_iter((0..rows.n_rows()).filter(|&row| !rows.is_empty_row(row)));
        work.transfer_by(method, some_rows(&self.inputs.rows(&rows, notify)?.features, &filled)?);
        Ok(self)
    }

    /// Leaves time within the learner's budget, if it has one, to predict so many `rows` afterwards.
    #[must_use]
    pub fn predicting(self, rows: usize) -> Self {
        let work = match self.work {
            Work::Supervised(work) => Work::Supervised(Box::new(work.predicting(rows))),
            other => other,
        };
        Self { work, ..self }
    }

    /// Tunes, fits and certifies. The outcome has only the notices that came since
    /// [`prepare`](crate::Workflow::prepare).
    ///
    /// The seed is that under which the job was prepared, whatever `context` has. The rows that chose
    /// the task would otherwise be among those that certify it.
    ///
    /// # Errors
    /// If the certificate or the metric does not suit the method, or the fit fails.
    pub fn fit(self, context: &Context) -> Result<Outcome> {
        context.install(|| {
            let Self { inputs, preparation, rows, seed, work, .. } = self;
            let context = &context.clone().seed(seed);
            let (model, task, tuning, found) = match work {
                Work::Supervised(work) => {
                    let task = work.task();
                    let (model, tuning) = work.fit(inputs, context)?;
                    (model, Some(task), tuning, None)
                }
                Work::Unlabelled(work) => {
                    let (model, found) = work.fit(inputs, &preparation, context)?;
                    (model, None, None, Some(found))
                }
            };
            let notices = Notice::of_fit(&model);
            Ok(Outcome { model, notices, rows, preparation, task, tuning, found })
        })
    }
}
