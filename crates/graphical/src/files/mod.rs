//! Network files: BIF, XMLBIF, Hugin's `.net` and UAI are read, and BIF and UAI written.
//!
//! ```
//! use learnable_graphical::files::{self, Format};
//!
//! let text = "variable rain { type discrete [2] { yes, no }; }
//!             probability (rain) { table 0.2, 0.8; }";
//! let network = files::read(text.as_bytes(), Format::Bif)?;
//! assert_eq!(network.graph().factors()[0].values(), [0.2, 0.8]);
//! assert!(network.to_uai().starts_with("BAYES"));
//! # Ok::<(), files::FileError>(())
//! ```

mod agrum;
mod bif;
mod draft;
mod hugin;
mod tokens;
mod uai;
mod xmlbif;

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::{BayesianNetwork, Evidence, FactorGraph};

/// A few bytes can announce a vast table, or unpack to one. These are far above real networks.
const MOST_BYTES: u64 = 1 << 31;
const MOST_UNWRITTEN: usize = 1 << 24;
/// How many times its size a gzipped file may unpack to, once past `FREE_EXPANSION` bytes.
const MOST_EXPANSION: u64 = 400;
const FREE_EXPANSION: u64 = 16 << 20;

type Result<T> = std::result::Result<T, FileError>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The system could not read it, or its compression is damaged.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// Its name does not tell its format.
    #[error(
        "a network's file name must end in .bif, .xml, .xmlbif, .net or .uai, perhaps with .gz"
    )]
    Extension,

    /// Its text is at fault.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Text {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

/// An [`Error::Other`](learnable_core::Error::Other), from which the cause can be had again.
impl From<FileError> for learnable_core::Error {
    fn from(error: FileError) -> Self {
        Self::other(error)
    }
}

fn fault(line: usize, cause: impl Display) -> FileError {
    FileError::Text { line, cause: cause.to_string() }
}

/// A format of network files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The Bayesian Interchange Format, version 0.15 (Cozman, 1998), for discrete variables.
    ///
    /// Probabilities are rows in any order, perhaps with a `default`, or one `table`. That lists the
    /// child's first state under every state of the parents, then its second, and so on. Comments,
    /// properties and any text between blocks are passed over.
    Bif,
    /// Its XML form, for chance variables. Properties are passed over, and declared entities refused.
    ///
    /// In version 0.3 a `TABLE` has a row for each state of the parents. Version 0.2 calls outcomes
    /// `VALUE` and definitions `PROBABILITY`, orders a table as BIF does, and may give rows as `ENTRY`
    /// and `DEFAULT`.
    XmlBif,
    /// Hugin's NET language, for discrete chance nodes with explicit tables, perhaps in one `class`.
    ///
    /// As in Hugin, the rows of `data` need only be in proportion, and a potential without it is
    /// uniform. Attributes other than states and tables are passed over.
    Hugin,
    /// The format of the UAI inference competitions. Variables and states are named by number.
    ///
    /// `BAYES` and `MARKOV` files with whole tables are read, in which the last variable changes
    /// fastest. A comment runs from `c` or `#` to the end of its line. Files that pyAgrum wrote
    /// have another order, and are known by their comments.
    Uai,
}

impl Format {
    /// The format that the name of `path` stands for.
    ///
    /// # Errors
    /// [`FileError::Extension`] if none.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map(|parts| parts.1) {
            Some("bif") => Ok(Self::Bif),
            Some("xml" | "xmlbif" | "bifxml") => Ok(Self::XmlBif),
            Some("net") => Ok(Self::Hugin),
            Some("uai") => Ok(Self::Uai),
            _ => Err(FileError::Extension),
        }
    }
}

/// What a network file holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Network {
    /// A table of probabilities for each variable.
    Bayesian(BayesianNetwork),
    /// Any other product of factors.
    Markov(FactorGraph),
}

impl Network {
    /// The factor graph, which is what inference takes.
    pub fn graph(&self) -> &FactorGraph {
        match self {
            Self::Bayesian(network) => network.graph(),
            Self::Markov(graph) => graph,
        }
    }

    /// The text of a UAI file, which has no names.
    pub fn to_uai(&self) -> String {
        match self {
            Self::Bayesian(network) => network.to_uai(),
            Self::Markov(graph) => graph.to_uai(),
        }
    }
}

/// Reads the network at `path`, in the format that its name stands for.
///
/// # Errors
/// As [`Format::of`] and [`read`].
pub fn open(path: impl AsRef<Path>) -> Result<Network> {
    let format = Format::of(&path)?;
    read(std::fs::File::open(path)?, format)
}

/// Reads a network, gzipped or not. Text is UTF-8, or as its byte-order mark says.
///
/// # Errors
/// If the text is at fault; the error gives the line and the cause.
pub fn read(input: impl Read, format: Format) -> Result<Network> {
    let (text, is_garbled) = text(input)?;
    match format {
        Format::Bif => bif::parse(&text)?.finish(is_garbled).map(Network::Bayesian),
        Format::XmlBif => xmlbif::parse(&text)?.finish(is_garbled).map(Network::Bayesian),
        Format::Hugin => hugin::parse(&text)?.finish(is_garbled).map(Network::Bayesian),
        Format::Uai => uai::parse(&text),
    }
}

/// Reads a UAI evidence file: a count, and then that many pairs of a variable and its state. The
/// older form, which starts with a 1 for the number of such sets, is read too.
///
/// # Errors
/// As [`read`].
pub fn read_evidence(input: impl Read) -> Result<Evidence> {
    uai::parse_evidence(&text(input)?.0)
}

/// The text, and whether some bytes could not be decoded.
fn text(input: impl Read) -> Result<(String, bool)> {
    fn all(input: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match input.take(MOST_BYTES).read_to_end(&mut bytes)? as u64 {
            MOST_BYTES => Err(io::Error::other("the file holds more than 2 GiB")),
            _ => Ok(bytes),
        }
    }
    let mut bytes = all(input)?;
    if bytes.starts_with(b"\x1f\x8b") {
        let most = FREE_EXPANSION.max(bytes.len() as u64 * MOST_EXPANSION);
        bytes = all(MultiGzDecoder::new(&bytes[..]).take(most))?;
        if bytes.len() as u64 == most {
            let reason = format!(
                "it unpacks to over {MOST_EXPANSION} times its size; if that is right, unpack it first"
            );
            return Err(io::Error::other(reason).into());
        }
    }
    // Bytes that are no UTF-8 do no harm in a comment, and are refused in a name.
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), is_garbled))
}
