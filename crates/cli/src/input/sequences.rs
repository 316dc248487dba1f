//! Text with one sequence of symbols on each line.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use learnable_core::{listed, quoted};
use learnable_data::read::Reader;
use learnable_graphical::{Categorical, Hmm};

use super::Source;

pub(crate) struct Sequences {
    numbers: Vec<Vec<usize>>,
    /// The line of each.
    lines: Vec<usize>,
}

impl Sequences {
    /// The sequences, and the symbols that they number. Symbols are text, so `1` is not `01`.
    pub(crate) fn read(source: &Source, encoding: Option<&str>) -> Result<(Vec<String>, Self)> {
        let text = text(source, encoding)?;
        let symbols = BTreeSet::from_iter(text.split_whitespace());
        let symbols = Vec::from_iter(symbols.into_iter().map(String::from));
        let sequences = Self::parse(&text, &symbols)?;
        ensure!(
            sequences.numbers.iter().any(|sequence| sequence.len() > 1),
            "{source}: no line has two symbols, so no transition can be learned; a sequence is one \
             line, with spaces between its symbols"
        );
        Ok((symbols, sequences))
    }

    /// New sequences, over a model's `symbols`.
    pub(crate) fn like(
        symbols: &[String],
        source: &Source,
        encoding: Option<&str>,
    ) -> Result<Self> {
        Self::parse(&text(source, encoding)?, symbols).with_context(|| source.to_string())
    }

    fn parse(text: &str, symbols: &[String]) -> Result<Self> {
        let codes: BTreeMap<_, _> = symbols.iter().map(String::as_str).zip(0..).collect();
        let filled = (1..).zip(text.lines()).filter(|line| !line.1.trim().is_empty());
        let sequence = |(line, text): (usize, &str)| {
            let number = |symbol: &str| {
                codes.get(symbol).copied().with_context(|| {
                    format!(
                        "line {line} has the symbol {}, but the model knows {}",
                        quoted(symbol),
                        listed(symbols)
                    )
                })
            };
            Ok((line, text.split_whitespace().map(number).collect::<Result<Vec<_>>>()?))
        };
        let (lines, numbers) = filled.map(sequence).collect::<Result<_>>()?;
        Ok(Self { numbers, lines })
    }

    pub(crate) fn numbers(&self) -> &[Vec<usize>] {
        &self.numbers
    }

    /// The most probable paths, one after the other.
    pub(crate) fn decode(&self, hmm: &Hmm<Categorical>) -> Result<Vec<usize>> {
        let mut states = Vec::new();
        for (sequence, line) in self.numbers.iter().zip(&self.lines) {
            states.extend(hmm.viterbi(sequence).with_context(|| format!("line {line}"))?.0);
        }
        Ok(states)
    }
}

fn text(source: &Source, encoding: Option<&str>) -> Result<String> {
    let is_builtin = matches!(source, Source::Builtin(_));
    ensure!(!is_builtin, "{source} is a table; sequences come from a text file");
    let reader = encoding.into_iter().fold(Reader::new(), Reader::encoding);
    let text = reader.text(source.open()?, &source.to_string())?;
    // DOS's end mark, the marks of files that were joined, and spaces of no width are no symbols.
    let text = text.replace(['\u{1a}', '\u{feff}', '\u{200b}'], "");
    ensure!(!text.trim().is_empty(), "{source} holds no symbols");
    Ok(text)
}
