//! Rows to train on.

use anyhow::{Context, Result, ensure};
use learnable_core::{Classes, Features, Sample, Target, listed, quoted};
use learnable_data::read::{Contents, Table};
use learnable_model::{Inputs, Role};

use super::columns::Chosen;
use super::rows::some_rows;
use super::{Cells, Format, Rows, Source, Targets, TrainingPicks, doubts, empty_rows, sparse};
use crate::output;

/// What a row must have to take part in a fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    /// A target. If the targets `are_classes` by the user's word, they may mix words and numbers.
    Target { are_classes: bool },
    /// A feature or a label, which is the last column unless another is named.
    FeatureOrLabel,
    /// A feature. A table has a target only if it is named, or built in.
    Feature,
}

/// Rows to train on, and how they were read.
pub(crate) struct Training<Y = Targets> {
    pub(crate) inputs: Inputs,
    pub(crate) targets: Y,
    pub(crate) features: Features,
    /// The places in the file of the rows that take no part, ascending.
    pub(crate) left_out: Vec<usize>,
    /// The categorical columns that nobody declared so.
    undeclared: Vec<String>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<usize>>,
}

/// What a training table has besides its features.
struct Others {
    chosen: Chosen,
    /// Its first part.
    first: Table,
    /// The target, the weights and the groups, as far as there are any.
    rest: Table,
}

impl Training {
    pub(crate) fn read_labelled(
        source: &Source,
        picks: &TrainingPicks,
        format: &Format,
        needs: Needs,
    ) -> Result<Self> {
        let Training { inputs, targets, features, left_out, undeclared, weights, groups } =
            Training::read(source, picks, format, needs)?;
        let targets = targets.with_context(|| {
            format!("{source} has no targets; name a file of them with --labels")
        })?;
        Ok(Self { inputs, targets, features, left_out, undeclared, weights, groups })
    }
}

impl Training<Option<Targets>> {
    pub(crate) fn read(
        source: &Source,
        picks: &TrainingPicks,
        format: &Format,
        needs: Needs,
    ) -> Result<Self> {
        let ends_in_target = needs != Needs::Feature || matches!(source, Source::Builtin(_));
        let (mut rows, others) = gather(source, picks, format, ends_in_target)?;
        let mut inputs = match &rows.own_targets {
            Some(Cells::Libsvm(file)) => Inputs::sparse(sparse::indices(file, source, format)?),
            _ => Inputs::array(rows.features.n_features()),
        };
        let targets = rows.take_targets(picks.labels.as_ref(), format)?;
        let kept = rows_that_take_part(&rows, targets.as_ref(), needs)?;
        let mut is_kept = vec![false; rows.is_empty.len()];
        kept.iter().for_each(|&row| is_kept[row] = true);
        let left_out = (0..is_kept.len()).filter(|&row| !is_kept[row]).collect();
        let features = some_rows(&rows.features, &kept)?;

        let (mut weights, mut groups, mut undeclared) = (None, None, Vec::new());
        if let Some(Others { chosen, first, rest }) = others {
            inputs = Inputs::Table(chosen.layout(&first, &features, rest.writing())?);
            undeclared = chosen.undeclared(&first, &features);
            let rest = rest.with_rows(|row| is_kept[row]);
            let rest = rest.with_context(|| format!("{source} has no row with a value"))?;
            let named = chosen.among_rest(chosen.weights).map(|column| rest.numbers(column));
            weights = named.transpose()?.or_else(|| rest.weights());
            let names = chosen.among_rest(chosen.group).map(|column| rest.labels(column));
            groups = names.transpose()?.map(|names| Classes::encode(&names).1);
            doubts::warn_of_columns(&features);
            doubts::warn_of_blank_row(&rest, &features, source);
        }
        let targets = targets.map(|targets| targets.select(&kept));
        Ok(Self { inputs, targets, features, left_out, undeclared, weights, groups })
    }
}

fn gather(
    source: &Source,
    picks: &TrainingPicks,
    format: &Format,
    ends_in_target: bool,
) -> Result<(Rows, Option<Others>)> {
    format.in_parts(
        source,
        |parts| parts.are_tables(),
        |first, later| {
            let Contents::Table(mut first) = first else {
                picks.require_none(source)?;
                return Ok((Rows::without_columns(first, source, None, format)?, None));
            };
            let chosen = picks.choose(&mut first, ends_in_target)?;
            let (features, rest) = first.gather(later, &chosen.features, &chosen.rest())?;
            let target = chosen.among_rest(chosen.target);
            let own_targets = target.map(|column| Cells::Column(rest.clone(), column));
            let rows =
                Rows { features, source: source.clone(), own_targets, is_empty: empty_rows(&rest) };
            Ok((rows, Some(Others { chosen, first, rest })))
        },
    )
}

fn rows_that_take_part(rows: &Rows, targets: Option<&Targets>, needs: Needs) -> Result<Vec<usize>> {
    let is_labelled = match targets.filter(|_| needs != Needs::Feature) {
        Some(targets) => {
            targets.require_clear(needs == Needs::Target { are_classes: true })?;
            let is_known = targets.are_known()?;
            if needs != Needs::FeatureOrLabel {
                return doubts::note_rows_without_target(
                    targets,
                    &is_known,
                    &rows.is_empty,
                    &rows.source,
                );
            }
            is_known
        }
        None => vec![false; rows.is_empty.len()],
    };
    let cells = rows.features.cells();
    let has_feature = |row: usize| {
        rows.features.schema().is_none() || cells.row(row).entries().any(|(_, it)| !it.is_nan())
    };
    let kept =
        Vec::from_iter((0..cells.n_rows()).filter(|&row| is_labelled[row] || has_feature(row)));
    let is_blank = |&row: &usize| !(rows.is_empty[row] || is_labelled[row] || has_feature(row));
    if let blank @ 1.. = (0..cells.n_rows()).filter(is_blank).count() {
        let (source, rows) = (&rows.source, output::counted(blank, "row"));
        output::note(format_args!("{source}: left {rows} without any feature out of the fit"));
    }
    Ok(kept)
}

impl<Y> Training<Y> {
    /// The rows with `targets`.
    pub(crate) fn sample<T: Target>(&self, targets: Vec<T>) -> Result<Sample<T>> {
        let mut sample = Sample::new(&self.features, targets)?;
        if let Some(weights) = self.weights.clone() {
            sample = sample.with_weights(weights).context("--weights, with rows counted from 0")?;
        }
        if let Some(groups) = self.groups.clone() {
            sample = sample.with_groups(groups)?;
        }
        Ok(sample)
    }

    /// Leaves out the columns without any value, so that no other file needs them either.
    pub(crate) fn leave_out_empty_columns(&mut self) -> Result<()> {
        let Inputs::Table(layout) = &self.inputs else { return Ok(()) };
        let (cells, columns) =
            (self.features.cells(), Vec::from_iter(layout.with_role(Role::Feature)));
        let (empty, filled): (Vec<_>, Vec<_>) =
            (0..columns.len()).partition(|&at| cells.iter().all(|row| row.get(at).is_nan()));
        if empty.is_empty() {
            return Ok(());
        }
        let names = listed(empty.iter().map(|&at| columns[at].name()));
        ensure!(!filled.is_empty(), "no row has a value in {names}, so there is nothing to learn");
        output::warning(format_args!("leaving out {names}, where no row has a value"));
        self.features = self.features.select_columns(&filled)?;
        let schema = self.features.schema().context("a table has a schema")?;
        self.inputs = Inputs::Table(layout.clone().within(schema)?);
        Ok(())
    }

    /// Refuses a column that only rows other than `trained_on` show to be categorical. Alone, those
    /// rows would have made it numeric, so the rows that certify would have shaped the model.
    pub(crate) fn require_kinds_from(&self, trained_on: &[usize]) -> Result<()> {
        let is_divided = trained_on.len() < self.features.n_rows();
        let Some(schema) = self.features.schema().filter(|_| is_divided) else { return Ok(()) };
        for (at, column) in schema.columns().iter().enumerate() {
            let Some(levels) = column.levels() else { continue };
            let cells = trained_on.iter().map(|&row| self.features.cells().row(row).get(at));
            let mut own =
                cells.filter(|cell| !cell.is_nan()).map(|cell| &levels[cell as usize]).peekable();
            let are_numbers =
                own.peek().is_some() && own.all(|level| level.parse().is_ok_and(f64::is_finite));
            ensure!(
                !are_numbers || !self.undeclared.iter().any(|name| name == column.name()),
                "{} has only numbers in the rows that are trained on, but words in those that \
                 certify; name it with --categorical or --drop",
                quoted(column.name())
            );
        }
        Ok(())
    }
}
