//! Weka's ARFF: `@attribute` lines that declare the columns, and after `@data` dense or sparse rows.
//!
//! A gap becomes an empty cell, and a row's weight one more cell after the attributes'.

use std::collections::BTreeSet;

use super::layout::ragged;
use super::records::Records;
use crate::cells::Gaps;
use crate::quoted;
use crate::read::limits::MOST_IMPLIED_CELLS;
use crate::read::lines::Passage;
use crate::read::notes::{Notes, Skipped};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub(super) name: String,
    pub(super) is_categorical: bool,
    /// What a sparse row means by leaving it out.
    default: String,
    /// Those of a nominal attribute.
    pub(super) levels: Option<BTreeSet<String>>,
}

impl Attribute {
    /// Empties a cell that spells a gap, and refuses a level that was not declared.
    fn settle(&self, cell: &mut String) -> Result<(), String> {
        match &self.levels {
            Some(levels) if levels.contains(cell) => {}
            None if self.is_categorical => {}
            _ if Gaps::default().among_words(cell) => cell.clear(),
            Some(_) => {
                let (cell, name) = (quoted(cell), quoted(&self.name));
                return Err(format!("{cell} is not among the levels that {name} declares"));
            }
            None => {}
        }
        Ok(())
    }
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
    let (is_categorical, default, levels) = match rest.strip_prefix('{') {
        Some(mut rest) => {
            let at_blanks = !rest.contains([',', '\t']);
            // Without a comma, `{New York}` may also be one level.
            let whole = rest.split('}').next().filter(|_| at_blanks).map(|it| it.trim().to_owned());
            let mut levels = list(&mut rest, '}', at_blanks)?;
            levels.extend(whole);
            if !rest.starts_with('}') {
                return Err("the levels need commas between them, and a `}` after them".into());
            }
            (true, levels[0].clone(), Some(BTreeSet::from_iter(levels)))
        }
        None if is_one_of(&["numeric", "real", "integer"]) => (false, "0".into(), None),
        None if is_one_of(&["string", "date"]) => (true, String::new(), None),
        None => return Err(format!("attributes of type {} are not read", quoted(rest))),
    };
    Ok(Attribute { name, is_categorical, default, levels })
}

pub(super) fn has_row(text: &str, start: usize) -> bool {
    content(text, 1).any(|(number, _)| number > start)
}

/// The rows of `passage` that come after line `start`.
pub(super) fn records(
    passage: &Passage,
    start: usize,
    attributes: &[Attribute],
    file: &str,
    notes: &mut Notes,
) -> Result<Records> {
    let (mut records, mut implied) = (Records::default(), 0);
    let lines = (passage.first_line..).zip(passage.text.lines().map(str::trim));
    for (number, line) in lines.filter(|&(number, line)| number > start && !line.is_empty()) {
        if line.starts_with('%') {
            notes.count(Skipped::Comment, number);
            continue;
        }
        implied += if line.starts_with('{') { attributes.len() } else { 0 };
        let cells = match implied > MOST_IMPLIED_CELLS + attributes.len() {
            true => {
                Err("these sparse rows are too wide for a table; convert them to LIBSVM".into())
            }
            false => row(line, attributes),
        };
        let cells = cells.map_err(|why| Error::on_line(file, number, why))?;
        records.push(number, cells.iter().map(String::as_str));
    }
    Ok(records)
}

fn row(line: &str, attributes: &[Attribute]) -> Result<Vec<String>, String> {
    let width = attributes.len();
    let (mut cells, weight) = match line.strip_prefix('{') {
        Some(entries) => sparse(entries, attributes)?,
        // Weka parts values at blanks too, but other programs leave `New York` unquoted.
        None => match (dense(line, width, false), || dense(line, width, true)) {
            (Ok(row), _) if row.0.len() == width => row,
            (at_commas, at_blanks) => match at_blanks() {
                Ok(row) if row.0.len() == width => row,
                _ => at_commas?,
            },
        },
    };
    if cells.len() != width {
        return Err(ragged(&cells[0], cells.len(), "the header has", width));
    }
    attributes.iter().zip(&mut cells).try_for_each(|(attribute, cell)| attribute.settle(cell))?;
    cells.extend(weight);
    Ok(cells)
}

/// A row's cells, and its weight if it has one.
type Row = (Vec<String>, Option<String>);

fn dense(mut rest: &str, width: usize, at_blanks: bool) -> Result<Row, String> {
    let mut cells = list(&mut rest, '%', at_blanks)?;
    while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
    Ok((cells, weight(rest)?))
}

/// Takes from `rest` one or more values, up to any `closer` or weight. Commas and tabs part them,
/// and perhaps all blanks.
fn list(rest: &mut &str, closer: char, at_blanks: bool) -> Result<Vec<String>, String> {
    let parts = |c: char| c == '\t' || at_blanks && c == ' ';
    let mut values = Vec::new();
    loop {
        let before = *rest;
        values.push(cell(rest, |c| c == ',' || c == closer || parts(c))?);
        let taken = &before[..before.len() - rest.len()];
        let is_parted = taken[taken.trim_end().len()..].contains(parts);
        match rest.strip_prefix(',') {
            Some(more) => *rest = more.trim_start(),
            None if is_parted && !rest.is_empty() && !rest.starts_with(closer) => {}
            None => return Ok(values),
        }
        if rest.starts_with('{') {
            return Ok(values);
        }
    }
}

fn sparse(mut rest: &str, attributes: &[Attribute]) -> Result<Row, String> {
    let mut cells: Vec<_> = attributes.iter().map(|it| it.default.clone()).collect();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix('}') {
            return Ok((cells, weight(after.trim_start_matches([',', ' ', '\t']))?));
        }
        let index = value(&mut rest, char::is_whitespace)?;
        let place = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
        *place.ok_or_else(|| format!("{} is not the index of an attribute", quoted(&index)))? =
            cell(&mut rest, |c| matches!(c, ',' | '\t' | '}'))?;
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
}

/// The weight in braces, if that is what is left of a row.
fn weight(rest: &str) -> Result<Option<String>, String> {
    let Some((weight, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
        return require_end(rest).map(|()| None);
    };
    if !weight.trim().parse().is_ok_and(|weight: f64| weight.is_finite() && weight >= 0.0) {
        return Err(format!("the weight {} must be a number that is not negative", quoted(weight)));
    }
    require_end(rest.trim_start()).map(|()| Some(weight.trim().into()))
}

/// As [`value`], but `?` is a gap unless it is quoted.
fn cell(rest: &mut &str, ends: impl Fn(char) -> bool) -> Result<String, String> {
    let is_bare = rest.trim_start().starts_with('?');
    value(rest, ends).map(|value| if is_bare && value == "?" { String::new() } else { value })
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
            '\\' => letters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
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
