//! `learnable certify`.

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use learnable_certify::HoldOut;
use learnable_core::{Classes, quoted};
use serde_json::json;

use crate::input::{self, Cells, Format, Source, Targets, empty_rows};
use crate::{Global, Outcome, certificate, output};

const EXAMPLES: &str = "\
Examples:
  learnable certify scored.csv --target truth --predicted guess
  learnable certify unseen.csv --predictions predicted.csv --group patient";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("answers").required(true))]
pub(crate) struct Certify {
    /// A table with the true classes of rows that the model never saw
    data: Source,
    /// The column of true classes [default: the last that has no other use]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The column of predicted classes
    #[arg(long, value_name = "COLUMN", group = "answers")]
    predicted: Option<String>,
    /// A file with the predicted class of each row, in its only column or in `prediction`
    #[arg(long, value_name = "FILE", group = "answers")]
    predictions: Option<Source>,
    /// The column that marks rows which belong together, such as one patient's
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Takes the true classes as they are written, so that `1.10` is not `1.1`
    #[arg(long, value_name = "COLUMN")]
    categorical: Vec<String>,
    /// The chance that the certificate is false
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    #[command(flatten)]
    format: Format,
}

impl Certify {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        let is_piped = |source: &Source| *source == Source::StandardInput;
        ensure!(
            !(is_piped(&self.data) && self.predictions.as_ref().is_some_and(is_piped)),
            "only one file can come from standard input"
        );
        let mut table = self.format.table(&self.data)?;
        for column in &self.categorical {
            table.set_categorical(table.position(column)?);
        }
        let find = |name: &Option<String>| name.as_ref().map(|it| table.position(it)).transpose();
        let (predicted, group) = (find(&self.predicted)?, find(&self.group)?);
        let is_free = |&column: &usize| ![predicted, group].contains(&Some(column));
        let target =
            find(&self.target)?.or_else(|| table.data_columns().iter().copied().rfind(is_free));
        let target =
            target.filter(is_free).context("the true classes need a column of their own")?;

        let is_empty = empty_rows(&table);
        let column = |column| Targets::from(Cells::Column(table.clone(), column));
        let truths = column(target);
        truths.require_clear(true)?;
        // To leave out a class by mistake would make the certificate false.
        let has_na = truths.labels_like(&Classes::new(&["NA"]))?.contains(&Some("NA".into()));
        ensure!(
            !has_na
                || !truths.are_categories()
                || !self.format.missing.is_empty()
                || table.levels(target).contains(&"NA"),
            "`NA` in {} may be a class or a gap; give --missing NA if it is a gap, or --missing '' \
             if only empty cells are",
            truths.called()
        );
        let (classes, truth) = truths.classes()?;
        let is_known = Vec::from_iter(truth.iter().map(Option::is_some));
        let scored = input::note_rows_without_target(&truths, &is_known, &is_empty, &self.data)?;
        let (truth, rows) = (Vec::from_iter(truth.into_iter().flatten()), scored.len());

        let answers = match (&self.predictions, predicted) {
            (Some(file), _) => Targets::read_predictions(file, &is_empty, &self.format)?,
            (None, predicted) => column(predicted.context("name the predictions")?),
        };
        let answers = every(answers.select(&scored), &classes, "prediction")?;
        let predicted = classes.labels(&answers);
        input::warn_of_twins(classes.names(), "the classes");
        ensure!(
            predicted.iter().any(Option::is_some),
            "no prediction is a class of {}; they begin with {}, and the classes with {}",
            quoted(&table.names()[target]),
            quoted(&answers[0]),
            quoted(&classes.names()[truth[0]])
        );
        let predicted = Vec::from_iter(predicted.into_iter().map(|it| it.unwrap_or(classes.len())));

        let none = Classes::new::<&str>(&[]);
        let groups = group.map(|group| every(column(group).select(&scored), &none, "group"));
        let groups = groups.transpose()?.map(|names| Classes::encode(&names).1);
        let proof = HoldOut::new().delta(self.delta).certify_predictions(
            &truth,
            &predicted,
            groups.as_deref(),
        )?;
        match global.json {
            true => {
                output::json(&json!({ "rows": rows, "certificate": certificate::Json::of(&proof) }))
            }
            false => {
                output::pairs([("target", output::shortened(&table.names()[target]))])?;
                certificate::print(&proof)
            }
        }?;
        Ok(Outcome::Done)
    }
}

/// A name for each row. To leave out those that have none would flatter the model.
fn every(column: Targets, classes: &Classes, noun: &str) -> Result<Vec<String>> {
    let named = |(row, name): (usize, Option<String>)| {
        name.with_context(|| format!("the {noun} on {} is missing", column.place(row)))
    };
    column.labels_like(classes)?.into_iter().enumerate().map(named).collect()
}
