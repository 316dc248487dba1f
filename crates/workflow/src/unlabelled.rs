//! Fits with few targets or none, which say something of each of their own rows.

use learnable_core::ndarray::{Axis, concatenate};
use learnable_core::prelude::*;
use learnable_data::{Frame, Kind};
use learnable_model::{
    Answers, AnyClusterer, AnyDetector, AnyEmbedder, AnyPropagator, AnyTransform, Chain, Inputs,
    Model, Notice, Prepared, Refusal, Scope,
};

use crate::columns::names_of;
use crate::job::Work;
use crate::kinds::Probe;
use crate::settling::Deciding;
use crate::training::{Needs, Training};
use crate::{Job, Notify, Preparation, Time, Workflow, doubts};

/// A method, by what it finds for each row.
#[derive(Clone, Debug)]
pub(crate) enum Finder {
    Clusters(AnyClusterer),
    Coordinates(AnyEmbedder),
    Outliers(AnyDetector),
    Labels(AnyPropagator),
}

#[derive(Debug)]
pub(crate) struct Unlabelled {
    finder: Finder,
    with_probabilities: bool,
    sample: Sample<()>,
    /// The labels to spread. The other methods have none.
    classes: Classes,
    given: Vec<Option<usize>>,
    /// The places of the sample's rows among so many of the frame.
    rows: Vec<usize>,
    n_rows: usize,
}

/// What a fit says of the rows that it was given. [`Clusters::of`](crate::Clusters::of) describes
/// its clusters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// One for each row of the frame. A label that was given stays as it is.
    pub answers: Answers,
    /// The rows that took part, ascending. The others have no value, and get the model's answer for
    /// such a row.
    pub rows: Vec<usize>,
    /// The rows that took part, as the method saw them.
    pub features: Features,
    /// The same before the steps.
    pub(crate) inputs: Features,
}

impl Workflow {
    pub(crate) fn require_unsupervised(&self) -> Result<()> {
        let given = [
            ("task", self.task.is_some()),
            ("positive", self.positive.is_some()),
            ("tune", self.tuner.is_some()),
            ("certify", self.certification.is_some()),
            ("require", self.requirement.is_some()),
            ("by", !self.segments.is_empty()),
        ];
        given.into_iter().find(|it| it.1).map_or(Ok(()), |(option, _)| {
            Err(Error::unsupported(format!("only a supervised learner takes `{option}`")))
        })
    }
}

pub(crate) fn prepare(
    workflow: &Workflow,
    finder: &Finder,
    frame: &Frame,
    context: &Context,
    notify: Notify<'_>,
) -> Result<Job> {
    workflow.require_unsupervised()?;
    let (needs, tags) = match finder {
        Finder::Clusters(method) => (Needs::Feature, method.tags()),
        Finder::Coordinates(method) => (Needs::Feature, method.tags()),
        Finder::Outliers(method) => (Needs::Feature, method.tags()),
        Finder::Labels(method) => (Needs::FeatureOrLabel, method.tags()),
    };
    let mut training = Training::of(frame, &workflow.columns, needs, notify)?;
    let deciding = match tags.pairwise {
        true => Deciding::Kernel,
        false => Deciding::Rows((0..training.rows.len()).collect()),
    };
    let probe = |training: &Training, rows: &[usize]| Probe::of(&training.unlabelled()?, rows);
    training.settle_columns(&deciding, &Time::None, probe, context, notify)?;
    let (classes, given) = match finder {
        Finder::Labels(_) => labels_to_spread(&training, notify)?,
        _ => (Classes::new::<&str>(&[]), Vec::new()),
    };
    if let Finder::Outliers(_) = finder {
        // A rare level is odd, and would not be if it were pooled with others.
        training.has_many_levels = false;
        training.kept = names_of(Kind::Category, &training.features, &training.kinds);
    }
    let preparation = Preparation::with_steps(workflow.scale, tags, &workflow.steps, &training)?;
    let (sample, finder) = (training.unlabelled()?, finder.clone());
    let Training { inputs, targets, rows, .. } = training;
    let (with_probabilities, n_rows, count) =
        (workflow.with_probabilities, frame.n_rows(), rows.len());
    let work = Unlabelled { finder, with_probabilities, sample, classes, given, rows, n_rows };
    let (work, seed) = (Work::Unlabelled(work.into()), context.seed_value());
    Ok(Job { inputs, preparation, rows: count, targets, seed, work })
}

fn labels_to_spread(
    training: &Training,
    notify: Notify<'_>,
) -> Result<(Classes, Vec<Option<usize>>)> {
    let (mut classes, mut given) = training.targets()?.classes()?;
    // scikit-learn marks an unknown label as −1. That is meant if nothing else is unknown, and −1 is
    // the only negative one of three or more classes.
    if let [first, others @ ..] = classes.names()
        && first == "-1"
        && others.len() > 1
        && !given.contains(&None)
    {
        notify(Notice::MinusOneIsUnknown);
        classes = Classes::as_written(others);
        given = given.into_iter().map(|label| label?.checked_sub(1)).collect();
    }
    if classes.len() < 2 {
        return Err(Refusal::TooFewLabels { classes: classes.len() }.into());
    }
    doubts::of_twins(classes.names(), "the labels", notify);
    if !given.contains(&None) {
        notify(Notice::NothingToSpread);
    }
    Ok((classes, given))
}

impl Unlabelled {
    pub(crate) fn classes(&self) -> Option<&Classes> {
        (!self.classes.is_empty()).then_some(&self.classes)
    }

    pub(crate) fn fit(
        self,
        inputs: Inputs,
        preparation: &Preparation,
        context: &Context,
    ) -> Result<(Model, Found)> {
        let scope = Scope::of(&self.sample, &inputs)?;
        let (inputs, sample) = (scope.inputs(inputs)?, scope.narrow(&self.sample)?);
        let steps = preparation.steps().fit_with(&sample, context)?;
        let sample = sample.with_features(steps.transform(sample.features())?)?;
        let (model, answers) = self.find(inputs, steps, &sample, context)?;
        let answers = self.with_empty_rows(answers, &model)?;
        let (features, inputs) = (sample.features().clone(), self.sample.features().clone());
        Ok((model, Found { answers, rows: self.rows, features, inputs }))
    }

    fn find(
        &self,
        inputs: Inputs,
        steps: Chain<AnyTransform>,
        sample: &Sample<()>,
        context: &Context,
    ) -> Result<(Model, Answers)> {
        let rows = sample.features();
        Ok(match &self.finder {
            Finder::Clusters(method) => {
                let fitted = method.fit_with(sample, context)?;
                let probabilities =
                    self.with_probabilities.then(|| fitted.probabilities(rows)).transpose()?;
                let answers =
                    Answers::Clusters { clusters: fitted.of_training_rows(rows)?, probabilities };
                (Model::clustering(inputs, Prepared::new(steps, fitted))?, answers)
            }
            Finder::Coordinates(method) => {
                let fitted = method.fit_with(sample, context)?;
                let answers = Answers::Coordinates(fitted.of_training_rows(rows)?.to_dense()?);
                (Model::embedding(inputs, Prepared::new(steps, fitted))?, answers)
            }
            Finder::Outliers(method) => {
                let fitted = method.fit_with(sample, context)?;
                let answers = context.install(|| fitted.answers(rows))?;
                (Model::detection(inputs, Prepared::new(steps, fitted))?, answers)
            }
            Finder::Labels(method) => {
                let fitted = method.fit_with(&sample.with_targets(self.given.clone())?, context)?;
                let found = self.given.iter().zip(fitted.of_training_rows(rows)?);
                let labels = found.map(|(given, found)| given.or(found)).collect();
                let classes = self.classes.clone();
                let model =
                    Model::propagation(inputs, Prepared::new(steps, fitted), classes.clone())?;
                (model, Answers::Classes { classes, labels, probabilities: None, sets: None })
            }
        })
    }

    /// Adds what `model` says of a row without any value, for each row that took no part.
    fn with_empty_rows(&self, mut answers: Answers, model: &Model) -> Result<Answers> {
        let Some(schema) = model.inputs().schema().filter(|_| self.rows.len() < self.n_rows) else {
            return Ok(answers);
        };
        let empty =
            Features::table(Array2::from_elem((1, schema.columns().len()), f64::NAN), schema)?;
        let has_probabilities = matches!(answers, Answers::Clusters { probabilities: Some(_), .. });
        let append = |table: &mut Array2<f64>, row: Array2<f64>| {
            concatenate(Axis(0), &[table.view(), row.view()])
                .map(|all| *table = all)
                .map_err(Error::other)
        };
        match (&mut answers, model.answers(&empty, has_probabilities)?) {
            (Answers::Classes { labels, .. }, Answers::Classes { labels: last, .. }) => {
                labels.extend(last)
            }
            (Answers::Coordinates(table), Answers::Coordinates(last)) => append(table, last)?,
            (
                Answers::Clusters { clusters, probabilities },
                Answers::Clusters { clusters: last, probabilities: shares },
            ) => {
                clusters.extend(last);
                probabilities
                    .iter_mut()
                    .zip(shares)
                    .try_for_each(|(all, last)| append(all, last))?;
            }
            (
                Answers::Outliers { scores, outliers },
                Answers::Outliers { scores: last, outliers: verdict },
            ) => {
                scores.extend(last);
                outliers.iter_mut().zip(verdict).for_each(|(all, last)| all.extend(last));
            }
            _ => unreachable!("a model gives one kind of answer"),
        }
        let place = |row| self.rows.binary_search(&row).unwrap_or(self.rows.len());
        Ok(answers.select(&Vec::from_iter((0..self.n_rows).map(place))))
    }
}
