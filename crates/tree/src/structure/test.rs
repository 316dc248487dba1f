//! The question that a node asks of a row.

use super::steps::is_below;
use crate::columns::is_named;

/// A node's test, which sends a row to its left child or to its right.
///
/// A numeric column is tested against a [threshold](Test::threshold), and a categorical one for some
/// [levels](Test::levels). A hyperplane has [weights](Test::weights) and a threshold.
///
/// ```
/// # use learnable_core::prelude::*;
/// let sample = Sample::new(array![[7.0, 1.0], [7.0, 2.0]], vec![0, 1])?;
/// let tree = learnable_tree::Tree::new().fit(&sample)?;
/// let test = tree.structure().root().test().expect("the root is split");
/// assert_eq!((test.column(), test.threshold()), (Some(1), Some(1.5)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test<'a>(pub(super) &'a Split);

impl<'a> Test<'a> {
    /// The column that is tested, unless this is a hyperplane.
    pub fn column(self) -> Option<usize> {
        self.0.column()
    }

    /// The largest cell, or dot product with the weights, that goes left. It is `f64::MAX` where the
    /// test only tells missing cells from others, and `None` for a categorical column.
    ///
    /// A cell that exceeds it only by the rounding error of decimal fractions goes left too.
    pub fn threshold(self) -> Option<f64> {
        match *self.0 {
            Split::Threshold { threshold, .. } | Split::Hyperplane { threshold, .. } => {
                Some(threshold)
            }
            Split::Levels { .. } => None,
        }
    }

    /// For a categorical column, the levels that go left: their numbers in the tree's
    /// [schema](crate::Structure::schema), ascending. All others go right, new ones too.
    pub fn levels(self) -> Option<impl ExactSizeIterator<Item = usize> + Clone + 'a> {
        let Split::Levels { levels, .. } = self.0 else { return None };
        let named = &levels[..levels.partition_point(|&level| is_named(level))];
        Some(named.iter().map(|&level| level as usize))
    }

    /// For a hyperplane, the weight of each column.
    pub fn weights(self) -> Option<impl ExactSizeIterator<Item = f64> + Clone + 'a> {
        let Split::Hyperplane { weights, .. } = self.0 else { return None };
        Some(weights.iter().copied())
    }

    /// Whether a missing cell goes left, unless this is a hyperplane, which takes none.
    pub fn missing_left(self) -> Option<bool> {
        match *self.0 {
            Split::Threshold { missing_left, .. } | Split::Levels { missing_left, .. } => {
                Some(missing_left)
            }
            Split::Hyperplane { .. } => None,
        }
    }

    /// Whether a row goes left, with `cell` as for [`Node::child`](crate::Node::child).
    #[inline]
    pub fn sends_left(self, cell: impl Fn(usize) -> f64) -> bool {
        self.0.sends_left(cell)
    }
}

/// How a [`Test`] is kept.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Split {
    /// Left if the cell is at most `threshold` plus `slack`.
    Threshold {
        /// A numeric column.
        column: u32,
        /// `f64::MAX` where the test only tells missing cells from others.
        threshold: f64,
        /// Room for rounding error, so that a cell on the threshold goes left in any unit.
        slack: f64,
        /// Whether a missing cell goes left.
        missing_left: bool,
    },
    /// Left if the cell is one of `levels`.
    Levels {
        /// A categorical column.
        column: u32,
        /// The numbers of some of the column's levels, ascending.
        levels: Box<[u32]>,
        /// Whether a missing cell goes left.
        missing_left: bool,
    },
    /// Left if the row's dot product with `weights` is at most `threshold`.
    Hyperplane {
        /// One for each column.
        weights: Box<[f64]>,
        /// The dot product on the plane.
        threshold: f64,
    },
}

impl Split {
    /// The column that is tested, unless this is a hyperplane.
    pub(crate) fn column(&self) -> Option<usize> {
        match *self {
            Self::Threshold { column, .. } | Self::Levels { column, .. } => Some(column as usize),
            Self::Hyperplane { .. } => None,
        }
    }

    /// Whether the row whose cells `cell` gives, by column, goes left.
    #[inline]
    pub(crate) fn sends_left(&self, cell: impl Fn(usize) -> f64) -> bool {
        match *self {
            Self::Threshold { column, threshold, slack, missing_left } => {
                let value = cell(column as usize);
                (value <= threshold + slack) | (value.is_nan() & missing_left)
            }
            Self::Levels { column, ref levels, missing_left } => match cell(column as usize) {
                missing if missing.is_nan() => missing_left,
                level => levels.binary_search(&(level as u32)).is_ok(),
            },
            Self::Hyperplane { ref weights, threshold } => is_below(weights, threshold, cell),
        }
    }
}
