//! Data to learn from.
//!
//! | Item | Is | Feature |
//! |---|---|---|
//! | [`Frame`] | Named, typed columns with gaps, from a file, from memory or from one record | |
//! | [`BagOfWords`] | Documents as sparse rows of word counts | |
//! | `read` | Readers for your own CSV, TSV, ARFF, LIBSVM and IDX files | `read` |
//! | | The same for `.npy`. It needs a C compiler | `npy` |
//! | | The same for Parquet and Arrow IPC. It needs a C compiler | `arrow` |
//! | | The same for workbooks | `excel` |
//! | `write` | Results for each row, and with `arrow` a writer of Parquet | `read` |
//! | `bundled`, `DataFolder` | Five small classic sets, compiled in, and the large ones, such as MNIST | `sets` |
//! | | Fetches the large sets | `download` |
//! | `generate` | Seeded synthetic sets | `generate` |
//!
//! All features but `download` are on by default.
//!
//! ```
//! let iris = learnable_data::bundled::iris();
//! assert_eq!(iris.sample().n_rows(), 150);
//! assert_eq!(iris.classes().names(), ["setosa", "versicolor", "virginica"]);
//! ```

#[cfg(feature = "sets")]
pub mod bundled;
mod cells;
#[cfg(feature = "read")]
mod dataset;
mod error;
#[cfg(feature = "sets")]
mod folder;
mod frame;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "read")]
pub mod read;
mod text;
#[cfg(feature = "read")]
pub mod write;

pub use cells::guarded;
pub use cells::time::spell_time;
#[cfg(feature = "read")]
pub use dataset::{Dataset, TrainTest};
pub use error::{Error, Result};
#[cfg(feature = "sets")]
pub use folder::{DataFolder, LargeSet, Message, Newsgroups};
pub use frame::{Cell, Frame, Header, Indexed, Kept, Kind, Series, Targets, Unnamed, View};
#[doc(hidden)]
pub use frame::{NumberColumn, RecordReader};
#[cfg(feature = "read")]
use learnable_core::quoted;
pub use learnable_core::{self, prelude};
pub use text::{BagOfWords, Vocabulary};
