//! Knows a spreadsheet's rows of totals by their arithmetic, so that a firm called Total is a row.

use super::amount::{Amount, is_amount};
use super::number::Decimal;
use super::records::Record;

const LABELS: [&str; 16] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "all",
    "average",
    "mean",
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

/// Without a label, a sum of fewer numbers could be chance.
const LEAST_UNLABELLED: usize = 8;

/// Past a file's first part only so many columns are summed, lest each number be parsed twice.
const MOST_FOLLOWED: usize = 3;

/// The sums of the rows so far.
pub(super) struct Totals {
    columns: Vec<Sums>,
    /// A label such as `average` is a level once an ordinary row has had it.
    levels: Vec<&'static str>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    column: usize,
    all: Sum,
    since_subtotal: Sum,
    largest: f64,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    count: usize,
}

impl Totals {
    pub(super) fn new(width: usize) -> Self {
        let columns = (0..width).map(|column| Sums { column, ..Sums::default() }).collect();
        Self { columns, levels: Vec::new() }
    }

    /// Whether `record` sums up those before it. If not, it is added to them.
    pub(super) fn meet(&mut self, record: Record<'_>, decimal: Decimal, is_at_end: bool) -> bool {
        let label = label(record).filter(|label| !self.levels.contains(label));
        if (label.is_some() || is_at_end) && self.agree(record, decimal, label.is_some(), is_at_end)
        {
            self.columns.iter_mut().for_each(|sums| sums.since_subtotal = Sum::default());
            return true;
        }
        self.levels.extend(label);
        for sums in &mut self.columns {
            let Some(number) = number(record.cell(sums.column), decimal) else { continue };
            sums.largest = sums.largest.max(number.abs());
            for sum in [&mut sums.all, &mut sums.since_subtotal] {
                *sum = Sum { value: sum.value + number, count: sum.count + 1 };
            }
        }
        false
    }

    /// Keeps the last columns that have numbers, which most often have a total.
    pub(super) fn follow_few(&mut self) {
        self.columns.retain(|sums| sums.all.count > 0);
        self.columns.drain(..self.columns.len().saturating_sub(MOST_FOLLOWED));
    }

    /// The less else speaks for a total, the more of its numbers must agree.
    fn agree(
        &self,
        record: Record<'_>,
        decimal: Decimal,
        has_label: bool,
        is_at_end: bool,
    ) -> bool {
        let (mut numbers, mut sums_met, mut means_met, mut is_huge) = (0, 0, 0, false);
        // In a single column, 1, 2 and 3 are more likely a count than a sum.
        let least = if record.cells().filter(|cell| is_amount(cell)).count() > 1 { 2 } else { 3 };
        for &Sums { column, all, since_subtotal, largest } in &self.columns {
            let cell = record.cell(column);
            let Some(number) = number(cell, decimal).filter(|&it| it != 0.0) else { continue };
            // A spreadsheet sums the exact numbers, and shows each rounded.
            let rounding = rounding(cell, decimal).min(number.abs() / 100.0);
            let is_sum = |sum: Sum| {
                let slack = if has_label { rounding * (sum.count as f64).sqrt() } else { 0.0 };
                sum.count >= least && (sum.value - number).abs() <= slack + 1e-9 * number.abs()
            };
            numbers += 1;
            sums_met += usize::from(is_sum(all) || has_label && is_sum(since_subtotal));
            means_met += usize::from(
                all.count >= least && (all.value / all.count as f64 - number).abs() <= rounding,
            );
            is_huge |= all.count >= LEAST_UNLABELLED && number.abs() > 2.0 * largest;
        }
        match (has_label, is_at_end) {
            (true, true) => sums_met > 0 || 2 * means_met > numbers,
            (true, false) => 2 * sums_met > numbers,
            (false, _) => sums_met == numbers && is_huge,
        }
    }
}

fn label(record: Record<'_>) -> Option<&'static str> {
    const LONGEST: usize = 60;
    let is_words = |cell: &&str| cell.len() <= LONGEST && cell.contains(char::is_alphabetic);
    let last = record.cell(record.used_width().saturating_sub(1));
    let cells = record.filled().take(2).chain([last]).filter(is_words);
    cells.flat_map(|cell| cell.split(|c: char| !c.is_alphanumeric())).find_map(|word| {
        let is_it = |label: &&str| match word.is_ascii() {
            true => label.eq_ignore_ascii_case(word),
            false => word.chars().flat_map(char::to_lowercase).eq(label.chars()),
        };
        LABELS.into_iter().find(is_it)
    })
}

fn number(cell: &str, decimal: Decimal) -> Option<f64> {
    let has_digit = || cell.bytes().any(|byte| byte.is_ascii_digit());
    decimal.parse(cell).or_else(|| has_digit().then(|| Amount::of(cell).value(decimal))?)
}

/// One unit of the last digit that `cell` shows.
fn rounding(cell: &str, decimal: Decimal) -> f64 {
    let fraction = cell.split_once(decimal.mark()).map_or("", |(_, fraction)| fraction);
    0.1f64.powi(fraction.bytes().take_while(u8::is_ascii_digit).count().min(20) as i32)
}
