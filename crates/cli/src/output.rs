//! Everything that is printed goes through here, since `println!` panics on a closed pipe.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::Serialize;

/// Lets `write` write to standard output. A reader that has gone, as `head` does, is no error, so
/// a command still saves its files and ends with its own status.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints `text` and a line end.
pub(crate) fn line(text: impl Display) -> Result<()> {
    let text = text.to_string();
    let shown = if io::stdout().is_terminal() { printable(&text) } else { text };
    to_stdout(|out| writeln!(out, "{shown}"))
}

/// Prints `value` as JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// The names and values of a summary.
pub(crate) type Lines = Vec<(&'static str, String)>;

/// Prints a summary.
pub(crate) fn pairs(lines: impl IntoIterator<Item = (&'static str, String)>) -> Result<()> {
    table(&Vec::from_iter(lines.into_iter().map(|(name, value)| [name.replace('_', " "), value])))
}

/// Prints rows of cells in left-aligned columns.
pub(crate) fn table<R: AsRef<[String]>>(rows: &[R]) -> Result<()> {
    to_stdout(|out| write_table(rows, out))
}

/// A [`table`] for when standard output holds rows.
pub(crate) fn table_to_stderr<R: AsRef<[String]>>(rows: &[R]) {
    // With standard error closed, there is nowhere left to say so.
    let _ = write_table(rows, &mut io::stderr().lock());
}

fn write_table<R: AsRef<[String]>>(rows: &[R], out: &mut dyn Write) -> io::Result<()> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.as_ref().len()), 0);
        for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
            *width = cell.chars().count().max(*width);
        }
    }
    rows.iter().try_for_each(|row| {
        let cells = row.as_ref().iter().zip(&widths);
        let line: String =
            cells.map(|(cell, width)| format!("{:width$}  ", printable(cell))).collect();
        writeln!(out, "{}", line.trim_end())
    })
}

/// Such as `1 row` or `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a name that may be a whole review, for a summary.
pub(crate) fn shortened(name: &str) -> String {
    let quoted = learnable_core::quoted(name);
    quoted[1..quoted.len() - 1].into()
}

/// `number` to six significant digits, for a summary.
pub(crate) fn rounded(number: f64) -> String {
    format!("{:?}", format!("{number:.5e}").parse().unwrap_or(number))
}

/// A share that the user chose, such as `95%` or `99.99%`.
pub(crate) fn percent_exactly(share: f64) -> String {
    format!("{}%", (1e12 * share).round() / 1e10)
}

/// Tells the user of something that was assumed or passed over.
pub(crate) fn note(text: impl Display) {
    to_stderr("note", text);
}

/// Tells the user of something that may make the result wrong.
pub(crate) fn warning(text: impl Display) {
    to_stderr("warning", text);
}

/// A [`warning`], unless one on this `topic` was given before.
pub(crate) fn warn_once(topic: String, text: impl Display) {
    static TOPICS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if TOPICS.lock().is_ok_and(|mut topics| topics.insert(topic)) {
        warning(text);
    }
}

/// Tells the user why the command stops.
pub(crate) fn error(text: impl Display) {
    to_stderr("error", text);
}

fn to_stderr(kind: &str, text: impl Display) {
    // With standard error closed, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&text.to_string()));
}

/// Keeps control characters in a user's text from steering the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
