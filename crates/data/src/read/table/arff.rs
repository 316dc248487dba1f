//! Weka's ARFF: `@attribute` lines that declare the columns, and after `@data` dense or sparse rows.

use super::number::is_missing;
use super::records::Records;
use crate::error::quoted;
use crate::read::limits::MOST_IMPLIED_CELLS;
use crate::read::lines::Passage;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub(super) name: String,
    pub(super) is_categorical: bool,
    /// What a sparse row means by leaving it out.
    default: String,
}

pub(super) fn recognises(text: &str) -> bool {
    content(text, 1).next().is_some_and(|(_, line)| keyword(line, "@relation").is_some())
}

/// The attributes, and the number of the line that says `@data`, if `text` reaches it.
pub(super) fn header(text: &str, file: &str) -> Result<Option<(Vec<Attribute>, usize)>> {
    let mut attributes = Vec::new();
    for (number, line) in content(text, 1).skip(1) {
        if keyword(line, "@data").is_some() && !attributes.is_empty() {
            return Ok(Some((attributes, number)));
        }
        let declared = keyword(line, "@attribute").ok_or_else(|| "`@attribute` is expected".into());
        attributes
            .push(declared.and_then(attribute).map_err(|why| Error::on_line(file, number, why))?);
    }
    Ok(None)
}

fn attribute(mut rest: &str) -> Result<Attribute, String> {
    let name = value(&mut rest, |c| c.is_whitespace() || c == '{')?;
    let is_one_of = |kinds: &[&str]| kinds.iter().any(|kind| keyword(rest, kind).is_some());
    let (is_categorical, default) = match rest.strip_prefix('{') {
        Some(mut levels) => (true, value(&mut levels, |c| matches!(c, ',' | '}'))?),
        None if is_one_of(&["numeric", "real", "integer"]) => (false, "0".into()),
        None if is_one_of(&["string", "date"]) => (true, String::new()),
        None => return Err(format!("attributes of type {} are not read", quoted(rest))),
    };
    Ok(Attribute { name, is_categorical, default })
}

/// The rows of `passage` that come after line `start`.
pub(super) fn records(
    passage: &Passage,
    start: usize,
    attributes: &[Attribute],
    file: &str,
) -> Result<Records> {
    let (mut records, mut implied) = (Records::default(), 0);
    for (number, line) in content(&passage.text, passage.first_line).filter(|line| line.0 > start) {
        let cells = match line.strip_prefix('{') {
            None => dense(line),
            Some(_) if implied > MOST_IMPLIED_CELLS => {
                Err("these sparse rows are too wide for a table; convert them to LIBSVM".into())
            }
            Some(entries) => sparse(entries, attributes).inspect(|cells| implied += cells.len()),
        };
        let cells = cells.map_err(|why| Error::on_line(file, number, why))?;
        // A row of nothing but gaps is still a row.
        records.push(number, cells.iter().map(|cell| if is_missing(cell) { "?" } else { cell }));
    }
    Ok(records)
}

fn dense(mut rest: &str) -> Result<Vec<String>, String> {
    let mut cells = Vec::new();
    loop {
        if rest.trim_start().starts_with('{') {
            return Err("weights in braces are not read; give them a column".into());
        }
        cells.push(value(&mut rest, |c| matches!(c, ',' | '%'))?);
        match rest.strip_prefix(',') {
            Some(more) => rest = more,
            None => return require_end(rest).map(|()| cells),
        }
    }
}

fn sparse(mut rest: &str, attributes: &[Attribute]) -> Result<Vec<String>, String> {
    let mut cells: Vec<_> = attributes.iter().map(|it| it.default.clone()).collect();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix('}') {
            return require_end(after.trim_start()).map(|()| cells);
        }
        let index = value(&mut rest, char::is_whitespace)?;
        let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
        *cell.ok_or_else(|| format!("{} is not the index of an attribute", quoted(&index)))? =
            value(&mut rest, |c| matches!(c, ',' | '}'))?;
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
}

fn require_end(rest: &str) -> Result<(), String> {
    match rest.is_empty() || rest.starts_with('%') {
        true => Ok(()),
        false => Err(format!("{} follows a value without a comma", quoted(rest))),
    }
}

/// Takes from `rest` a quoted value, or else all before the character that `ends` it.
fn value(rest: &mut &str, ends: impl Fn(char) -> bool) -> Result<String, String> {
    let text = rest.trim_start();
    let mut letters = text.chars();
    let Some(quote) = letters.next().filter(|first| matches!(first, '\'' | '"')) else {
        let (word, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(word.trim_end().into());
    };
    let mut word = String::new();
    while let Some(letter) = letters.next() {
        if letter == quote {
            *rest = letters.as_str().trim_start();
            return Ok(word);
        }
        word.extend(match letter {
            '\\' => letters.next().map(|it| {
                if it == 'n' {
                    '\n'
                } else if it == 't' {
                    '\t'
                } else {
                    it
                }
            }),
            letter => Some(letter),
        });
    }
    Err("a quote is not closed".into())
}

/// What follows `word`, in any case, at the start of `line`.
fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

fn content(text: &str, first_line: usize) -> impl Iterator<Item = (usize, &str)> {
    let lines = (first_line..).zip(text.lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}
