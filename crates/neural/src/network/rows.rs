//! Any number of rows, in any storage, through a network a batch at a time.

use learnable_core::prelude::*;
use learnable_core::{Row, Rows};
use learnable_linalg::InTasks;
use learnable_linalg::vector::vectorized;
use rayon::prelude::*;

use super::{Network, Pass};
use crate::float::{Float, sized};

/// The values that a batch may keep in its layers, so that they stay in the cache.
const CACHED_VALUES: usize = 1 << 17;

/// Sets `batch` to the `chosen` rows, dense and times `scale`.
pub(crate) fn gather<T: Float>(
    rows: Rows<'_>,
    chosen: impl ExactSizeIterator<Item = usize>,
    scale: f64,
    batch: &mut Vec<T>,
) {
    let slots = sized(batch, chosen.len() * rows.n_features()).chunks_exact_mut(rows.n_features());
    let scaled = |value: f64| T::nearest(scale * value);
    for (row, slot) in chosen.zip(slots) {
        vectorized(
            #[inline(always)]
            |_| match rows.row(row) {
                Row::F64(values) => {
                    slot.iter_mut().zip(values).for_each(|(x, &value)| *x = scaled(value))
                }
                Row::F32(values) => {
                    slot.iter_mut().zip(values).for_each(|(x, &value)| *x = scaled(value.into()))
                }
                Row::Sparse { columns, values } => {
                    slot.fill(T::zero());
                    columns
                        .iter()
                        .zip(values)
                        .for_each(|(&column, &value)| slot[column] = scaled(value));
                }
            },
        );
    }
}

impl Network {
    /// The outputs of `layer`, for `features` times `scale`, with 0 in the `ignored` columns.
    pub(crate) fn activity_of_rows(
        &self,
        layer: usize,
        features: &Features,
        scale: f64,
        ignored: &[usize],
    ) -> Result<Array2<f64>> {
        let width = self.architecture.layer(layer)?.sizes.output.n_values();
        self.read_batches(features, scale, width, |pass, inputs, out| {
            for row in inputs.chunks_mut(self.input().n_values()) {
                ignored.iter().for_each(|&column| row[column] = 0.0);
            }
            out.copy_from_slice(pass.forward(&self.architecture, &self.parameters, inputs, layer));
        })
    }

    /// A matrix `width` wide, whose rows `read` fills from each batch's inputs, in parallel.
    pub(super) fn read_batches(
        &self,
        features: &Features,
        scale: f64,
        width: usize,
        read: impl Fn(&mut Pass<f64>, &mut [f64], &mut [f64]) + Sync,
    ) -> Result<Array2<f64>> {
        features.require_width(self.input().n_values())?;
        let (rows, size) =
            (features.rows()?, (CACHED_VALUES / self.architecture.values_per_row()).clamp(8, 256));
        let mut found = Array2::zeros((rows.n_rows(), width));
        let batches = found.as_slice_mut().expect("a new array").par_chunks_mut(size * width);
        batches.enumerate().in_tasks_of(1).for_each_init(
            || (Pass::default(), Vec::new()),
            |(pass, inputs), (number, out)| {
                let n_rows = out.len() / width;
                gather(rows, number * size..number * size + n_rows, scale, inputs);
                read(pass, inputs, out);
            },
        );
        match found.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::numerical(format!(
                "row {} overflows the network; scale its features",
                at / width
            ))),
            None => Ok(found),
        }
    }
}
