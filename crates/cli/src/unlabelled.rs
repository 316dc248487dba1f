//! What `cluster`, `embed` and `sequence` share: they fit a model without targets, and print
//! something for each row.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_core::prelude::{Array2, Features, Sample, Transform, Unsupervised};
use learnable_model::{Inputs, Model, Prepared};
use serde::Serialize;

use crate::description::Description;
use crate::input::{Format, Source, Training, TrainingPicks};
use crate::prepare::{Preparation, Scale};
use crate::progress::Bar;
use crate::{Global, Outcome, files, output};

/// What is printed for each row.
pub(crate) enum PerRow {
    /// With each cluster's probability, if asked for.
    Clusters(Vec<usize>, Option<Array2<f64>>),
    Coordinates(Array2<f64>),
    States(Vec<usize>),
}

impl PerRow {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Clusters(numbers, _) | Self::States(numbers) => numbers.len(),
            Self::Coordinates(table) => table.nrows(),
        }
    }

    fn save(&self, out: impl Write) -> io::Result<()> {
        let mut csv = output::Csv::new(out);
        self.write(&mut csv)?;
        csv.finish()
    }

    pub(crate) fn write(&self, csv: &mut output::Csv<impl Write>) -> io::Result<()> {
        let (labels, table) = match self {
            Self::Clusters(clusters, shares) => (Some(("cluster", clusters)), shares.as_ref()),
            Self::States(states) => (Some(("state", states)), None),
            Self::Coordinates(table) => (None, Some(table)),
        };
        let heading = |column| {
            if labels.is_some() { format!("p_{column}") } else { format!("x{}", column + 1) }
        };
        let headings = (0..table.map_or(0, |table| table.ncols())).map(heading);
        csv.row(labels.iter().map(|labels| labels.0.into()).chain(headings), [])?;
        for row in 0..self.len() {
            let numbers = table.iter().flat_map(|table| table.row(row)).copied();
            csv.row(labels.map(|labels| labels.1[row].to_string()), numbers)?;
        }
        Ok(())
    }
}

/// A finished fit.
pub(crate) struct Fitted {
    pub(crate) model: Model,
    pub(crate) rows: PerRow,
    pub(crate) preparation: Option<Preparation>,
    pub(crate) seconds: f64,
}

#[derive(Args)]
pub(crate) struct Destination {
    /// Writes the CSV here, and a summary to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Saves the model, for `predict`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    description: Description<'a>,
    rows: usize,
    #[serde(flatten)]
    preparation: Option<&'a Preparation>,
    fit_seconds: f64,
}

impl Destination {
    /// To be called before any long work.
    pub(crate) fn check(&self, sources: &[Option<&Source>]) -> Result<()> {
        let inputs = || sources.iter().flatten().map(|source| source.path());
        let [out, save] = [&self.out, &self.save]
            .map(|path| path.as_ref().and_then(|p| std::path::absolute(p).ok()));
        ensure!(out.is_none() || out != save, "--out and --save name the same file");
        files::check_out(self.out.as_deref(), inputs())?;
        files::check_written("--save", self.save.as_deref(), inputs())
    }

    pub(crate) fn deliver(&self, fitted: &Fitted, global: &Global) -> Result<Outcome> {
        let Fitted { model, rows, preparation, seconds } = fitted;
        if let Some(path) = &self.save {
            model.save(path).with_context(|| format!("cannot save {}", path.display()))?;
        }
        if !model.summary().converged {
            output::warning("the fit stopped before it converged; see the setting `max_iter`");
        }
        let description = Description::of(model);
        let treatment = preparation.iter().flat_map(Preparation::lines);
        match &self.out {
            Some(out) => File::create(out)
                .and_then(|file| rows.save(file))
                .with_context(|| format!("cannot write {}", out.display()))?,
            None if global.json => {}
            None => {
                let changes = treatment.filter(|line| line.1 != "none");
                changes.for_each(|(name, value)| output::note(format_args!("{name}: {value}")));
                return output::to_stdout(|out| rows.save(out)).map(|()| Outcome::Done);
            }
        }
        if global.json {
            let preparation = preparation.as_ref();
            output::json(&Summary {
                description,
                rows: rows.len(),
                preparation,
                fit_seconds: *seconds,
            })?;
        } else {
            let mut lines = description.inputs();
            lines.insert(1, ("rows", rows.len().to_string()));
            lines.extend(treatment.chain(description.outcome()));
            lines.push(("fit time", format!("{seconds:.3} s")));
            output::pairs(lines)?;
        }
        Ok(Outcome::Done)
    }
}

/// The arguments of `cluster` and `embed`, after the method.
#[derive(Args)]
#[command(mut_arg("target", |arg| arg.help("A column that is no feature, such as a known class")))]
pub(crate) struct Job {
    /// CSV, TSV, LIBSVM, .npy or IDX, gzipped or not; `-` for standard input; or builtin:NAME
    data: Source,
    /// Changes a setting; repeatable. `learnable models METHOD` lists them
    #[arg(long, value_name = "NAME=VALUE")]
    pub(crate) set: Vec<String>,
    /// Scales the features; `auto` standardises tables for the methods that need it
    #[arg(long, default_value = "auto")]
    scale: Scale,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    picks: TrainingPicks,
    #[command(flatten)]
    format: Format,
}

impl Job {
    /// `finish` gets the fitted pipeline, and the training rows as its last stage saw them.
    pub(crate) fn run<U: Unsupervised>(
        &self,
        method: &U,
        needs_scaling: bool,
        global: &Global,
        finish: impl FnOnce(Inputs, Prepared<U::Model>, &Features) -> Result<(Model, PerRow)>,
    ) -> Result<Outcome> {
        self.destination.check(&[Some(&self.data), self.picks.labels.as_ref()])?;
        let training = Training::read_unlabelled(&self.data, &self.picks, &self.format)?;
        let preparation = Preparation::for_numbers(self.scale, needs_scaling, &training);
        let (inputs, count) = (training.inputs.clone(), training.features.n_rows());
        let sample: Sample<()> = training.into_sample(vec![(); count])?;

        let (bar, start) = (Bar::new("Fitting"), Instant::now());
        let context = global.context(&bar);
        let steps = preparation.steps().fit_with(&sample, &context)?;
        let prepared = sample.with_features(steps.transform(sample.features())?)?;
        let pipeline = Prepared::new(steps, method.fit_with(&prepared, &context)?);
        let (model, rows) = finish(inputs, pipeline, prepared.features())?;
        let seconds = start.elapsed().as_secs_f64();
        drop(bar);
        self.destination
            .deliver(&Fitted { model, rows, preparation: Some(preparation), seconds }, global)
    }
}
