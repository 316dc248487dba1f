//! Text with one sequence of symbols on each line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use learnable_core::{listed, quoted};

use super::Reader;
use crate::{Error, Result};

/// Sequences of symbols. Symbols are text, so `1` is not `01`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sequences {
    /// The symbols that the sequences number.
    pub symbols: Vec<String>,
    /// The place of each symbol of each sequence.
    pub numbers: Vec<Vec<usize>>,
    /// The line of each sequence, from 1.
    pub lines: Vec<usize>,
}

impl Reader {
    /// Reads a sequence from each line, with blanks between its symbols. For new sequences, give a
    /// model's `symbols`; without them, they are those that occur.
    ///
    /// # Errors
    /// Also if a symbol is not among `symbols`, or if there are none and no line has two.
    pub fn sequences(
        &self,
        input: impl Read,
        name: &str,
        symbols: Option<&[String]>,
    ) -> Result<Sequences> {
        let refuse = |message| Err(learnable_core::Error::data(message).into());
        // DOS's end mark, the marks of files that were joined, and spaces of no width are no symbols.
        let text = self.text(input, name)?.replace(['\u{1a}', '\u{feff}', '\u{200b}'], "");
        if text.trim().is_empty() {
            return refuse(format!("{name} holds no symbols"));
        }
        let own = || BTreeSet::from_iter(text.split_whitespace()).into_iter().map(Into::into);
        let (is_new, symbols) =
            (symbols.is_some(), symbols.map_or_else(|| own().collect(), Vec::from));
        let codes: BTreeMap<_, _> = symbols.iter().map(String::as_str).zip(0..).collect();
        let sequence = |(line, text): (usize, &str)| {
            let number = |symbol: &str| {
                codes.get(symbol).copied().ok_or_else(|| {
                    let (symbol, known) = (quoted(symbol), listed(&symbols));
                    let reason = format!("has the symbol {symbol}, but the model knows {known}");
                    Error::in_file(name, format!("line {line} {reason}"))
                })
            };
            Ok((line, text.split_whitespace().map(number).collect::<Result<Vec<_>>>()?))
        };
        let filled = (1..).zip(text.lines()).filter(|line| !line.1.trim().is_empty());
        let (lines, numbers): (Vec<_>, Vec<_>) = filled.map(sequence).collect::<Result<_>>()?;
        if !is_new && numbers.iter().all(|sequence| sequence.len() < 2) {
            return refuse(format!(
                "{name}: no line has two symbols, so no transition can be learned; a sequence is \
                 one line, with spaces between its symbols"
            ));
        }
        Ok(Sequences { symbols, numbers, lines })
    }
}
