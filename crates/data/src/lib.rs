//! Data to learn from.
//!
//! - [`bundled`]: five small classic sets, compiled in.
//! - [`generate`]: seeded synthetic sets.
//! - [`DataFolder`]: the large classic sets, such as MNIST, which the feature `download` fetches.
//! - [`read`]: your own CSV, TSV, ARFF, LIBSVM, IDX and `.npy` files.
//! - [`BagOfWords`]: documents as sparse rows of word counts.
//!
//! ```
//! let iris = learnable_data::bundled::iris();
//! assert_eq!(iris.sample().n_rows(), 150);
//! assert_eq!(iris.classes().names(), ["setosa", "versicolor", "virginica"]);
//! ```

pub mod bundled;
mod dataset;
mod error;
mod folder;
pub mod generate;
pub mod read;
mod text;

pub use dataset::{Dataset, TrainTest};
pub use error::{Error, Result};
pub use folder::{DataFolder, LargeSet, Message, Newsgroups};
use learnable_core::quoted;
pub use learnable_core::{self, prelude};
pub use text::{BagOfWords, Vocabulary};
