//! One level for all those that only a single training row has, and for all new ones.
//!
//! Such a level is a name, a number or a review. To learn it by heart helps with no new row, and
//! would put it into the model's file. Together they show what a row with a new level is like.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Field, Table};
use learnable_core::{Column, LevelIndex, Schema};

const POOL: &str = "(other)";

/// With fewer single levels, a table may just be small.
const LEAST_SINGLES: usize = 20;

/// The column of the levels that several rows have and their pool, if many have only one of the
/// `rows` that each level of `column` has.
pub(crate) fn with_pool(column: &Column, rows: &[f64]) -> Option<Column> {
    let singles = rows.iter().filter(|&&rows| rows == 1.0).count();
    let levels = column.levels().filter(|_| singles >= LEAST_SINGLES)?.iter().zip(rows);
    let shared = levels.filter(|&(level, &rows)| rows > 1.0 && level != POOL).map(|it| &**it.0);
    Some(Column::categorical(column.name(), shared.chain([POOL])))
}

/// `features`, in which the columns called as the `pooled` ones have just their levels.
pub(crate) fn pool<'a>(
    features: &Features,
    pooled: impl Iterator<Item = &'a Column>,
) -> Result<Features> {
    let mut pooled = pooled.peekable();
    let Some(schema) = features.schema().filter(|_| pooled.peek().is_some()) else {
        return Ok(features.clone());
    };
    let (mut cells, mut columns) = (features.cells().to_dense(), schema.columns().to_vec());
    for column in pooled {
        // A column that is absent or of another kind is for the model to refuse.
        let Some(at) = schema.position(column.name()) else { continue };
        let Some((own, known)) = columns[at].levels().zip(column.levels()) else { continue };
        let index = LevelIndex::new(known);
        let code = |level: &String| index.find(level).or_else(|| index.find(POOL));
        let codes = Vec::from_iter(own.iter().map(|it| code(it).map_or(f64::NAN, |at| at as f64)));
        cells.column_mut(at).mapv_inplace(|it| if it.is_nan() { it } else { codes[it as usize] });
        columns[at] = column.clone();
    }
    Features::table(cells, Schema::new(columns)?)
}

/// [`pool`], in a program.
pub(crate) fn lower_pools<'a>(
    builder: &mut Builder,
    rows: &mut Table,
    pooled: impl Iterator<Item = &'a Column>,
) {
    for column in pooled {
        let at = rows.names.iter().flatten().position(|name| name == column.name());
        if let (Some(Field::Category(own)), Some(known)) =
            (at.map(|at| &mut rows.fields[at]), column.levels())
        {
            let pool = LevelIndex::new(known).find(POOL).map(|at| &*known[at]);
            *own = builder.pooled(own, known, pool);
        }
    }
}
