//! Turns the cells of one column into numbers, or into the numbers of levels.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use learnable_core::{LevelIndex, TimeForm, Writing, quoted};

use super::amount::{Amount, PERCENT, is_amount, marked_number, unit_called};
use super::{Decimal, Fault, Finding, Gaps, Notation};

/// Reads a column of numbers, and holds them to one notation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbers {
    unit: Option<Cow<'static, str>>,
    /// Whether a number other than 0 came without a unit. Beside `5%`, it could mean 5 or 0.05.
    has_plain: bool,
    has_fraction: bool,
    was_whole_in_training: bool,
    /// Whether the numbers so far had no unit, and none can be a code for a gap.
    is_plain: bool,
    /// If the numbers are seconds, how those are written.
    time: Option<TimeForm>,
}

impl Numbers {
    /// For the column that was called `name` in `training`, if these are new rows.
    pub(crate) fn like(name: &str, training: Option<&Writing>) -> Self {
        let Some(training) = training else { return Self::default() };
        let unit = training.units.get(name).map(|unit| unit_called(unit));
        let was_whole_in_training = training.whole_columns.contains(name);
        Self { has_plain: unit.is_none(), unit, was_whole_in_training, ..Self::default() }
    }

    /// For the `cells` of the model's feature `name`, which may be times.
    pub(crate) fn of_feature(
        name: &str,
        notation: &Notation<'_>,
        cells: impl Iterator<Item: AsRef<str>>,
    ) -> Self {
        match notation.time_form(name, cells) {
            None => Self::like(name, notation.training),
            time => Self { time, ..Self::default() },
        }
    }

    /// As it would be after it had read `numbers` in that `unit`.
    pub(crate) fn after(numbers: &[f64], unit: Option<String>) -> Self {
        let has_fraction = numbers.iter().any(|&it| !is_whole(it) && !it.is_nan());
        Self { unit: unit.map(Cow::from), has_fraction, ..Self::default() }
    }

    /// Whether a plain `number`, written as `cell`, tells nothing new of the column. Nearly all are such.
    #[inline(always)]
    pub(crate) fn expects<'a>(&self, number: f64, cell: impl FnOnce() -> &'a [u8]) -> bool {
        self.is_plain && (self.has_fraction || is_whole(number) && !ends_like_thousands(cell()))
    }

    /// NaN is a gap.
    #[inline(always)]
    pub(crate) fn read(&mut self, notation: &Notation<'_>, cell: &str) -> Result<f64, Fault> {
        if self.is_plain
            && let Some(number) = notation.decimal().parse(cell)
            && self.expects(number, || cell.as_bytes())
        {
            return Ok(number);
        }
        let number = self.read_any(notation, cell)?;
        self.is_plain = self.has_plain && self.unit.is_none() && !notation.gaps.has_codes();
        Ok(number)
    }

    #[inline(never)]
    fn read_any(&mut self, notation: &Notation<'_>, cell: &str) -> Result<f64, Fault> {
        if let Some(form) = self.time {
            return super::time::read_time(cell, form, notation.gaps);
        }
        let number = match notation.decimal().parse(cell) {
            Some(number) if notation.gaps.has_code(number) => return Ok(f64::NAN),
            Some(number) if self.unit.is_none() => {
                self.has_plain |= number != 0.0;
                number
            }
            _ => self.read_amount(notation, cell)?,
        };
        let has_three_decimals = || {
            let numeral = Amount::of(cell).numeral;
            ends_like_thousands(numeral.as_bytes()) && numeral.contains(notation.decimal().mark())
        };
        if !self.has_fraction && !number.is_nan() && (!is_whole(number) || has_three_decimals()) {
            self.meet_fraction(notation, cell)?;
        }
        Ok(number)
    }

    #[cold]
    fn read_amount(&mut self, notation: &Notation<'_>, cell: &str) -> Result<f64, Fault> {
        if notation.gaps.among_numbers(cell) {
            return Ok(f64::NAN);
        }
        let amount = Amount::of(cell);
        let number = amount.value(notation.decimal()).ok_or(Fault::NotANumber)?;
        let others = match (self.unit.as_deref(), amount.unit) {
            (Some(PERCENT), None) if number != 0.0 => Some(quoted(PERCENT)),
            (None, Some(PERCENT)) if self.has_plain => Some("no unit".into()),
            (Some(known), Some(own)) if known != own => Some(quoted(known)),
            _ => None,
        };
        if let Some(others) = others {
            let whose = if notation.training.is_some() { "in training" } else { "above it" };
            return Err(Fault::OtherUnit(format!("the numbers {whose} have {others}").into()));
        }
        self.has_plain |= amount.unit.is_none() && number != 0.0;
        self.unit = self.unit.take().or_else(|| amount.unit.map(Into::into));
        Ok(number)
    }

    /// Where training had whole numbers, `4.098` needs more than an assumption to be a fraction.
    #[cold]
    fn meet_fraction(&mut self, notation: &Notation<'_>, cell: &str) -> Result<(), Fault> {
        let has_reading = |decimal| Amount::of(cell).value(decimal).is_some();
        if self.doubts_fractions(notation)
            && [Decimal::Point, Decimal::Comma].into_iter().all(has_reading)
        {
            return Err(Fault::Ambiguous);
        }
        self.has_fraction = true;
        Ok(())
    }

    fn doubts_fractions(&self, notation: &Notation<'_>) -> bool {
        self.was_whole_in_training && matches!(notation.finding, Finding::Assumed(_))
    }

    /// Whether it is sure to take every cell that `other` has taken.
    pub(crate) fn would_take_those_of(&self, other: &Self, notation: &Notation<'_>) -> bool {
        notation.training.is_none()
            || self.unit == other.unit && !(other.has_fraction && self.doubts_fractions(notation))
    }

    pub(crate) fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    pub(crate) fn describe(&self, name: &str, writing: &mut Writing) {
        writing.units.extend(self.unit().map(|unit| (name.into(), unit.into())));
        writing.whole_columns.extend((!self.has_fraction).then(|| name.into()));
    }
}

/// As `12.000` does, which is whole under either mark.
#[inline]
pub(crate) fn ends_like_thousands(cell: &[u8]) -> bool {
    matches!(cell, [.., b'.' | b',', _, _, _])
}

/// Unlike `fract`, this needs no call into the mathematics library.
#[inline]
fn is_whole(number: f64) -> bool {
    number == (number as i64) as f64
}

/// Reads a column of categories, and numbers its levels as they come.
#[derive(Default)]
pub(crate) struct Levels {
    /// Each level's number, and the place at which it first came.
    codes: BTreeMap<String, (usize, usize)>,
}

impl Levels {
    /// NaN is a gap. `place` is the cell's line or row.
    pub(crate) fn read(&mut self, gaps: &Gaps, cell: &str, place: usize) -> f64 {
        let next = self.codes.len();
        match self.codes.get(cell) {
            Some(&(code, _)) => code as f64,
            None if gaps.among_words(cell) => f64::NAN,
            None => self.codes.entry(cell.into()).or_insert((next, place)).0 as f64,
        }
    }

    /// The levels in sorted order. The `cells` that were read become places among them.
    pub(crate) fn sorted<'a>(self, cells: impl IntoIterator<Item = &'a mut f64>) -> Vec<String> {
        let mut ranks = vec![0.0; self.codes.len()];
        self.codes.values().enumerate().for_each(|(rank, &(code, _))| ranks[code] = rank as f64);
        cells.into_iter().filter(|it| !it.is_nan()).for_each(|it| *it = ranks[*it as usize]);
        self.codes.into_keys().collect()
    }

    /// Each level, after the place at which it first came.
    pub(crate) fn places(&self) -> impl ExactSizeIterator<Item = (usize, &str)> {
        self.codes.iter().map(|(level, &(_, place))| (place, level.as_str()))
    }
}

/// If the `levels` are many numbers with a few oddities, such as `<0.5`, `5 cm` or `tbd`, in however
/// many rows those stand, the oddity with the first place. A few levels such as `2WD` and `4WD` are
/// categories, and so are `1A`, `1B`, `2A` and on, where each number comes with several marks.
pub(crate) fn first_oddity<'a>(
    levels: impl ExactSizeIterator<Item = (usize, &'a str)>,
    gaps: &Gaps,
) -> Option<(usize, &'a str)> {
    const FEW: usize = 5;
    const NUMBERS_PER_ODDITY: usize = 4;
    let (mut numbers, mut oddities, mut first) = (HashSet::new(), HashSet::new(), None);
    let (count, mut has_plain) = (levels.len(), false);
    for (place, level) in levels.filter(|(_, level)| !gaps.among_numbers(level)) {
        if is_amount(level) {
            numbers.insert(level);
            has_plain = true;
            continue;
        }
        let marked = marked_number(level);
        numbers.extend(marked.map(|(number, _)| number));
        oddities.insert(marked.map_or((level, ""), |(_, marks)| marks));
        // A column of names has shown what it is long before its end.
        if oddities.len() > FEW && NUMBERS_PER_ODDITY * oddities.len() > count {
            return None;
        }
        first = [first, Some((place, level))].into_iter().flatten().min();
    }
    let are_many =
        numbers.len() > FEW.max(count / 2) && numbers.len() >= NUMBERS_PER_ODDITY * oddities.len();
    let is_limit = |&(before, after): &(&str, &str)| {
        ["<", ">", "≤", "≥"].contains(&before) && after.is_empty()
    };
    first.filter(|_| are_many || has_plain && oddities.iter().all(is_limit))
}

/// Reads a column of categories against the levels of training. Others are numbered after those.
pub(crate) struct KnownLevels<'a> {
    index: LevelIndex<'a>,
    pub(crate) levels: Vec<&'a str>,
    codes: HashMap<&'a str, f64>,
}

impl<'a> KnownLevels<'a> {
    pub(crate) fn new(known: &'a [String]) -> Self {
        let levels = Vec::from_iter(known.iter().map(String::as_str));
        let codes = levels.iter().zip(0u32..).map(|(&level, code)| (level, code.into())).collect();
        Self { index: LevelIndex::new(known), levels, codes }
    }

    /// NaN is a gap, which a level of training never is.
    pub(crate) fn read(&mut self, notation: &Notation<'_>, cell: &'a str) -> f64 {
        let as_number = || {
            let number = notation.decimal().parse(cell).filter(|_| cell.contains(','))?;
            self.index.find(&number.to_string())
        };
        *self.codes.entry(cell).or_insert_with(|| match notation.gaps.among_words(cell) {
            true => f64::NAN,
            false => self.index.find(cell).or_else(as_number).unwrap_or_else(|| {
                self.levels.push(cell);
                self.levels.len() - 1
            }) as f64,
        })
    }
}
