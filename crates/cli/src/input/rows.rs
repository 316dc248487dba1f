//! New rows, read as a model's training rows were.

use anyhow::{Context, Result, bail};
use learnable_core::Features;
use learnable_data::read::{Contents, Table};
use learnable_model::Inputs;

use super::{Cells, Format, Picks, Source, Targets, doubts, matching, sparse};

/// The rows of a file.
pub(crate) struct Rows {
    pub(crate) features: Features,
    pub(super) source: Source,
    pub(super) own_targets: Option<Cells>,
    /// For each row, whether the file has nothing in it.
    pub(super) is_empty: Vec<bool>,
}

/// For each row of `table`, whether the file has nothing in it.
pub(crate) fn empty_rows(table: &Table) -> Vec<bool> {
    (0..table.n_rows()).map(|row| table.is_empty_row(row)).collect()
}

impl Rows {
    /// Reads new rows, whose features must come as a model's `inputs` did.
    pub(crate) fn like(
        inputs: &Inputs,
        source: &Source,
        picks: &Picks,
        format: &Format,
    ) -> Result<Self> {
        Self::of(format.like(inputs).read(source)?, inputs, source, picks, format)
    }

    /// As [`like`](Self::like), holding only a few megabytes of the file at a time.
    pub(crate) fn for_each_part(
        inputs: &Inputs,
        source: &Source,
        picks: &Picks,
        format: &Format,
        mut visit: impl FnMut(&Features) -> Result<()>,
    ) -> Result<()> {
        format.like(inputs).in_parts(
            source,
            |_| true,
            |first, later| {
                let mut parts = std::iter::once(Ok(first)).chain(later);
                parts.try_for_each(|part| {
                    let features = Self::of(part?, inputs, source, picks, format)?.features;
                    doubts::warn_of_new_levels(&features, inputs, source);
                    visit(&features)
                })
            },
        )
    }

    fn of(
        contents: Contents,
        inputs: &Inputs,
        source: &Source,
        picks: &Picks,
        format: &Format,
    ) -> Result<Self> {
        let Contents::Table(table) = contents else {
            picks.require_none(source)?;
            let rows = Self::without_columns(contents, source, Some(inputs), format)?;
            rows.features.require_width(inputs.n_features()).with_context(|| source.to_string())?;
            return Ok(rows);
        };
        let found = matching::find(&table, inputs, picks).with_context(|| source.to_string())?;
        let features = match inputs.schema() {
            Some(schema) => table.features_as(&found.features, &schema)?,
            None => Features::new(table.matrix(&found.features)?)?,
        };
        doubts::warn_of_blank_row(&table, &features, source);
        let is_empty = empty_rows(&table);
        let own_targets = found.target.map(|column| Cells::Column(table, column));
        Ok(Self { features, source: source.clone(), own_targets, is_empty })
    }

    pub(super) fn without_columns(
        contents: Contents,
        source: &Source,
        like: Option<&Inputs>,
        format: &Format,
    ) -> Result<Self> {
        let (features, own_targets) = match contents {
            Contents::Array(array) => (array.into_features()?, None),
            Contents::Libsvm(file) => {
                (sparse::features(&file, source, like, format)?, Some(Cells::Libsvm(file)))
            }
            _ => bail!("{source}: this kind of file cannot be used here"),
        };
        let is_empty = vec![false; features.n_rows()];
        Ok(Self { features, source: source.clone(), own_targets, is_empty })
    }

    /// The targets in the file `labels`, or else the rows' own, if they have any.
    pub(super) fn take_targets(
        &mut self,
        labels: Option<&Source>,
        format: &Format,
    ) -> Result<Option<Targets>> {
        let read = labels.map(|labels| Targets::read(labels, &self.is_empty, format));
        Ok(read.transpose()?.or_else(|| self.own_targets.take().map(Into::into)))
    }

    /// Finds the rows' targets. `option` is what names the file `labels`.
    pub(crate) fn labelled(
        mut self,
        labels: Option<&Source>,
        option: &str,
        format: &Format,
    ) -> Result<(Self, Targets)> {
        let targets = self.take_targets(labels, format)?.with_context(|| {
            format!("{} has no targets; name a file of them with {option}", self.source)
        })?;
        Ok((self, targets))
    }

    /// The rows that have a target, and their `values`. The others are counted in a note.
    pub(crate) fn with_known<T>(
        &self,
        targets: &Targets,
        values: Vec<Option<T>>,
    ) -> Result<(Features, Vec<T>)> {
        let is_known = Vec::from_iter(values.iter().map(Option::is_some));
        let rows =
            doubts::note_rows_without_target(targets, &is_known, &self.is_empty, &self.source)?;
        Ok((some_rows(&self.features, &rows)?, values.into_iter().flatten().collect()))
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// The features of the rows that have something in them.
    pub(crate) fn without_empty(self) -> Result<Features> {
        let filled = (0..self.is_empty.len()).filter(|&row| !self.is_empty[row]);
        some_rows(&self.features, &Vec::from_iter(filled))
    }
}

/// A subset is slower to learn from, so all rows are not made one.
pub(super) fn some_rows(features: &Features, rows: &[usize]) -> Result<Features> {
    Ok(if rows.len() < features.n_rows() { features.select(rows)? } else { features.clone() })
}
