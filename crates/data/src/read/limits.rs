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

/// Cells for each byte of a typed file. A column that never changes reaches a thousand.
#[cfg(feature = "arrow")]
pub(super) const MOST_CELLS_A_BYTE: u64 = 4096;

/// The cells of a typed file up to which it may be of any size.
#[cfg(feature = "arrow")]
pub(super) const FREE_CELLS: u64 = 1 << 26;

/// Folders within a folder of Parquet files. It also ends a circle of links.
#[cfg(feature = "arrow")]
pub(super) const DEEPEST_FOLDER: usize = 16;

/// How many times its size a workbook may unpack to. Real ones reach 30.
#[cfg(feature = "excel")]
pub(super) const MOST_WORKBOOK_EXPANSION: u64 = 200;

/// The bytes that any workbook may unpack to.
#[cfg(feature = "excel")]
pub(super) const LARGEST_WORKBOOK: u64 = 2 << 30;

/// Cells of a sheet, from `A1` to its last filled row and column.
#[cfg(feature = "excel")]
pub(super) const MOST_SHEET_CELLS: u64 = 1 << 26;

/// How many of those there may be for each that is filled.
#[cfg(feature = "excel")]
pub(super) const MOST_CELLS_A_FILLED_ONE: u64 = 100;

/// The cells of a sheet up to which any share may be empty.
#[cfg(feature = "excel")]
pub(super) const FREE_SHEET_CELLS: u64 = 1 << 18;
