//! Where data comes from, and how its text is written.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum, value_parser};
use learnable_data::bundled;
use learnable_data::read::{self, Parts, Reader};

use crate::output;

/// A `DATA` argument.
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    StandardInput,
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
            Self::StandardInput => f.write_str("standard input"),
            Self::Builtin(name) => write!(f, "builtin:{name}"),
        }
    }
}

impl Source {
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self, Self::Builtin(_))
    }

    pub(crate) fn open(&self) -> Result<Box<dyn Read>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path).with_context(|| self.to_string())?),
            Self::StandardInput => Box::new(io::stdin().lock()),
            Self::Builtin(name) => {
                Box::new(bundled::text(name).map(str::as_bytes).with_context(|| {
                    let known: Vec<_> = bundled::names().collect();
                    format!("there is no built-in set `{name}`; there are: {}", known.join(", "))
                })?)
            }
        })
    }

    /// Lets `read` take the parts, and tells the user what was passed over.
    pub(crate) fn in_parts<T>(
        &self,
        reader: &Reader,
        read: impl FnOnce(&mut Parts<'_>) -> Result<T>,
    ) -> Result<T> {
        let with_notes = |parts: &mut Parts<'_>| {
            let outcome = read(parts);
            parts.notes().iter().for_each(output::note);
            outcome
        };
        match self {
            Self::File(path) => reader.with_parts(path, with_notes),
            _ => with_notes(&mut reader.parts(self.open()?, &self.to_string())?),
        }
    }
}

/// The options that settle what a file leaves open.
#[derive(Args, Clone)]
#[command(next_help_heading = "Files (worked out from each file unless given)")]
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
    /// What comes first in a date such as 03/04/2024
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
    /// A word that means a gap, in place of NA, ? and the other usual ones; repeatable. With '',
    /// only empty cells are gaps
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub(crate) encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1 [default: the only one with data]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The index of a LIBSVM file's first column
    #[arg(long, value_name = "0|1", value_parser = value_parser!(u8).range(0..=1))]
    first_index: Option<u8>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "it must be one character, `tab` or `space`"),
    }
}

impl Format {
    /// The options are about the user's files, and so not about a built-in set.
    pub(crate) fn reader(&self, source: &Source) -> Reader {
        let mut reader = Reader::new();
        if source.is_builtin() {
            return reader;
        }
        if let Some(delimiter) = self.delimiter {
            reader = reader.delimiter(delimiter);
        }
        if let Some(header) = self.header {
            reader = reader.header(header);
        }
        if let Some(dates) = self.dates {
            reader = reader.day_first(dates == Dates::DayFirst);
        }
        if let Some(encoding) = &self.encoding {
            reader = reader.encoding(encoding);
        }
        if let Some(sheet) = &self.sheet {
            reader = reader.sheet(sheet);
        }
        if !self.missing.is_empty() {
            reader = reader.missing(&self.missing);
        }
        if let Some(first_index) = self.first_index {
            reader = reader.first_index(first_index.into());
        }
        match self.decimal {
            Some(Decimal::Point) => reader.decimal(read::Decimal::Point),
            Some(Decimal::Comma) => reader.decimal(read::Decimal::Comma),
            None => reader,
        }
    }
}
