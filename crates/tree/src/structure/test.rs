//! The question that a node asks of a row.

/// Sends a row to a node's left child or to its right.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Test {
    /// Left if the cell is at most `threshold`.
    #[non_exhaustive]
    Threshold {
        /// A numeric column.
        column: u32,
        /// `f64::MAX` where the test only tells missing cells from others.
        threshold: f64,
        /// Whether a missing cell goes left.
        missing_left: bool,
    },
    /// Left if the cell is one of `levels`.
    #[non_exhaustive]
    Levels {
        /// A categorical column.
        column: u32,
        /// Indices into the column's levels, ascending.
        levels: Box<[u32]>,
        /// Whether a missing cell goes left.
        missing_left: bool,
    },
    /// Left if the row's dot product with `weights` is at most `threshold`.
    #[non_exhaustive]
    Hyperplane {
        /// One for each column.
        weights: Box<[f64]>,
        /// The dot product on the plane.
        threshold: f64,
    },
}

impl Test {
    /// The column that is tested, unless this is a hyperplane.
    pub fn column(&self) -> Option<usize> {
        match *self {
            Self::Threshold { column, .. } | Self::Levels { column, .. } => Some(column as usize),
            Self::Hyperplane { .. } => None,
        }
    }

    /// Whether the row whose cells `cell` gives, by column, goes left.
    #[inline]
    pub fn sends_left(&self, cell: impl Fn(usize) -> f64) -> bool {
        match *self {
            Self::Threshold { column, threshold, missing_left } => {
                let value = cell(column as usize);
                (value <= threshold) | (value.is_nan() & missing_left)
            }
            Self::Levels { column, ref levels, missing_left } => match cell(column as usize) {
                missing if missing.is_nan() => missing_left,
                level => levels.binary_search(&(level as u32)).is_ok(),
            },
            Self::Hyperplane { ref weights, threshold } => {
                weights.iter().enumerate().map(|(j, w)| w * cell(j)).sum::<f64>() <= threshold
            }
        }
    }
}
