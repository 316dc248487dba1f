//! Where a finished fit goes: its rows, its model and its summary.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use learnable_data::Kept;
use learnable_workflow::{Clusters, Model, Notice, Preparation};
use serde::Serialize;

use super::clusters;
use crate::answers::PerRow;
use crate::description::Description;
use crate::files::Kind;
use crate::input::Source;
use crate::{Global, Outcome, files, output, prepare, wording};

/// A finished fit.
pub(crate) struct Fitted {
    pub(crate) model: Model,
    pub(crate) rows: PerRow,
    /// The input's columns that follow those of the rows.
    pub(crate) kept: Vec<Kept>,
    pub(crate) preparation: Option<Preparation>,
    pub(crate) clusters: Option<Clusters>,
    pub(crate) seconds: f64,
}

#[derive(Args)]
pub(crate) struct Destination {
    /// Writes the rows here, as Parquet if it ends in .parquet, and a summary to standard output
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
    #[serde(flatten)]
    clusters: Option<&'a Clusters>,
    fit_seconds: f64,
}

impl Destination {
    /// To be called before any long work.
    pub(crate) fn check(
        &self,
        sources: &[Option<&Source>],
        others: &[(&str, Kind, Option<&Path>)],
        global: &Global,
    ) -> Result<()> {
        let out = files::for_rows(self.out.as_deref(), global.json)?;
        let own = [("--out", Kind::Rows, out), ("--save", Kind::Model, self.save.as_deref())];
        files::check(&[&own, others].concat(), sources.iter().flatten().map(|source| source.path()))
    }

    pub(crate) fn deliver(&self, fitted: &Fitted, global: &Global) -> Result<Outcome> {
        let Fitted { model, rows, kept, preparation, clusters, seconds } = fitted;
        if let Some(path) = &self.save {
            model.save(path)?;
        }
        Notice::of_fit(model).into_iter().for_each(wording::tell);
        let description = Description::of(model);
        let treatment = preparation.iter().flat_map(prepare::lines);
        let out = files::for_rows(self.out.as_deref(), global.json)?;
        let write = || crate::rows::write(out, global.json, |it| it.part(rows.columns(), kept));
        if out.is_none() && !global.json {
            let changes = treatment.filter(|line| line.1 != "none");
            changes.for_each(|(name, value)| output::note(format_args!("{name}: {value}")));
            write()?;
            clusters.iter().for_each(clusters::print_beside_rows);
            return Ok(Outcome::Done);
        }
        write()?;
        if global.json {
            let preparation = preparation.as_ref();
            output::json(&Summary {
                description,
                rows: rows.len(),
                preparation,
                clusters: clusters.as_ref(),
                fit_seconds: *seconds,
            })?;
        } else {
            let mut lines = description.inputs();
            lines.insert(1, ("rows", rows.len().to_string()));
            lines.extend(treatment.chain(description.outcome()));
            let found = Vec::from_iter(clusters.iter().flat_map(clusters::lines));
            // Some models count their own clusters and noise.
            lines.retain(|(name, _)| found.iter().all(|line| line.0 != *name));
            lines.extend(found);
            lines.push(("fit time", format!("{seconds:.3} s")));
            output::pairs(lines)?;
            clusters.iter().try_for_each(clusters::print)?;
        }
        Ok(Outcome::Done)
    }
}
