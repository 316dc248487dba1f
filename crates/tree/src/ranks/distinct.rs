//! A column's distinct values. Of measured numbers there may be one for each row.

use std::ops::Range;

/// Ascending, and no wider than the cells that they came from.
pub(crate) enum Distinct {
    F64(Vec<f64>),
    F32(Vec<f32>),
}

impl Distinct {
    /// If `are_f32`, every value must be one.
    pub(super) fn new(mut values: Vec<f64>, are_f32: bool) -> Self {
        if are_f32 {
            return Self::F32(values.iter().map(|&value| value as f32).collect());
        }
        values.shrink_to_fit();
        Self::F64(values)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::F64(values) => values.len(),
            Self::F32(values) => values.len(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, code: usize) -> f64 {
        match self {
            Self::F64(values) => values[code],
            Self::F32(values) => values[code].into(),
        }
    }

    /// How many of the values with these `codes` are at most `limit`.
    #[inline]
    pub(crate) fn count_up_to(&self, codes: Range<usize>, limit: f64) -> usize {
        match self {
            Self::F64(values) => values[codes].partition_point(|&value| value <= limit),
            Self::F32(values) => values[codes].partition_point(|&value| f64::from(value) <= limit),
        }
    }
}
