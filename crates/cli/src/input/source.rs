//! Where data comes from, and how its text is written.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum, value_parser};
use learnable_core::{Schema, Writing};
use learnable_data::bundled;
use learnable_data::read::{self, Contents, Parts, Reader, Table};
use learnable_model::Inputs;

use crate::output;

/// A `DATA` argument.
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    StandardInput,
    /// Standard input, kept so that it can be read again.
    Kept(Vec<u8>),
    Builtin(String),
}

impl From<OsString> for Source {
    fn from(argument: OsString) -> Self {
        match argument.to_str().and_then(|text| text.strip_prefix("builtin:")) {
            Some(name) => Self::Builtin(name.into()),
            None if argument == "-" => Self::StandardInput,
            None => Self::File(argument.into()),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::StandardInput | Self::Kept(_) => f.write_str("standard input"),
            Self::Builtin(name) => write!(f, "builtin:{name}"),
        }
    }
}

impl Source {
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The same source, able to be read more than once.
    pub(super) fn kept(&self) -> Result<Self> {
        let Self::StandardInput = self else { return Ok(self.clone()) };
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes).with_context(|| self.to_string())?;
        Ok(Self::Kept(bytes))
    }

    pub(super) fn open(&self) -> Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path).with_context(|| self.to_string())?),
            Self::StandardInput => Box::new(io::stdin().lock()),
            Self::Kept(bytes) => Box::new(&bytes[..]),
            Self::Builtin(_) => bail!("{self} is no file"),
        })
    }
}

/// The options that settle what a text file leaves open.
#[derive(Args, Clone)]
#[command(next_help_heading = "Text files (worked out from each file unless given)")]
pub(crate) struct Format {
    /// The character between cells, or `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// The decimal mark
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// A word that means a gap, in place of NA, ? and the other usual ones; repeatable. With '',
    /// only empty cells are gaps
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    pub(crate) missing: Vec<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub(crate) encoding: Option<String>,
    /// The index of a LIBSVM file's first column
    #[arg(long, value_name = "0|1", value_parser = value_parser!(u8).range(0..=1))]
    pub(super) first_index: Option<u8>,
    #[arg(skip)]
    keep_blanks: bool,
    /// The features and the file that a model was trained on.
    #[arg(skip)]
    training: Option<(Schema, Writing)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "it must be one character, `tab` or `space`"),
    }
}

impl Format {
    /// For a file of targets, in which a blank belongs to a label such as `5 stars`.
    pub(super) fn for_targets(&self, header: bool) -> Self {
        Self { header: Some(header), keep_blanks: true, ..self.clone() }
    }

    /// For new rows of a model of `inputs`.
    pub(super) fn like(&self, inputs: &Inputs) -> Self {
        let Inputs::Table(layout) = inputs else { return self.clone() };
        Self { training: inputs.schema().map(|it| (it, layout.writing().clone())), ..self.clone() }
    }

    /// Reads all of `source`.
    pub(super) fn read(&self, source: &Source) -> Result<Contents> {
        self.in_parts(source, |_| false, |whole, _| Ok(whole))
    }

    /// As [`read`](Self::read), but the notes are given and not printed.
    pub(super) fn read_quietly(&self, source: &Source) -> Result<(Contents, Vec<String>)> {
        if matches!(source, Source::Builtin(_)) {
            return Ok((self.read(source)?, Vec::new()));
        }
        let name = source.to_string();
        let mut parts = self.reader().parts(source.open()?, &name)?;
        Ok((parts.rest()?, parts.notes()))
    }

    /// Gives `read` the first part of `source` and the later ones, and tells the user what was
    /// passed over. A file that `may_cut` says no to is one part.
    pub(super) fn in_parts<T>(
        &self,
        source: &Source,
        may_cut: fn(&Parts<'_>) -> bool,
        read: impl FnOnce(
            Contents,
            &mut dyn Iterator<Item = learnable_data::Result<Contents>>,
        ) -> Result<T>,
    ) -> Result<T> {
        if let Source::Builtin(name) = source {
            let table = bundled::table(name).with_context(|| {
                let known: Vec<_> = bundled::names().collect();
                format!("there is no built-in set `{name}`; there are: {}", known.join(", "))
            })?;
            return read(Contents::Table(table), &mut std::iter::empty());
        }
        let name = source.to_string();
        let mut parts = self.reader().parts(source.open()?, &name)?;
        let first = match may_cut(&parts) {
            true => parts.next().with_context(|| format!("{name} has no row"))??,
            false => parts.rest()?,
        };
        let outcome = read(first, &mut parts);
        parts.notes().iter().for_each(output::note);
        outcome
    }

    /// Reads `source`, which must be a table.
    pub(crate) fn table(&self, source: &Source) -> Result<Table> {
        match self.read(source)? {
            Contents::Table(table) => Ok(table),
            _ => bail!("{source} is not a table"),
        }
    }

    fn reader(&self) -> Reader {
        let mut reader = Reader::new().keep_blanks(self.keep_blanks);
        if let Some(delimiter) = self.delimiter {
            reader = reader.delimiter(delimiter);
        }
        if let Some(header) = self.header {
            reader = reader.header(header);
        }
        if let Some(encoding) = &self.encoding {
            reader = reader.encoding(encoding);
        }
        if !self.missing.is_empty() {
            reader = reader.missing(&self.missing);
        }
        if let Some((features, writing)) = &self.training {
            reader = reader.like(features, writing);
        }
        match self.decimal {
            Some(Decimal::Point) => reader.decimal(read::Decimal::Point),
            Some(Decimal::Comma) => reader.decimal(read::Decimal::Comma),
            None => reader,
        }
    }
}
