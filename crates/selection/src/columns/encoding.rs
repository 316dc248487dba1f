//! What a [`ColumnEncoder`](super::ColumnEncoder) fits.

use std::collections::HashSet;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Field, Table, misfit, no_running_form};
use learnable_core::{Column, Schema, find_columns};
use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use super::levels::{CommonLevels, LevelEffects};
use super::{cells_of, columns_of};
use crate::one_hot::other_kind;
use crate::text::{Documents, Reduction};

/// A fitted [`ColumnEncoder`](super::ColumnEncoder). It finds columns and levels by name. One that
/// was fitted to rows that are no table passes rows on as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct ColumnEncoding {
    /// Those that it reads, by name.
    pub(super) columns: Vec<(String, Code)>,
    pub(super) left_out: Vec<String>,
}

#[derive(Deserialize)]
struct Stored {
    columns: Vec<(String, Code)>,
    left_out: Vec<String>,
}

/// What becomes of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Code {
    Kept,
    Calendar(Calendar),
    Pooled(CommonLevels),
    Effects(LevelEffects),
    /// With the texts that recur, if those are a category too.
    Text(Reduction, Option<CommonLevels>),
}

impl TryFrom<Stored> for ColumnEncoding {
    type Error = Error;

    fn try_from(Stored { columns, left_out }: Stored) -> Result<Self> {
        let is_sound = |(_, code): &(String, Code)| match code {
            Code::Effects(effects) => effects.is_sound(),
            Code::Text(reduction, _) => reduction.is_sound(),
            _ => true,
        };
        match columns.iter().all(is_sound) {
            true => Ok(Self { columns, left_out }),
            false => Err(Error::damaged("a column's encoding does not match its levels or words")),
        }
    }
}

impl Code {
    /// The columns that it makes of `input`.
    fn columns(&self, input: &Column) -> Vec<Column> {
        let name = input.name();
        let numbered = |noun: &str, count: usize| {
            let numbered = |at: usize| Column::numeric(format!("{name} ({noun} {})", at + 1));
            match count {
                1 => vec![Column::numeric(format!("{name} ({noun})"))],
                _ => (0..count).map(numbered).collect(),
            }
        };
        match self {
            Self::Kept => vec![input.clone()],
            Self::Calendar(Calendar { parts, .. }) => {
                parts.iter().map(|part| part.column(format!("{name} ({})", part.name()))).collect()
            }
            Self::Pooled(common) => vec![common.column(name.into())],
            Self::Effects(effects) => numbered("effect", effects.n_outputs()),
            Self::Text(reduction, common) => {
                let whole = common.iter().map(|it| it.column(format!("{name} (whole)")));
                reduction
                    .outputs()
                    .into_iter()
                    .flat_map(|(noun, count)| numbered(noun, count))
                    .chain(whole)
                    .collect()
            }
        }
    }

    /// Their cells, for the column `at` of `features`, unless it is kept as it is.
    fn cells(&self, features: &Features, at: usize) -> Result<Option<Array2<f64>>> {
        let (input, cells) = (&columns_of(features)?[at], || cells_of(features, at));
        Ok(Some(match (self, input.levels()) {
            (Self::Kept, _) => return Ok(None),
            (Self::Calendar(calendar), None) => {
                let (seconds, shape) = (cells(), (features.n_rows(), calendar.parts.len()));
                Array2::from_shape_fn(shape, |(row, part)| calendar.of(seconds[row], part))
            }
            (Self::Pooled(common), Some(levels)) => common.of(levels, &cells()),
            (Self::Effects(effects), Some(levels)) => effects.of(levels, &cells()),
            (Self::Text(reduction, common), Some(levels)) => {
                let mut outputs = reduction.of(&Documents::of(features, at)?);
                if let Some(whole) = common.as_ref().map(|common| common.of(levels, &cells())) {
                    outputs.push_column(whole.column(0)).map_err(Error::other)?;
                }
                outputs
            }
            _ => return Err(other_kind(input)),
        }))
    }
}

impl ColumnEncoding {
    /// The names of the columns that input `column` becomes, unless it is kept as it is.
    pub fn outputs(&self, column: usize) -> Option<Vec<String>> {
        let (name, code) = self.columns.get(column).filter(|(_, code)| *code != Code::Kept)?;
        Some(code.columns(&Column::numeric(name)).iter().map(|it| it.name().into()).collect())
    }

    /// The columns of training whose many levels showed no effect. New rows need not have them, and
    /// the other methods do not count them among the inputs.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    /// What is done to input `column` in a phrase, unless it is kept as it is.
    pub fn treatment(&self, column: usize) -> Option<String> {
        Some(match &self.columns.get(column)?.1 {
            Code::Kept => return None,
            Code::Calendar(Calendar { parts, .. }) if parts.is_empty() => {
                "passed over, since the target follows neither a trend nor a cycle".into()
            }
            Code::Calendar(Calendar { parts, .. }) => {
                Vec::from_iter(parts.iter().map(|it| it.name())).join(", ")
            }
            Code::Pooled(common) => {
                format!("all but its {} commonest levels are one", common.count())
            }
            Code::Effects(_) => "each level's effect on the target".into(),
            Code::Text(reduction, None) => reduction.treatment(),
            Code::Text(reduction, Some(common)) => {
                format!("{}; {} whole texts as levels", reduction.treatment(), common.count())
            }
        })
    }

    /// The columns that it makes of these `inputs`.
    fn schema(&self, inputs: &[&Column]) -> Result<Schema> {
        let mut taken = HashSet::from_iter(inputs.iter().map(|it| it.name().to_owned()));
        let columns = self.columns.iter().zip(inputs).flat_map(|((_, code), input)| {
            code.columns(input).into_iter().map(move |column| (input.name(), column))
        });
        let columns =
            columns.map(|(input, it)| if it.name() == input { it } else { new(it, &mut taken) });
        Schema::new(columns.collect())
    }

    /// The output for `features`. The cells of the inputs that are `given` are not worked out.
    pub(super) fn encode(
        &self,
        features: &Features,
        given: impl IntoIterator<Item = Option<Array2<f64>>>,
    ) -> Result<Features> {
        let (names, all) = (self.columns.iter().map(|(name, _)| &**name), columns_of(features)?);
        if self.columns.iter().all(|(_, code)| *code == Code::Kept) {
            return Ok(features.by_names(names)?.into_owned());
        }
        let places =
            find_columns(&Vec::from_iter(names), &Vec::from_iter(all.iter().map(Column::name)))?;
        let (inputs, mut blocks) = (Vec::from_iter(places.iter().map(|&at| &all[at])), Vec::new());
        for ((&at, (_, code)), given) in places.iter().zip(&self.columns).zip(given) {
            blocks.push(given.map_or_else(|| code.cells(features, at), |it| Ok(Some(it)))?);
        }
        let schema = self.schema(&inputs)?;
        let shape = (features.n_rows(), schema.columns().len());
        let mut cells = Vec::with_capacity(shape.0 * shape.1);
        for (index, row) in features.cells().iter().enumerate() {
            for (&at, block) in places.iter().zip(&blocks) {
                match block {
                    Some(block) => cells.extend(block.row(index)),
                    None => cells.push(row.get(at)),
                }
            }
        }
        Features::table(Array2::<f64>::from_shape_vec(shape, cells).map_err(Error::other)?, schema)
    }
}

/// `column` under a name that is not `taken`, as `day (month)` may be.
fn new(column: Column, taken: &mut HashSet<String>) -> Column {
    let mut name = column.name().to_owned();
    while !taken.insert(name.clone()) {
        name.push('\'');
    }
    column.levels().map_or(Column::numeric(&name), |levels| Column::categorical(&name, levels))
}

impl Transform for ColumnEncoding {
    fn transform(&self, features: &Features) -> Result<Features> {
        if self.columns.is_empty() {
            return Ok(features.clone());
        }
        self.encode(features, std::iter::repeat(None))
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        if self.columns.is_empty() {
            return Ok(rows.clone());
        }
        let names = Vec::from_iter(self.columns.iter().map(|(name, _)| name));
        let Table { names: Some(names), fields: inputs } =
            rows.arranged(Some(&names), names.len())?
        else {
            return Err(misfit());
        };
        let mut fields = Vec::new();
        for ((_, code), input) in self.columns.iter().zip(inputs) {
            match (code, input) {
                (Code::Kept, input) => fields.push(input),
                (Code::Calendar(it), Field::Number(seconds)) => {
                    fields.extend(it.lower(builder, seconds))
                }
                (Code::Pooled(it), Field::Category(input)) => {
                    fields.push(Field::Category(it.lower(builder, &input)));
                }
                (Code::Effects(it), Field::Category(input)) => {
                    fields.extend(Table::of(it.lower(builder, &input)).fields);
                }
                (Code::Text(..), _) => return Err(no_running_form("a text column")),
                _ => return Err(misfit()),
            }
        }
        let inputs = Vec::from_iter(names.iter().map(Column::numeric));
        let schema = self.schema(&Vec::from_iter(&inputs))?;
        Ok(Table {
            names: Some(schema.columns().iter().map(|it| it.name().into()).collect()),
            fields,
        })
    }
}
