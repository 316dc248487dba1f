//! The model file, whose layout stands on [`Model::to_bytes`], and in full in `docs/model-file.md`.
//!
//! One reader serves all versions. Formats 1 and 2 have the plain forms that JSON still gets, which
//! `learnable_core::packed` and the trees' `listed` form read.

mod strings;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::Model;
use crate::replace::replace_file;
use strings::{Unshared, write_shared};

/// The first byte and the line end show a file that was passed through a text filter.
const MAGIC: &[u8] = b"\x89LEARNABLE\r\n";
const VERSION: u32 = 3;

/// Why a model could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The system could not read or write the file.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The file is something else.
    #[error("this is not a learnable model file")]
    Foreign,

    /// A later release wrote the file.
    #[error("the file has format {version}, but this release reads up to {VERSION}; upgrade it")]
    #[non_exhaustive]
    Newer {
        /// The file's format version.
        version: u32,
    },

    /// The file ends early.
    #[error("the file is cut short")]
    Cut,

    /// The file has changed since it was written.
    #[error("the file is damaged: its checksum does not match")]
    Damaged,

    /// The file is as it was written, but holds no model that this release can use.
    #[error("the model is damaged, or needs a later release: {0}")]
    Invalid(String),

    /// The file holds a kind of model or step, with this name, that this build was made without.
    #[error("this program was built without {0}; turn on the feature of its family")]
    NotBuilt(String),

    /// [`Model::load`] failed.
    #[error("cannot load a model from {}: {cause}", path.display())]
    #[non_exhaustive]
    Load {
        /// The file.
        path: PathBuf,
        /// One of the errors above.
        cause: Box<Self>,
    },

    /// [`Model::save`] failed.
    #[error("cannot save {}: {cause}", path.display())]
    #[non_exhaustive]
    Save {
        /// The file.
        path: PathBuf,
        /// One of the errors above.
        cause: Box<Self>,
    },
}

impl FileError {
    /// What went wrong, whichever file it was.
    pub fn reason(&self) -> &Self {
        match self {
            Self::Load { cause, .. } | Self::Save { cause, .. } => cause,
            _ => self,
        }
    }
}

/// An [`Error::Other`](learnable_core::Error::Other), from which the cause can be had again.
impl From<FileError> for learnable_core::Error {
    fn from(error: FileError) -> Self {
        Self::other(error)
    }
}

impl Model {
    /// Writes the model to `path`. If that fails, a file that was there stays as it was.
    ///
    /// # Errors
    /// [`FileError::Save`], which names the path.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        (self.to_bytes())
            .and_then(|bytes| replace_file(path, |file| Ok(file.write_all(&bytes)?)))
            .map_err(|cause| FileError::Save { path: path.into(), cause: cause.into() })
    }

    /// Reads the model at `path`, and checks every index and shape in it.
    ///
    /// # Errors
    /// [`FileError::Load`], which names the path.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        (read(path).map_err(FileError::Io))
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|cause| FileError::Load { path: path.into(), cause: cause.into() })
    }

    /// What [`save`](Self::save) writes: a header, the model as CBOR, and a checksum.
    ///
    /// | Bytes | Hold |
    /// |---|---|
    /// | 12 | `\x89LEARNABLE\r\n` |
    /// | 4 | the format version |
    /// | 8 | the length n of the body |
    /// | n | the body |
    /// | 4 | the CRC-32 of all bytes before it |
    ///
    /// Numbers are little-endian. Every version keeps this frame, so that a newer file can be told
    /// from a damaged one.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        let mut bytes = [MAGIC, &VERSION.to_le_bytes(), &0u64.to_le_bytes()].concat();
        let start = bytes.len();
        let mut cbor = Vec::new();
        ciborium::into_writer(self, &mut cbor).map_err(io::Error::other)?;
        write_shared(&cbor, &mut bytes)?;
        let length = (bytes.len() - start) as u64;
        bytes[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// As [`load`](Self::load), from a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        use ciborium::de::Error::{RecursionLimitExceeded, Semantic};
        let malformed = || FileError::Invalid("it is not well-formed CBOR".into());
        let cbor = Unshared::new(body(bytes)?).ok_or_else(malformed)?;
        let model: Self = ciborium::from_reader(cbor).map_err(|error| match error {
            Semantic(_, reason) => match reason.strip_prefix("unknown variant ") {
                Some(rest) if !cfg!(feature = "default") => {
                    FileError::NotBuilt(rest.split(',').next().unwrap_or(rest).into())
                }
                _ => FileError::Invalid(reason),
            },
            RecursionLimitExceeded => FileError::Invalid("it is nested too deeply".into()),
            _ => malformed(),
        })?;
        Ok(model.loaded_from(bytes))
    }
}

/// Whether a file that begins with `head` is a model file, even if a damaged one.
pub fn is_model_file(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    // A data file that was named by mistake may be huge.
    Read::by_ref(&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn body(bytes: &[u8]) -> Result<&[u8], FileError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(FileError::Foreign)?;
    let (version, rest) = rest.split_first_chunk().ok_or(FileError::Cut)?;
    let (length, rest) = rest.split_first_chunk().ok_or(FileError::Cut)?;
    let (body, checksum) = rest.split_last_chunk().ok_or(FileError::Cut)?;
    if (body.len() as u64) < u64::from_le_bytes(*length) {
        return Err(FileError::Cut);
    }
    if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
        return Err(FileError::Damaged);
    }
    match u32::from_le_bytes(*version) {
        ..=VERSION => Ok(body),
        version => Err(FileError::Newer { version }),
    }
}
