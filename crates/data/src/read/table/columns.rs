//! Turns the cells of one column into numbers, or into the numbers of levels.

use std::collections::{BTreeMap, HashMap, HashSet};

use learnable_core::{LevelIndex, Writing, quoted};

use super::Table;
use super::amount::{Amount, PERCENT, is_amount, marked_number};
use super::decimal::{Finding, ambiguous};
use super::number::Decimal;
use super::records::Record;
use crate::{Error, Result};

const WAYS_OUT: &str =
    "correct the cell, name it in the option `missing`, or declare the column `categorical`";

/// Reads a column of numbers, and holds them to one notation.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    unit: Option<String>,
    /// Whether a number other than 0 came without a unit. Beside `5%`, it could mean 5 or 0.05.
    has_plain: bool,
    has_fraction: bool,
    was_whole_in_training: bool,
    /// Whether the numbers so far had no unit, and none can be a code for a gap.
    is_plain: bool,
}

impl Numbers {
    /// For the column that was called `name` in training, if `table` holds new rows.
    pub(super) fn like(name: &str, table: &Table) -> Self {
        let Some(known) = &table.known else { return Self::default() };
        let unit = known.writing.units.get(name).cloned();
        let was_whole_in_training = known.writing.whole_columns.contains(name);
        Self { has_plain: unit.is_none(), unit, was_whole_in_training, ..Self::default() }
    }

    /// NaN is a gap.
    #[inline(always)]
    pub(super) fn read(&mut self, table: &Table, record: Record<'_>, column: usize) -> Result<f64> {
        // Nearly every cell is a plain number that tells nothing new of the column.
        if self.is_plain
            && let Some(number) = table.decimal().parse(record.cell(column))
            && (self.has_fraction || is_whole(number))
        {
            return Ok(number);
        }
        let number = self.read_any(table, record, column)?;
        self.is_plain = self.has_plain && self.unit.is_none() && !table.gaps.has_codes();
        Ok(number)
    }

    #[inline(never)]
    fn read_any(&mut self, table: &Table, record: Record<'_>, column: usize) -> Result<f64> {
        let number = match table.decimal().parse(record.cell(column)) {
            Some(number) if table.gaps.has_code(number) => return Ok(f64::NAN),
            Some(number) if self.unit.is_none() => {
                self.has_plain |= number != 0.0;
                number
            }
            _ => self.read_amount(table, record, column)?,
        };
        if !self.has_fraction && !is_whole(number) && !number.is_nan() {
            self.meet_fraction(table, record, column)?;
        }
        Ok(number)
    }

    #[cold]
    fn read_amount(&mut self, table: &Table, record: Record<'_>, column: usize) -> Result<f64> {
        let cell = record.cell(column);
        if table.gaps.among_numbers(cell) {
            return Ok(f64::NAN);
        }
        let amount = Amount::of(cell);
        let Some(number) = amount.value(table.decimal()) else {
            let way_out = match table.known.is_some() || table.is_categorical(column) {
                true => "numbers are needed here",
                false => WAYS_OUT,
            };
            return Err(table.not_a_number(record.line, column, cell, way_out));
        };
        let others = match (self.unit.as_deref(), amount.unit) {
            (Some(PERCENT), None) if number != 0.0 => Some(quoted(PERCENT)),
            (None, Some(PERCENT)) if self.has_plain => Some("no unit".into()),
            (Some(known), Some(own)) if known != own => Some(quoted(known)),
            _ => None,
        };
        if let Some(others) = others {
            let whose = if table.known.is_some() { "in training" } else { "above it" };
            let cell = quoted(cell);
            let fault =
                format!("is {cell}, but the numbers {whose} have {others}; write all alike");
            return Err(table.fault(record.line, column, &fault));
        }
        self.has_plain |= amount.unit.is_none() && number != 0.0;
        self.unit = self.unit.take().or(amount.unit.map(Into::into));
        Ok(number)
    }

    /// Where training had whole numbers, `4.098` needs more than an assumption to be a fraction.
    #[cold]
    fn meet_fraction(&mut self, table: &Table, record: Record<'_>, column: usize) -> Result<()> {
        let cell = record.cell(column);
        let has_reading = |decimal| Amount::of(cell).value(decimal).is_some();
        if self.was_whole_in_training
            && matches!(table.finding, Finding::Assumed(_))
            && [Decimal::Point, Decimal::Comma].into_iter().all(has_reading)
        {
            return Err(ambiguous(&table.file, record.line, column, cell));
        }
        self.has_fraction = true;
        Ok(())
    }

    pub(super) fn describe(&self, name: &str, writing: &mut Writing) {
        writing.units.extend(self.unit.clone().map(|unit| (name.into(), unit)));
        writing.whole_columns.extend((!self.has_fraction).then(|| name.into()));
    }
}

/// Unlike `fract`, this needs no call into the mathematics library.
#[inline]
fn is_whole(number: f64) -> bool {
    number == (number as i64) as f64
}

/// Reads a column of categories, and numbers its levels as they come.
#[derive(Default)]
pub(super) struct Levels {
    /// Each level's number, and the line on which it first came.
    codes: BTreeMap<String, (usize, usize)>,
}

impl Levels {
    /// NaN is a gap.
    pub(super) fn read(&mut self, table: &Table, record: Record<'_>, column: usize) -> f64 {
        let (cell, next) = (record.cell(column), self.codes.len());
        match self.codes.get(cell) {
            Some(&(code, _)) => code as f64,
            None if table.gaps.among_words(cell) => f64::NAN,
            None => self.codes.entry(cell.into()).or_insert((next, record.line)).0 as f64,
        }
    }

    /// The levels in sorted order, and by its number each one's place among them.
    pub(super) fn sorted(self) -> (Vec<String>, Vec<f64>) {
        let mut ranks = vec![0.0; self.codes.len()];
        self.codes.values().enumerate().for_each(|(rank, &(code, _))| ranks[code] = rank as f64);
        (self.codes.into_keys().collect(), ranks)
    }

    /// Refuses levels that are many numbers with a few oddities, such as `<0.5`, `5 cm` or `tbd`,
    /// in however many rows those stand. A few levels such as `2WD` and `4WD` are categories, and
    /// so are `1A`, `1B`, `2A` and on, where each number comes with several marks.
    pub(super) fn require_no_quantity(&self, table: &Table, column: usize) -> Result<()> {
        const FEW: usize = 5;
        const NUMBERS_PER_ODDITY: usize = 4;
        let (mut numbers, mut oddities, mut first) = (HashSet::new(), HashSet::new(), None);
        let mut has_plain = false;
        for (level, &(_, line)) in self.codes.iter().filter(|it| !table.gaps.among_numbers(it.0)) {
            if is_amount(level) {
                numbers.insert(&**level);
                has_plain = true;
                continue;
            }
            let marked = marked_number(level);
            numbers.extend(marked.map(|(number, _)| number));
            oddities.insert(marked.map_or((&**level, ""), |(_, marks)| marks));
            first = [first, Some((line, level))].into_iter().flatten().min();
        }
        let are_many = numbers.len() > FEW.max(self.codes.len() / 2)
            && numbers.len() >= NUMBERS_PER_ODDITY * oddities.len();
        let is_limit = |&(before, after): &(&str, &str)| {
            ["<", ">", "≤", "≥"].contains(&before) && after.is_empty()
        };
        match first.filter(|_| are_many || has_plain && oddities.iter().all(is_limit)) {
            Some((line, cell)) => Err(table.not_a_number(line, column, cell, WAYS_OUT)),
            None => Ok(()),
        }
    }
}

/// Reads a column of categories against the levels of training. Others are numbered after those.
pub(super) struct KnownLevels<'a> {
    index: LevelIndex<'a>,
    pub(super) levels: Vec<&'a str>,
    codes: HashMap<&'a str, f64>,
}

impl<'a> KnownLevels<'a> {
    pub(super) fn new(known: &'a [String]) -> Self {
        let levels = Vec::from_iter(known.iter().map(String::as_str));
        let codes = levels.iter().zip(0u32..).map(|(&level, code)| (level, code.into())).collect();
        Self { index: LevelIndex::new(known), levels, codes }
    }

    /// NaN is a gap, which a level of training never is.
    pub(super) fn read(&mut self, table: &Table, cell: &'a str) -> f64 {
        let as_number = || {
            self.index
                .find(&table.decimal().parse(cell).filter(|_| cell.contains(','))?.to_string())
        };
        *self.codes.entry(cell).or_insert_with(|| match table.gaps.among_words(cell) {
            true => f64::NAN,
            false => self.index.find(cell).or_else(as_number).unwrap_or_else(|| {
                self.levels.push(cell);
                self.levels.len() - 1
            }) as f64,
        })
    }
}

impl Table {
    fn not_a_number(&self, line: usize, column: usize, cell: &str, way_out: &str) -> Error {
        let fault = format!("is {}, which is not a finite number; {way_out}", quoted(cell));
        self.fault(line, column, &fault)
    }
}
