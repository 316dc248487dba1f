//! LIBSVM's format: on each line a label, then `index:value` for every value that is not zero.

use std::ops::Range;

use learnable_core::Features;
use learnable_core::sprs::CsMat;

use super::limits::LARGEST_INDEX;
use super::lines::Passage;
use super::notes::{Notes, Skipped};
use crate::quoted;
use crate::{Error, Indexed, Result, Targets};

/// The rows of a LIBSVM file. Comments after `#` and `qid` entries are passed over.
///
/// The format records neither its width nor whether it counts from 0 or from 1. So read a test
/// file, and each of a file's [`Parts`](super::Parts), through [`Libsvm::features_within`] with the
/// training file's [`indices`](Libsvm::indices): by its own, its columns may be shifted.
#[derive(Clone, Debug)]
pub struct Libsvm {
    file: String,
    rows: Vec<Line>,
    entries: Vec<(usize, f64)>,
    /// As the reader was told it.
    first_index: Option<usize>,
}

#[derive(Clone, Debug)]
struct Line {
    number: usize,
    label: Option<String>,
    entries: Range<usize>,
}

/// Whether the first lines are mostly a label and entries. One such line is not enough, since a
/// time of day in a table's title or header looks like an entry.
pub(super) fn recognises(text: &str) -> bool {
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    let value = |token: &'_ str| {
        let (index, value) = token.split_once(':')?;
        index.parse::<u64>().ok().map(|_| is_number(value))
    };
    let (mut rows, mut faulty_rows, mut bare_labels, mut others) = (0, 0, 0, 0);
    let mut may_be_title = false;
    for (place, (_, line)) in content(text, 1).take(20).enumerate() {
        let (label, tokens) = split(line);
        let is_numbered = label.is_some_and(is_number);
        // A date before a time of day is no label.
        let is_date =
            |it: &str| it.starts_with(|c: char| c.is_ascii_digit()) && it.contains(['/', '-']);
        let is_plain = is_numbered
            || label.is_none_or(|it| is_list(it) || !it.contains([',', ';', '|']) && !is_date(it));
        match tokens.map(value).collect::<Option<Vec<_>>>().filter(|_| is_plain) {
            Some(values) if values.is_empty() => bare_labels += 1,
            Some(values) if !values.contains(&false) => {
                rows += 1;
                may_be_title = place == 0 && !is_numbered;
            }
            Some(_) if is_numbered => faulty_rows += 1,
            _ => others += 1,
        }
    }
    rows > 0
        && rows + faulty_rows > others
        && !(may_be_title && bare_labels > 0)
        && !is_table_of_times(text)
}

/// Whether `label` is like `0,3`.
fn is_list(label: &str) -> bool {
    label.contains(',') && label.split(',').all(|class| class.parse::<u64>().is_ok())
}

/// Whether the lines have one width, and either a header or times of day such as `09:30`.
fn is_table_of_times(text: &str) -> bool {
    let lines = Vec::from_iter(content(text, 1).take(20).map(|(_, line)| line));
    let is_tabbed = lines[0].contains('\t');
    let cells = |line: &'_ str| -> Vec<String> {
        line.split(if is_tabbed { '\t' } else { ' ' }).map(Into::into).collect()
    };
    let rows = Vec::from_iter(lines.iter().map(|line| cells(line)));
    let has_header = rows[0].len() > 1 && !lines[0].contains(':');
    let is_time = |cell: &String| {
        let is_below = |text: &str, end| text.len() <= 2 && text.parse().is_ok_and(|n: u8| n < end);
        cell.split_once(':')
            .is_some_and(|(h, m)| is_below(h, 24) && m.len() == 2 && is_below(m, 60))
    };
    let entries = || rows.iter().flatten().filter(|cell| cell.contains(':'));
    let is_padded = |time: &String| time.contains(":0") || time.starts_with('0') && time.len() == 5;
    rows.iter().all(|row| row.len() == rows[0].len())
        && (has_header || entries().all(is_time) && (is_tabbed || entries().any(is_padded)))
}

impl Libsvm {
    /// `None` if there is no row.
    pub(super) fn parse(
        passage: &Passage,
        file: &str,
        first_index: Option<usize>,
        notes: &mut Notes,
    ) -> Result<Option<Self>> {
        let lines = (passage.first_line..).zip(passage.text.lines());
        let comments = lines.filter(|(_, line)| line.trim_start().starts_with('#'));
        comments.for_each(|(number, _)| notes.count(Skipped::Comment, number));

        let (mut rows, mut entries) = (Vec::new(), Vec::new());
        for (number, line) in content(&passage.text, passage.first_line) {
            let refuse = |reason| Error::on_line(file, number, reason);
            let (label, tokens) = split(line);
            if let Some(label) = label.filter(|label| is_list(label)) {
                return Err(refuse(format!(
                    "{} gives the row several labels, and multilabel LIBSVM files are not read; \
                     make a file for each label",
                    quoted(label)
                )));
            }
            let start = entries.len();
            for token in tokens {
                entries.push(entry(token).map_err(refuse)?);
            }
            let row = &mut entries[start..];
            row.sort_by_key(|&(index, _)| index);
            if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(refuse(format!("index {} occurs twice", pair[0].0)));
            }
            rows.push(Line { number, label: label.map(Into::into), entries: start..entries.len() });
        }
        if rows.is_empty() {
            return Ok(None);
        }
        let file = Self { file: file.into(), rows, entries, first_index };
        file.require_no_stray_text().map(|()| Some(file))
    }

    /// A title or a footer of one word would otherwise pass as a row of zeros in a class of its own.
    fn require_no_stray_text(&self) -> Result<()> {
        let is_text = |row: &&Line| row.label.as_ref().is_some_and(|l| l.parse::<f64>().is_err());
        match self.rows.iter().find(is_text) {
            Some(row) if 2 * self.rows.iter().filter(is_text).count() < self.rows.len() => {
                Err(self.not_a_number(row))
            }
            _ => Ok(()),
        }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.rows.len()
    }

    /// The indices that are features: from 1, or from 0 if that occurs, to the largest.
    pub fn indices(&self) -> Range<usize> {
        let all = || self.entries.iter().map(|&(index, _)| index);
        all().min().map_or(1, |least| least.min(1))..all().max().map_or(1, |most| most + 1)
    }

    /// Sparse rows with a column for each of [`Libsvm::indices`].
    ///
    /// # Errors
    /// If the file has no entry at all.
    pub fn features(&self) -> Result<Features> {
        self.features_within(self.indices())
    }

    /// Sparse rows with a column for each of `indices`. Other entries are left out.
    ///
    /// # Errors
    /// If `indices` is empty.
    pub fn features_within(&self, indices: Range<usize>) -> Result<Features> {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in &self.rows {
            for &(index, value) in &self.entries[row.entries.clone()] {
                if indices.contains(&index) && value != 0.0 {
                    columns.push(index - indices.start);
                    values.push(value);
                }
            }
            starts.push(values.len());
        }
        Features::new(CsMat::new((self.rows.len(), indices.len()), starts, columns, values))
            .map_err(|error| Error::in_file(&self.file, error))
    }

    pub(super) fn indexed(&self) -> Result<Indexed> {
        let indices = self.indices();
        let rows = self.features_within(indices.start..indices.end.max(indices.start + 1))?;
        Ok(Indexed { source: self.file.clone(), rows, indices, first_index: self.first_index })
    }

    pub(super) fn into_targets(self) -> Targets {
        Targets::listed(Self { entries: Vec::new(), ..self })
    }

    /// Each row's label, as the name of a class.
    ///
    /// # Errors
    /// If a line has no label.
    pub fn labels(&self) -> Result<Vec<String>> {
        self.rows.iter().map(|row| self.label(row).map(Into::into)).collect()
    }

    /// Each row's label, as a number.
    ///
    /// # Errors
    /// If a line has no label, or one that is not a finite number.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let number = |row| finite(self.label(row)?).ok_or_else(|| self.not_a_number(row));
        self.rows.iter().map(number).collect()
    }

    fn label<'a>(&self, row: &'a Line) -> Result<&'a str> {
        match row.label.as_deref() {
            Some(label) if label.parse::<f64>().is_ok_and(|number| !number.is_finite()) => {
                Err(self.not_a_number(row))
            }
            Some(label) => Ok(label),
            None => Err(Error::on_line(&self.file, row.number, "the label is missing")),
        }
    }

    fn not_a_number(&self, row: &Line) -> Error {
        let label = quoted(row.label.as_deref().unwrap_or_default());
        Error::on_line(&self.file, row.number, format!("the label {label} is not a finite number"))
    }
}

/// The lines that are more than a comment, with their numbers.
fn content(text: &str, first_line: usize) -> impl Iterator<Item = (usize, &str)> {
    let uncommented = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    (first_line..).zip(uncommented).filter(|(_, line)| !line.is_empty())
}

fn split(line: &str) -> (Option<&str>, impl Iterator<Item = &str>) {
    let mut tokens = line.split_whitespace().peekable();
    let label = tokens.next_if(|token| !token.contains(':'));
    (label, tokens.filter(|token| !token.starts_with("qid:")))
}

fn entry(token: &str) -> Result<(usize, f64), String> {
    let refuse = |why: &str| format!("{} {why}", quoted(token));
    let (index, value) = token.split_once(':').ok_or_else(|| refuse("is not `index:value`"))?;
    let index = index.parse().ok().filter(|&index| index <= LARGEST_INDEX).ok_or_else(|| {
        refuse(&format!("needs a whole number from 0 to {LARGEST_INDEX} as its index"))
    })?;
    Ok((index, finite(value).ok_or_else(|| refuse("needs a finite number as its value"))?))
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
