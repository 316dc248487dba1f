//! Numbers that are no wider than the cells that they came from, since there may be one for each.

use std::ops::Range;

pub(crate) enum Values {
    F64(Vec<f64>),
    F32(Vec<f32>),
}

impl Values {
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
    pub(crate) fn get(&self, at: usize) -> f64 {
        match self {
            Self::F64(values) => values[at],
            Self::F32(values) => values[at].into(),
        }
    }

    /// Appends the values at `places` to `found`.
    #[inline]
    pub(crate) fn gather(&self, places: impl Iterator<Item = usize>, found: &mut Vec<f64>) {
        match self {
            Self::F64(values) => found.extend(places.map(|at| values[at])),
            Self::F32(values) => found.extend(places.map(|at| f64::from(values[at]))),
        }
    }

    /// How many of the ascending values with these `codes` are at most `limit`.
    #[inline]
    pub(crate) fn count_up_to(&self, codes: Range<usize>, limit: f64) -> usize {
        match self {
            Self::F64(values) => values[codes].partition_point(|&value| value <= limit),
            Self::F32(values) => values[codes].partition_point(|&value| f64::from(value) <= limit),
        }
    }
}
