//! The one error type of the library.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// A result whose error defaults to [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the setting, row or column at fault and the way out.
///
/// Rows and columns are counted from 0, as in the arrays they came from.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting lies outside its domain.
    #[error("setting `{name}` is {value}, but must be {expected}")]
    #[non_exhaustive]
    Setting {
        /// The setting's name.
        name: String,
        /// The value that it was given.
        value: String,
        /// The values that it takes.
        expected: String,
    },

    /// The data is malformed, or does not suit the method.
    #[error("{0}")]
    Data(String),

    /// Rows have another number of features than the model was fitted on.
    #[error("the model was fitted on {expected} features, but these rows have {found}")]
    #[non_exhaustive]
    Width {
        /// The number of features in training.
        expected: usize,
        /// The number of features now.
        found: usize,
    },

    /// The input is valid, but this method has no use for it, as with weights it cannot honour.
    #[error("{0}")]
    Unsupported(String),

    /// Floating-point arithmetic cannot give a meaningful answer for this input.
    #[error("{0}")]
    Numerical(String),

    /// The work needs more memory than [`Context`](crate::Context) allows.
    #[error(
        "{what} needs {} MB, over the memory budget of {} MB; raise the budget, or {alternative}",
        needed.div_ceil(1 << 20),
        budget >> 20
    )]
    #[non_exhaustive]
    Memory {
        /// What would have been allocated.
        what: String,
        /// Its size in bytes.
        needed: usize,
        /// The budget in bytes.
        budget: usize,
        /// A cheaper way.
        alternative: String,
    },

    /// The [observer](crate::Context::observer) asked the work to stop.
    #[error("stopped at the observer's request")]
    Stopped,

    /// Reading or writing failed. [`Error::file`] makes one that names the path.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// A failure from outside the library, such as in a user's own learner.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// The message, since that is what `unwrap` and a `main` that fails show to the user.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Error {
    /// An [`Error::Setting`]. `expected` completes the words "but must be".
    pub fn setting(name: &str, value: impl Display, expected: impl Display) -> Self {
        Self::Setting {
            name: name.into(),
            value: value.to_string(),
            expected: expected.to_string(),
        }
    }

    /// An [`Error::Data`].
    pub fn data(message: impl Into<String>) -> Self {
        Self::Data(message.into())
    }

    /// An [`Error::Data`] for a model that fails its checks on loading. `how` completes the words
    /// "the stored model is damaged:".
    pub fn damaged(how: impl Display) -> Self {
        Self::Data(format!("the stored model is damaged: {how}"))
    }

    /// An [`Error::Unsupported`].
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::Unsupported(message.into())
    }

    /// An [`Error::Numerical`].
    pub fn numerical(message: impl Into<String>) -> Self {
        Self::Numerical(message.into())
    }

    /// An [`Error::Io`] of the same [kind](io::ErrorKind) as `cause`, whose message names `path`.
    pub fn file(path: impl AsRef<Path>, cause: io::Error) -> Self {
        Self::Io(io::Error::new(cause.kind(), format!("{}: {cause}", path.as_ref().display())))
    }

    /// An [`Error::Other`].
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}
