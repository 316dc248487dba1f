//! A trained map.

use learnable_core::ndarray::ArrayView2;
use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Learned, Rows, Summary};
use learnable_linalg::InTasks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use crate::network::gather;
use crate::stored::checked_on_loading;

const ROWS_PER_TASK: usize = 32;

/// A fitted [`Som`](crate::Som). It transforms a row into its winner's place along each axis, from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Map")]
pub struct SomModel(Map);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Map {
    lattice: Lattice,
    quantization_error: f64,
    #[serde(default)]
    columns: ColumnNames,
}

checked_on_loading!(SomModel, Map, |it| it.lattice.is_whole());

impl SomModel {
    pub(super) fn new(lattice: Lattice, features: &Features) -> Result<Self> {
        let distances =
            each_row(features.rows()?, |input| lattice.distance(lattice.winner(input), input));
        let quantization_error = distances.iter().sum::<f64>() / distances.len() as f64;
        if !(quantization_error.is_finite() && lattice.is_whole()) {
            return Err(Error::numerical(
                "distances between the rows overflow; scale the features",
            ));
        }
        Ok(Self(Map { lattice, quantization_error, columns: ColumnNames::of(features) }))
    }

    /// The units along each axis.
    pub fn sides(&self) -> &[usize] {
        &self.0.lattice.sides
    }

    /// A row for each unit. The units of a grid come line by line.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.0.lattice.weights.view()
    }

    /// The mean distance from a training row to its winner's weights.
    pub fn quantization_error(&self) -> f64 {
        self.0.quantization_error
    }

    /// The unit that wins each row. Ties go to the first.
    ///
    /// # Errors
    /// If the rows have another width than in training.
    pub fn winners(&self, features: &Features) -> Result<Vec<usize>> {
        let features = self.0.columns.arrange(features, self.weights().ncols())?;
        Ok(each_row(features.rows()?, |input| self.0.lattice.winner(input)))
    }
}

impl Transform for SomModel {
    fn transform(&self, features: &Features) -> Result<Features> {
        let (winners, sides) = (self.winners(features)?, self.sides());
        let along = |(row, axis): (usize, usize)| Lattice::place(sides, winners[row])[axis] as f64;
        Features::new(Array2::from_shape_fn((winners.len(), sides.len()), along))
    }
}

fn each_row<T: Send>(rows: Rows<'_>, read: impl Fn(&[f64]) -> T + Sync) -> Vec<T> {
    let dense = |input: &mut Vec<f64>, row: usize| {
        gather(rows, row..row + 1, 1.0, input);
        read(input)
    };
    (0..rows.n_rows())
        .into_par_iter()
        .in_tasks_of(ROWS_PER_TASK)
        .map_init(Vec::new, dense)
        .collect()
}

impl Fitted for SomModel {
    fn summary(&self) -> Summary {
        Summary::direct()
            .count("units", self.weights().nrows())
            .real("quantization_error", self.quantization_error())
    }

    fn learned(&self) -> Option<Learned> {
        Some(Learned::Centers(self.weights().to_owned()))
    }
}
