//! The rows of a frame that take part in a fit.

use learnable_core::prelude::*;
use learnable_core::{Row, Target};
use learnable_data::{Frame, Kind, Targets};
use learnable_model::{Inputs, Notice, Refusal};

use crate::columns::{Chosen, columns_of};
use crate::order::Order;
use crate::{Columns, Notify, doubts};

/// What a row must have to take part in a fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    /// A target. If the targets `are_classes` by the user's word, they may mix words and numbers.
    Target { are_classes: bool },
    /// A feature or a label.
    FeatureOrLabel,
    /// A feature.
    Feature,
}

/// Rows to train on, and how they were read.
#[derive(Clone)]
pub(crate) struct Training {
    pub(crate) source: String,
    /// Those of a table are known once its columns are [settled](Self::settle_columns).
    pub(crate) inputs: Inputs,
    pub(crate) features: Features,
    pub(crate) targets: Option<Targets>,
    /// The place of each in the frame, ascending.
    pub(crate) rows: Vec<usize>,
    /// What each column of a table holds, once that is settled.
    pub(crate) kinds: Vec<Kind>,
    /// Whether one of its categories has many levels.
    pub(crate) has_many_levels: bool,
    /// The categories of words that the user has called so, which can only mean to keep their levels.
    pub(crate) kept: Vec<String>,
    pub(crate) order: Option<Order>,
    /// A table, and what its columns are for.
    pub(crate) table: Option<(Frame, Chosen)>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) groups: Option<Vec<usize>>,
    /// The name of groups that came beside the frame's columns.
    pub(crate) given_group: Option<String>,
    /// If the frame is a sample of a larger table: each row's place in that, and how many it has.
    pub(crate) sampled: Option<(Vec<usize>, usize)>,
}

impl Training {
    pub(crate) fn of(
        frame: &Frame,
        columns: &Columns,
        needs: Needs,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let (mut frame, source) = (frame.clone(), frame.source());
        let (inputs, all, chosen) = match frame.unnamed() {
            Some(rows) => {
                columns.require_none(source)?;
                let (inputs, features) = Inputs::of_unnamed(rows, source)?;
                (inputs, features, None)
            }
            None => {
                let needs_target = needs != Needs::Feature && frame.targets().is_none();
                let chosen = columns.choose(frame.header(), needs_target)?;
                chosen
                    .categorical()
                    .into_iter()
                    .try_for_each(|column| frame.set_categorical(column))?;
                let mut times =
                    chosen.features.iter().filter(|at| chosen.kinds.get(at) == Some(&Kind::Time));
                times.try_for_each(|&column| frame.set_times(column))?;
                let features = frame.features(&chosen.features)?;
                (Inputs::array(features.n_features()), features, Some(chosen))
            }
        };
        let column = |role: fn(&Chosen) -> Option<usize>| {
            chosen.as_ref().and_then(role).map(|column| frame.targets_in(column)).transpose()
        };
        let targets = column(|it| it.target)?.or_else(|| frame.targets().cloned());
        let rows = rows_that_take_part(&frame, &all, targets.as_ref(), needs, notify)?;
        if rows.is_empty() {
            return Err(Error::data(format!("{source} has no row with a value")));
        }
        let features = some_rows(&all, &rows)?;

        let weights = match column(|it| it.weights)?.map(|all| all.select(&rows)) {
            Some(weights) => Some(weights.without_gaps(weights.numbers()?)?),
            None => frame.weights().map(|all| picked(all, &rows)),
        };
        let groups = column(|it| it.group)?.or_else(|| Some(frame.groups()?.1.clone()));
        let groups = match groups.map(|all| all.select(&rows)) {
            Some(groups) => Some(Classes::encode(&groups.without_gaps(groups.labels(&[])?)?).1),
            None => None,
        };
        Notice::of_blank_row(&frame, &features, rows.iter().copied()).into_iter().for_each(notify);
        Ok(Self {
            source: source.into(),
            kinds: Vec::new(),
            has_many_levels: false,
            kept: Vec::new(),
            order: None,
            given_group: frame.groups().map(|(name, _)| name.into()),
            sampled: None,
            table: chosen.map(|chosen| (frame, chosen)),
            targets: targets.map(|targets| targets.select(&rows)),
            inputs,
            features,
            rows,
            weights,
            groups,
        })
    }

    pub(crate) fn targets(&self) -> Result<&Targets> {
        self.targets
            .as_ref()
            .ok_or_else(|| Refusal::NoTargets { source: self.source.clone() }.into())
    }

    /// The rows with `targets`.
    pub(crate) fn sample<T: Target>(&self, targets: Vec<T>) -> Result<Sample<T>> {
        let mut sample = Sample::new(&self.features, targets)?;
        if let Some(weights) = self.weights.clone() {
            let refusal = |error: Error| Refusal::Weights { reason: error.to_string() };
            sample = sample.with_weights(weights).map_err(refusal)?;
        }
        if let Some(order) = &self.order {
            sample = sample.with_times(order.times.clone())?;
        }
        self.groups.clone().into_iter().try_fold(sample, Sample::with_groups)
    }

    pub(crate) fn unlabelled(&self) -> Result<Sample<()>> {
        self.sample(vec![(); self.rows.len()])
    }

    /// Leaves out all but the rows at these ascending `places`, before the columns are settled.
    pub(crate) fn keep(&mut self, places: &[usize]) -> Result<()> {
        (self.features, self.rows) =
            (some_rows(&self.features, places)?, picked(&self.rows, places));
        self.targets = self.targets.as_ref().map(|all| all.select(places));
        self.weights = self.weights.as_deref().map(|all| picked(all, places));
        self.groups = self.groups.as_deref().map(|all| picked(all, places));
        Ok(())
    }

    /// Takes the features for a precomputed kernel, of which the folds then cut both axes.
    pub(crate) fn make_kernel_matrix(&mut self) -> Result<()> {
        let rows = self.features.n_rows();
        // LIBSVM's own form has each row's number at the index 0.
        let is_numbered = |(row, number): (Row<'_>, u32)| row.get(0) == f64::from(number);
        if self.inputs == Inputs::sparse(0..rows + 1)
            && self.features.cells().iter().zip(1..).all(is_numbered)
        {
            self.features = self.features.select_columns(&Vec::from_iter(1..=rows))?;
            self.inputs = Inputs::sparse(1..rows + 1);
        }
        let (source, columns) = (&self.source, self.features.n_features());
        if rows != columns {
            return Err(Error::data(format!(
                "a precomputed kernel needs one column for each row, but {source} has {rows} rows \
                 and {columns} features"
            )));
        }
        self.features = Features::gram(self.features.to_dense()?)?;
        Ok(())
    }

    /// Refuses a column that only rows other than `trained_on` show to be categorical. Alone, those
    /// rows would have made it numeric, so the rows that certify would have shaped the model.
    pub(crate) fn require_kinds_from(&self, trained_on: &[usize]) -> Result<()> {
        let undeclared = match &self.table {
            Some((frame, chosen)) if trained_on.len() < self.rows.len() => {
                chosen.undeclared(frame.header(), &self.features)
            }
            _ => return Ok(()),
        };
        for (at, column) in columns_of(&self.features).iter().enumerate() {
            let Some(levels) = column.levels() else { continue };
            let cells = trained_on.iter().map(|&row| self.features.cells().row(row).get(at));
            let mut own =
                cells.filter(|cell| !cell.is_nan()).map(|cell| &levels[cell as usize]).peekable();
            let are_numbers =
                own.peek().is_some() && own.all(|level| level.parse().is_ok_and(f64::is_finite));
            if are_numbers && undeclared.iter().any(|name| name == column.name()) {
                return Err(Refusal::KindFromHeldOutRows { column: column.name().into() }.into());
            }
        }
        Ok(())
    }
}

fn rows_that_take_part(
    frame: &Frame,
    features: &Features,
    targets: Option<&Targets>,
    needs: Needs,
    notify: Notify<'_>,
) -> Result<Vec<usize>> {
    let is_labelled = match (targets, needs) {
        (_, Needs::Feature) => vec![false; frame.n_rows()],
        (None, _) => return Err(Refusal::NoTargets { source: frame.source().into() }.into()),
        (Some(targets), _) => {
            targets.require_clear(needs == Needs::Target { are_classes: true })?;
            let is_known = targets.are_known()?;
            if needs != Needs::FeatureOrLabel {
                return doubts::rows_with_target(frame, targets, |row| is_known[row], notify);
            }
            is_known
        }
    };
    let has_feature = |row: usize| {
        features.schema().is_none()
            || features.cells().row(row).entries().any(|(_, cell)| !cell.is_nan())
    };
    let (kept, others): (Vec<_>, Vec<_>) =
        (0..frame.n_rows()).partition(|&row| is_labelled[row] || has_feature(row));
    if let rows @ 1.. = others.into_iter().filter(|&row| !frame.is_empty_row(row)).count() {
        notify(Notice::RowsWithoutFeatures { source: frame.source().into(), rows });
    }
    Ok(kept)
}

/// Those of `all` at these `places`.
pub(crate) fn picked<T: Copy>(all: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| all[place]).collect()
}

/// A subset is slower to learn from, so all rows are not made one.
pub(crate) fn some_rows(features: &Features, rows: &[usize]) -> Result<Features> {
    if rows.len() < features.n_rows() { features.select(rows) } else { Ok(features.clone()) }
}
