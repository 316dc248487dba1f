//! Targets, before it is known whether they are classes or numbers.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use learnable_core::{Classes, quoted};

use super::origin::Origin;
use super::series::Series;
use crate::Result;
use crate::cells::{describe_gap, unguarded};

/// A target for each of some rows, or a gap: a column of a table, or the labels of an array.
#[derive(Clone, Debug)]
pub struct Targets {
    cells: Cells,
    /// Each row's place among the cells, if it has one. `None` takes them as they come.
    places: Option<Arc<[Option<usize>]>>,
}

#[derive(Clone, Debug)]
enum Cells {
    Column(TargetColumn),
    #[cfg_attr(not(feature = "read"), expect(dead_code))]
    Listed(Arc<dyn Listed>),
}

#[derive(Clone, Debug)]
pub(crate) struct TargetColumn {
    pub(crate) series: Arc<Series>,
    pub(crate) origin: Arc<Origin>,
    pub(crate) is_declared: bool,
}

/// The labels of a file that is no table.
pub(crate) trait Listed: Debug + Send + Sync {
    fn count(&self) -> usize;
    fn as_labels(&self) -> Result<Vec<Option<String>>>;
    fn as_numbers(&self) -> Result<Vec<Option<f64>>>;
}

/// Some names, and for each row the place of its own, if it has one.
struct Named {
    names: Vec<Option<String>>,
    places: Vec<Option<usize>>,
}

impl From<TargetColumn> for Targets {
    fn from(column: TargetColumn) -> Self {
        Self { cells: Cells::Column(column), places: None }
    }
}

/// Targets that are made in memory. Categories are classes, even if they look like numbers.
impl From<Series> for Targets {
    fn from(series: Series) -> Self {
        let (is_declared, origin) = (series.levels().is_some(), Origin::typed("the targets"));
        TargetColumn { series: series.into(), origin: origin.into(), is_declared }.into()
    }
}

impl Targets {
    #[cfg(feature = "read")]
    pub(crate) fn listed(labels: impl Listed + 'static) -> Self {
        Self { cells: Cells::Listed(Arc::new(labels)), places: None }
    }

    /// The targets at these places among the cells.
    pub(crate) fn placed(&self, places: impl Iterator<Item = Option<usize>>) -> Self {
        Self { cells: self.cells.clone(), places: Some(places.collect()) }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        match (&self.places, &self.cells) {
            (Some(places), _) => places.len(),
            (None, Cells::Column(column)) => column.series.cells.len(),
            (None, Cells::Listed(labels)) => labels.count(),
        }
    }

    /// Those of the given rows. A row that does not exist has none.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        match rows.iter().copied().eq(0..self.n_rows()) {
            true => self.clone(),
            false => self.placed(rows.iter().map(|&row| self.place(row))),
        }
    }

    /// How a message calls them, such as "the target `churn`".
    pub fn called(&self) -> String {
        match self.column().filter(|column| column.origin.writing.has_header) {
            Some(column) => format!("the target {}", quoted(&column.series.name)),
            None => "the target".into(),
        }
    }

    /// Where the target of `row` should stand, such as "line 7", for a message.
    pub fn whereabouts(&self, row: usize) -> String {
        let line = self.column().and_then(|column| column.origin.line(self.place(row)?));
        line.map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }

    /// Whether they are words, or were declared categorical.
    pub fn are_categories(&self) -> bool {
        self.column().is_some_and(|column| column.series.levels().is_some())
    }

    /// Holds a column of targets to the rules for features, so that one `tbd` among prices does not
    /// make each price a class. If they `are_classes` by the user's word, they may mix words and
    /// numbers.
    ///
    /// # Errors
    /// If they are mostly numbers but have another cell, or if `NA` may be a class: it stands among
    /// codes such as `EMEA`, beside empty cells, or in a fifth of the rows.
    pub fn require_clear(&self, are_classes: bool) -> Result<()> {
        self.column().map_or(Ok(()), |column| column.require_clear(are_classes))
    }

    /// Whether each row has a target.
    pub fn are_known(&self) -> Result<Vec<bool>> {
        if !self.are_categories()
            && let Ok(numbers) = self.numbers()
        {
            return Ok(numbers.iter().map(Option::is_some).collect());
        }
        let named = self.named(&[])?;
        Ok(named.spread(&named.names).map(|name| name.is_some()).collect())
    }

    /// Each row's number.
    ///
    /// # Errors
    /// If a target is neither a number nor missing.
    pub fn numbers(&self) -> Result<Vec<Option<f64>>> {
        let all = match &self.cells {
            Cells::Column(TargetColumn { series, origin, .. }) => {
                let numbers = series.as_numbers(&series.name, origin)?;
                numbers.iter().map(|&it| (!it.is_nan()).then_some(it)).collect()
            }
            Cells::Listed(labels) => labels.as_numbers()?,
        };
        Ok((0..self.n_rows()).map(|row| all[self.place(row)?]).collect())
    }

    /// The name of each row's class. Numbers get a decimal point and lose their thousands marks,
    /// unless they were declared categorical. A cell that spells one of a model's `own` classes is
    /// that class, even if it is `NA`.
    pub fn labels(&self, own: &[String]) -> Result<Vec<Option<String>>> {
        let named = self.named(own)?;
        Ok(named.spread(&named.names).map(Option::<&_>::cloned).collect())
    }

    /// The classes of the targets that are not missing, and each row's label if it has one.
    pub fn classes(&self) -> Result<(Classes, Vec<Option<usize>>)> {
        let named = self.named(&[])?;
        let classes = self.classes_of(&named);
        let known = Vec::from_iter(named.names.iter().flatten());
        let mut found = classes.labels(&known).into_iter();
        let labels =
            Vec::from_iter(named.names.iter().map(|it| it.as_ref().and_then(|_| found.next()?)));
        Ok((classes, named.spread(&labels).map(Option::<&_>::copied).collect()))
    }

    /// How many [`classes`](Self::classes) there are, and whether a name among them
    /// [is a code](Classes::is_code). A column of plain numbers is counted without naming each.
    pub fn count_classes(&self) -> Result<(usize, bool)> {
        let is_plain = self.column().is_some_and(|it| !it.series.spellings.has_codes);
        if is_plain
            && !self.are_categories()
            && let Ok(numbers) = self.numbers()
        {
            let mut numbers = Vec::from_iter(numbers.into_iter().flatten());
            numbers.sort_unstable_by(f64::total_cmp);
            return Ok((numbers.chunk_by(|a, b| a == b).count(), false));
        }
        let classes = self.classes_of(&self.named(&[])?);
        Ok((classes.len(), classes.names().iter().any(|name| Classes::is_code(name))))
    }

    /// `values`, which has one for each row, without its `Option`s.
    ///
    /// # Errors
    /// If one is missing. The message gives its line.
    pub fn without_gaps<T>(&self, values: Vec<Option<T>>) -> Result<Vec<T>> {
        let gap = |row| match self.column().zip(self.place(row)) {
            Some((TargetColumn { series, origin, .. }, row)) => {
                series.fault(origin, row, &describe_gap(series.spellings.get(row).unwrap_or("")))
            }
            None => learnable_core::Error::data(format!("row {row} has no value")).into(),
        };
        values.into_iter().enumerate().map(|(row, value)| value.ok_or_else(|| gap(row))).collect()
    }

    fn classes_of(&self, named: &Named) -> Classes {
        let mut is_used = vec![false; named.names.len()];
        named.places.iter().flatten().for_each(|&place| is_used[place] = true);
        let used = named.names.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let names = Vec::from_iter(used.filter_map(|(name, _)| name.as_ref()));
        match self.column().is_some_and(|column| column.is_declared) {
            true => Classes::as_written(&names),
            false => Classes::new(&names),
        }
    }

    fn named(&self, own: &[String]) -> Result<Named> {
        let (names, places) = match &self.cells {
            Cells::Column(column) => column.names(own)?,
            Cells::Listed(labels) => distinct(labels.as_labels()?),
        };
        Ok(Named {
            names: names.into_iter().map(|name| name.map(unguarded)).collect(),
            places: (0..self.n_rows()).map(|row| Some(places[self.place(row)?])).collect(),
        })
    }

    fn place(&self, row: usize) -> Option<usize> {
        match &self.places {
            Some(places) => *places.get(row)?,
            None => (row < self.n_rows()).then_some(row),
        }
    }

    fn column(&self) -> Option<&TargetColumn> {
        if let Cells::Column(column) = &self.cells { Some(column) } else { None }
    }
}

/// The distinct `names`, and the place of each among those.
fn distinct(names: Vec<Option<String>>) -> (Vec<Option<String>>, Vec<usize>) {
    let (mut distinct, mut known) = (Vec::new(), HashMap::new());
    let place = |name| {
        *known.entry(name).or_insert_with_key(|name| {
            distinct.push(Option::clone(name));
            distinct.len() - 1
        })
    };
    let places = names.into_iter().map(place).collect();
    (distinct, places)
}

impl Named {
    /// For each row, that of `values` which belongs to its name.
    fn spread<'a, T>(&'a self, values: &'a [Option<T>]) -> impl Iterator<Item = Option<&'a T>> {
        self.places.iter().map(|&place| values[place?].as_ref())
    }
}

impl TargetColumn {
    /// The class that each distinct cell names, and each row's place among those.
    fn names(&self, own: &[String]) -> Result<(Vec<Option<String>>, Vec<usize>)> {
        let Self { series, origin, .. } = self;
        if series.spellings.has_codes {
            series.require_spellings(origin)?;
        }
        let own = HashSet::<&str>::from_iter(own.iter().map(|it| &**it));
        let (gaps, decimal) = (&origin.gaps, origin.notation().decimal());
        let name = |cell: &str| match decimal.parse(cell) {
            _ if own.contains(cell) => Some(cell.into()),
            _ if series.levels().is_some() => (!gaps.among_words(cell)).then(|| cell.into()),
            Some(number) if gaps.has_code(number) => None,
            // Plain digits are kept as they are, since a long code would not survive as a double.
            Some(number) if cell.parse() != Ok(number) => Some(number.to_string()),
            _ => (!gaps.among_numbers(cell)).then(|| cell.into()),
        };
        let (texts, places) = series.distinct(decimal);
        Ok((texts.iter().map(|text| name(text)).collect(), places))
    }

    fn require_clear(&self, are_classes: bool) -> Result<()> {
        let Self { series, origin, is_declared } = self;
        match series.levels() {
            _ if are_classes || *is_declared => {}
            Some(_) => series.require_no_quantity(origin)?,
            None => return series.as_numbers(&series.name, origin).map(drop),
        }
        let is_code = |it: &String| {
            (2..=5).contains(&it.len())
                && it.bytes().all(|byte| byte.is_ascii_uppercase())
                && !["TRUE", "FALSE", "YES"].contains(&&**it)
        };
        let gaps_written = |text: Option<&'static str>| {
            let gaps = (0..series.cells.len()).filter(|&row| series.cells[row].is_nan());
            gaps.filter(move |&row| series.spellings.get(row) == text && !origin.is_empty_row(row))
        };
        let is_assumed = origin.writing.missing.is_none() && origin.gaps.among_words("NA");
        let is_doubtful = || {
            series.levels().is_some_and(|levels| levels.iter().all(is_code))
                || gaps_written(None).next().is_some()
                || 5 * gaps_written(Some("NA")).count() >= series.cells.len()
        };
        let fault = "is `NA`, which may be a class or a gap; set the option `missing` to `NA` if it \
                     is a gap, or to '' if only empty cells are";
        match gaps_written(Some("NA")).next().filter(|_| is_assumed && is_doubtful()) {
            Some(row) => Err(series.fault(origin, row, fault)),
            None => Ok(()),
        }
    }
}
