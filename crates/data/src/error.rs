//! Why data could not be had.

use std::fmt::Display;

/// A result whose error defaults to [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be had. Lines and columns are counted from 1, as editors count them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A large set is not in the data folder.
    #[cfg(feature = "sets")]
    #[error(
        "{set} is not in the data folder (there is no {}); fetch it with `{}`",
        path.display(),
        command
    )]
    #[non_exhaustive]
    Missing {
        /// The set that was asked for.
        set: crate::LargeSet,
        /// The first of its files that is absent.
        path: std::path::PathBuf,
        /// The command that fetches it.
        command: String,
    },

    /// A file could not be opened, read or written.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file's path or name.
        file: String,
        /// What the system or the decompressor said.
        cause: std::io::Error,
    },

    /// A file's content is malformed or ambiguous, or is not what was asked of it.
    #[error("{file}{}: {reason}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Content {
        /// The file's path or name.
        file: String,
        /// The line at fault, if one is.
        line: Option<usize>,
        /// What is wrong and the way out, with the column where there is one.
        reason: String,
    },

    /// A download failed, or brought something other than the expected data.
    #[error("cannot download {url}: {reason}")]
    #[non_exhaustive]
    Download {
        /// What was requested.
        url: String,
        /// What went wrong.
        reason: String,
    },

    /// An error of the core library, such as an observer's request to stop.
    #[error(transparent)]
    Core(#[from] learnable_core::Error),
}

impl Error {
    /// Whether the only trouble is that a large set has not been downloaded.
    #[cfg(feature = "sets")]
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing { .. })
    }

    #[cfg(feature = "read")]
    pub(crate) fn io(file: impl Display, cause: std::io::Error) -> Self {
        Self::Io { file: file.to_string(), cause }
    }

    pub(crate) fn in_file(file: impl Display, reason: impl Display) -> Self {
        Self::Content { file: file.to_string(), line: None, reason: reason.to_string() }
    }

    pub(crate) fn on_line(file: impl Display, line: usize, reason: impl Display) -> Self {
        Self::Content { file: file.to_string(), line: Some(line), reason: reason.to_string() }
    }
}

/// All but [`Error::Core`] become [`learnable_core::Error::Other`], which downcasts to this type.
impl From<Error> for learnable_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Core(error) => error,
            error => Self::other(error),
        }
    }
}
