//! What no real file exceeds, so that a damaged or hostile one is refused early.

/// Bytes in one row of text.
pub(super) const LONGEST_LINE: usize = 32 << 20;

/// Columns in a table.
pub(super) const MOST_COLUMNS: usize = 1 << 20;

/// Cells that the sparse rows of one part of an ARFF file may stand for.
pub(super) const MOST_IMPLIED_CELLS: usize = 1 << 26;

/// Models keep a weight for each feature, so a stray huge LIBSVM index must not size them.
pub(super) const LARGEST_INDEX: usize = 1 << 26;

/// Bytes in a `.npy` header, and characters in one of its strings.
#[cfg(feature = "npy")]
pub(super) const LONGEST_NPY_TEXT: usize = 1 << 16;

/// Opening brackets in a `.npy` header, which has two.
#[cfg(feature = "npy")]
pub(super) const MOST_NPY_BRACKETS: usize = 8;

/// How many times its size a gzipped file may unpack to. The format allows 1,032, and images or
/// sparse tables reach 100.
pub(super) const MOST_EXPANSION: u64 = 400;

/// The unpacked bytes up to which any expansion is allowed.
pub(super) const FREE_EXPANSION: u64 = 16 << 20;
