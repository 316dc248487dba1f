//! The parts of a date in a program, by arithmetic that ONNX has too.
//!
//! The calendar repeats every 400 years. With years that begin in March, the leap day comes last, so
//! a day's place in its year gives its month (Hinnant, 2013). All numbers are whole, and so exact.

use jiff::civil::date;
use jiff::{Span, Timestamp};
use learnable_core::calendar::DAY;
use learnable_core::program::{Binary, Builder, Category, Cell, Codes, Field, Unary, Value};

use super::calendar::{Calendar, Part, YEAR};

const DAYS_IN_400_YEARS: f64 = 146_097.0;
/// From the first of March of the year 0 to 1970, which began on a Thursday.
const DAYS_TO_1970: f64 = 719_468.0;
const THURSDAY: f64 = 3.0;

impl Calendar {
    /// A field for each part. Operators that none of them needs are never run.
    pub(super) fn lower(&self, builder: &mut Builder, seconds: Cell) -> Vec<Field> {
        let seconds = builder.pick([seconds]);
        let years = builder.with(Binary::Divide, seconds, [YEAR]);
        let trend = builder.with(Binary::Add, years, [1970.0]);
        let believed = [self.years.0, self.years.1].map(f64::from);
        let [seconds, trend] = [seconds, trend].map(|it| only_if(builder, it, trend, believed));
        let (days, clock) = divide(builder, seconds, DAY);
        let time_of_day = builder.with(Binary::Divide, clock, [3600.0]);

        let [first, last] = [Timestamp::MIN, Timestamp::MAX].map(|it| it.as_second() as f64);
        let [days, clock] =
            [days, clock].map(|it| only_if(builder, it, seconds, [first, last + 1.0]));
        let hour = divide(builder, clock, 3600.0).0;
        let from_monday = builder.with(Binary::Add, days, [THURSDAY]);
        let weekday = divide(builder, from_monday, 7.0).1;
        let [month, day_of_month, day_of_year] = civil(builder, days);

        let field = |part: &Part| {
            let cell = match part {
                Part::Trend => trend.cell(0),
                Part::TimeOfDay => time_of_day.cell(0),
                Part::DayOfMonth => day_of_month,
                Part::DayOfYear => day_of_year,
                Part::Weekday => weekday.cell(0),
                Part::Month => month,
                Part::Hour => hour.cell(0),
            };
            part.column(String::new()).levels().map_or(Field::Number(cell), |levels| {
                let listed = levels.iter().cloned().map(Some).collect();
                Field::Category(Category::coded(cell, Codes { listed, other: None, gap: None }))
            })
        };
        self.parts.iter().map(field).collect()
    }
}

/// `value` where `tested` lies from the first of the `ends` to below the second, and else a gap.
fn only_if(builder: &mut Builder, value: Value, tested: Value, ends: [f64; 2]) -> Value {
    let [has_begun, has_ended] = ends.map(|end| builder.with(Binary::Reaches, tested, [end]));
    let is_within = builder.combine(Binary::Exceeds, has_begun, has_ended);
    let gap = builder.constant([f64::NAN]);
    builder.choose(is_within, value, gap)
}

/// The whole quotient, rounded down, and the remainder.
fn divide(builder: &mut Builder, value: Value, divisor: f64) -> (Value, Value) {
    let exact = builder.with(Binary::Divide, value, [divisor]);
    let quotient = builder.map(Unary::Floor, exact);
    let taken = builder.with(Binary::Multiply, quotient, [divisor]);
    (quotient, builder.combine(Binary::Subtract, value, taken))
}

/// The month from 0, and the days of the month and of the year from 1, for `days` since 1970.
fn civil(builder: &mut Builder, days: Value) -> [Cell; 3] {
    let days = builder.with(Binary::Add, days, [DAYS_TO_1970]);
    let day = divide(builder, days, DAYS_IN_400_YEARS).1;
    let mut without_leap_days = day;
    for (every, change) in
        [(1460.0, Binary::Subtract), (36_524.0, Binary::Add), (146_096.0, Binary::Subtract)]
    {
        let count = divide(builder, day, every).0;
        without_leap_days = builder.combine(change, without_leap_days, count);
    }
    let year = divide(builder, without_leap_days, 365.0).0;

    // A second list of days serves the years that follow a leap day.
    let first_day = |year: i16| {
        let days_before = 365 * i32::from(year) + i32::from(year / 4 - year / 100);
        vec![f64::from(days_before - 366 * i32::from(date(year, 1, 1).in_leap_year()))]
    };
    let first_day = table(builder, year, (0..400).map(first_day));
    let place = builder.combine(Binary::Subtract, day, first_day);
    let parts = |(year, days): (i16, i32)| {
        let it = date(year, 3, 1).saturating_add(Span::new().days(days));
        vec![f64::from(it.month() - 1), it.day().into(), it.day_of_year().into()]
    };
    let all_days = [2023, 2024].into_iter().flat_map(|year| (0..366).map(move |days| (year, days)));
    let parts = table(builder, place, all_days.map(parts));
    [0, 1, 2].map(|at| parts.cell(at))
}

fn table(builder: &mut Builder, place: Value, rows: impl Iterator<Item = Vec<f64>>) -> Value {
    let listed = Vec::from_iter(rows);
    let gap = vec![f64::NAN; listed[0].len()];
    builder.lookup(place.cell(0), Codes { listed, other: gap.clone(), gap })
}
