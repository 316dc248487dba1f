//! Knows a spreadsheet's rows of totals by their arithmetic, so that a firm called Total is a row.

use super::known::Known;
use super::records::Record;
use crate::cells::{Amount, Decimal};

/// Any word of a cell may be one of these, as in `Grand total`.
const LABELS: [&str; 13] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "somme",
    "suma",
    "totale",
    "totaal",
    "итого",
    "合计",
];

/// These are also grades and names, so they count only as a whole cell at the end of a file.
const STATISTICS: [&str; 9] =
    ["all", "average", "mean", "median", "count", "min", "max", "std", "stdev"];

/// Without a label, one number that agrees with fewer rows could be chance.
const MANY_ROWS: usize = 8;

/// Past a file's first part only so many columns are summed, lest each number be parsed twice.
const MOST_FOLLOWED: usize = 3;

/// The sums of the rows so far.
pub(super) struct Totals {
    columns: Vec<Sums>,
    /// A label is a level once an ordinary row has had it.
    levels: Vec<&'static str>,
    follows_total: bool,
    is_past_first_part: bool,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    column: usize,
    all: Sum,
    since_subtotal: Sum,
    largest: f64,
    last: f64,
    /// The number in the record that is being met.
    met: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    count: usize,
}

/// How the numbers of a record compare with the rows before it.
#[derive(Default)]
struct Agreement {
    numbers: usize,
    sums: usize,
    means: usize,
    rows: usize,
    /// Whether one of the sums is far larger than any number in its column.
    stands_out: bool,
}

impl Totals {
    pub(super) fn new(width: usize) -> Self {
        let columns = (0..width).map(|column| Sums { column, ..Sums::default() }).collect();
        Self { columns, levels: Vec::new(), follows_total: false, is_past_first_part: false }
    }

    /// Whether `record` sums up those before it. If not, it is added to them. The less else speaks
    /// for a total, the more of its numbers must agree.
    pub(super) fn meet(
        &mut self,
        record: Record<'_>,
        decimal: Decimal,
        known: Option<&Known>,
        is_at_end: bool,
    ) -> bool {
        let mut is_near_a_sum = false;
        for sums in &mut self.columns {
            sums.met = number(record.cell(sums.column), decimal);
            let is_near = |sum: Sum, it: f64| (sum.value - it).abs() < it.abs() / 10.0;
            is_near_a_sum |= sums
                .met
                .is_some_and(|it| is_near(sums.all, it) || is_near(sums.since_subtotal, it));
        }
        // To look for a label in every row of a large file would double the time that it takes.
        if self.is_past_first_part && !is_at_end && !is_near_a_sum {
            self.add();
            return false;
        }
        let label = label(record, known).filter(|label| !self.levels.contains(label));
        let is_total = (label.is_some() || is_at_end) && {
            let it = self.agreement(record, decimal, label.is_some());
            let all_agree = it.numbers > 0 && it.sums + it.means == it.numbers;
            match label {
                Some(label) if STATISTICS.contains(&label) => {
                    is_at_end && (self.follows_total || all_agree && it.rows >= MANY_ROWS)
                }
                Some(_) if it.rows < 3 && it.sums < 2 => false,
                Some(_) => 2 * it.sums > it.numbers || is_at_end && it.sums > 0,
                None => all_agree && it.stands_out && (it.rows >= MANY_ROWS || it.sums > 1),
            }
        };
        self.follows_total = is_total && is_at_end;
        if is_total {
            self.columns.iter_mut().for_each(|sums| sums.since_subtotal = Sum::default());
        } else {
            self.levels.extend(label);
            self.add();
        }
        is_total
    }

    /// Whether `first` is labelled as the total of the `others`, as in many official tables.
    pub(super) fn is_above<'a>(
        first: Record<'a>,
        others: impl Iterator<Item = Record<'a>>,
        decimal: Decimal,
        known: Option<&Known>,
    ) -> bool {
        label(first, known).is_some_and(|it| LABELS.contains(&it)) && {
            let mut totals = Self::new(first.width());
            others.for_each(|record| _ = totals.meet(record, decimal, known, false));
            totals.meet(first, decimal, known, false)
        }
    }

    /// Keeps the last columns that have numbers, which most often have a total.
    pub(super) fn follow_few(&mut self) {
        self.is_past_first_part = true;
        self.columns.retain(|sums| sums.all.count > 0);
        self.columns.drain(..self.columns.len().saturating_sub(MOST_FOLLOWED));
    }

    fn add(&mut self) {
        for sums in &mut self.columns {
            let Some(number) = sums.met else { continue };
            (sums.largest, sums.last) = (sums.largest.max(number.abs()), number);
            for sum in [&mut sums.all, &mut sums.since_subtotal] {
                *sum = Sum { value: sum.value + number, count: sum.count + 1 };
            }
        }
    }

    fn agreement(&self, record: Record<'_>, decimal: Decimal, has_label: bool) -> Agreement {
        let mut agreement = Agreement::default();
        for &Sums { column, all, since_subtotal, largest, last, met } in &self.columns {
            let cell = record.cell(column);
            // A counter goes on, and its 3 is no sum of 1 and 2.
            let is_telling = |&number: &f64| number != 0.0 && number != last + 1.0;
            let Some(number) = met.filter(is_telling) else { continue };
            // A spreadsheet sums the exact numbers, and shows each rounded.
            let rounding = rounding(cell, decimal).min(number.abs() / 100.0);
            let is_sum = |sum: Sum| {
                let slack = if has_label { rounding * (sum.count as f64).sqrt() } else { 0.0 };
                sum.count > 1 && (sum.value - number).abs() <= slack + 1e-9 * number.abs()
            };
            agreement.numbers += 1;
            agreement.rows = agreement.rows.max(all.count);
            if is_sum(all) || has_label && is_sum(since_subtotal) {
                agreement.sums += 1;
                agreement.stands_out |= number.abs() > 2.0 * largest;
            } else {
                agreement.means +=
                    usize::from((all.value / all.count as f64 - number).abs() <= rounding);
            }
        }
        agreement
    }
}

/// The label among the first two cells that `record` fills, or in its last. A level of the
/// training rows is none.
fn label(record: Record<'_>, known: Option<&Known>) -> Option<&'static str> {
    const LONGEST: usize = 60;
    let among = |labels: &[&'static str], word: &str| {
        labels.iter().copied().find(|label| match word.is_ascii() {
            true => label.eq_ignore_ascii_case(word),
            false => word.chars().flat_map(char::to_lowercase).eq(label.chars()),
        })
    };
    let last = record.cell(record.used_width().saturating_sub(1));
    let is_words = |cell: &&str| cell.len() <= LONGEST && cell.contains(char::is_alphabetic);
    record.filled().take(2).chain([last]).filter(is_words).find_map(|cell| {
        let mut words = cell.split(|c: char| !c.is_alphanumeric());
        among(&STATISTICS, cell.trim_end_matches(':'))
            .or_else(|| words.find_map(|word| among(&LABELS, word)))
            .filter(|_| !known.is_some_and(|known| known.has_level(cell)))
    })
}

fn number(cell: &str, decimal: Decimal) -> Option<f64> {
    decimal.parse(cell).or_else(|| Amount::of(cell).value(decimal))
}

/// One unit of the last digit that `cell` shows.
fn rounding(cell: &str, decimal: Decimal) -> f64 {
    let fraction = cell.split_once(decimal.mark()).map_or("", |(_, fraction)| fraction);
    0.1f64.powi(fraction.bytes().take_while(u8::is_ascii_digit).count().min(20) as i32)
}
