//! The parts of a date that a learner can use.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use learnable_core::Column;
use learnable_core::calendar::{DAY, MONTHS, WEEKDAYS};
use serde::{Deserialize, Serialize};

use crate::signal::Grouping;

pub(super) const YEAR: f64 = 365.2425 * DAY;

/// The parts of a column of times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calendar {
    /// The first is the trend. A column that tells nothing may have none.
    pub(super) parts: Vec<Part>,
    /// A time outside these years stands for none, as 9999-12-31 and 1900-01-01 often do.
    pub(super) years: (i32, i32),
}

impl Calendar {
    /// For the `seconds` of training; see [`parts`].
    pub(super) fn fit(
        seconds: &[f64],
        for_trees: bool,
        matters: impl Fn(&Grouping) -> bool,
    ) -> Self {
        let mut distinct = Vec::from_iter(seconds.iter().copied().filter(|it| !it.is_nan()));
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let tenth = distinct.len().div_ceil(10).min(distinct.len().saturating_sub(1) / 2);
        let [early, late] = [distinct.get(tenth), distinct.iter().nth_back(tenth)]
            .map(|it| Part::Trend.of(it.copied().unwrap_or(0.0)));
        let margin = (5.0 * (late - early)).max(30.0);
        let calendar =
            Self { parts: Vec::new(), years: ((early - margin) as i32, (late + margin) as i32) };
        let seconds = Vec::from_iter(seconds.iter().map(|&it| calendar.believed(it)));
        Self { parts: parts(&seconds, for_trees, matters), ..calendar }
    }

    /// The number, or the place of the level, of the part at this place.
    pub(super) fn of(&self, seconds: f64, part: usize) -> f64 {
        self.parts[part].of(self.believed(seconds))
    }

    fn believed(&self, seconds: f64) -> f64 {
        let years = f64::from(self.years.0)..f64::from(self.years.1);
        if years.contains(&Part::Trend.of(seconds)) { seconds } else { f64::NAN }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Part {
    /// The year with its fraction.
    Trend,
    /// The hour with its fraction.
    TimeOfDay,
    DayOfMonth,
    DayOfYear,
    // The others are categories.
    Weekday,
    Month,
    Hour,
}

/// The parts to give a learner of these `seconds` since 1970.
///
/// A cycle counts only if the rows go round it, since it would otherwise repeat the trend, and send
/// the next period back to the start. `matters` says whether the targets differ between groups of
/// rows. Trees get all cycles if one matters, for they can join them, and other learners just those.
fn parts(seconds: &[f64], for_trees: bool, matters: impl Fn(&Grouping) -> bool) -> Vec<Part> {
    let known = || seconds.iter().copied().filter(|it| !it.is_nan());
    let (first, last) = (known().fold(f64::MAX, f64::min), known().fold(f64::MIN, f64::max));
    let is_clock = first >= 0.0 && last <= DAY;
    let varies = |part: Part| {
        let mut values = known().map(|it| part.of(it));
        values.next().is_some_and(|one| values.any(|other| other != one))
    };
    let comes_round = |&part: &Part| {
        let days = (last - first) / DAY;
        let is_long = match part {
            Part::Hour | Part::TimeOfDay => days >= 1.0 || is_clock,
            // The weekday of each month's first day means nothing.
            Part::Weekday => days >= 13.0 && varies(Part::DayOfMonth),
            Part::DayOfMonth => days >= 55.0,
            _ => days >= 330.0,
        };
        is_long && varies(part)
    };
    let does_matter = |&part: &Part| {
        let values = seconds.iter().map(|&it| part.of(it));
        matters(&match part {
            Part::TimeOfDay => Grouping::of_numbers(&Vec::from_iter(values)),
            _ => Grouping::of_levels(values, 367),
        })
    };
    let mut cycles = match for_trees {
        true => {
            vec![Part::Month, Part::DayOfYear, Part::DayOfMonth, Part::Weekday, Part::TimeOfDay]
        }
        false => vec![Part::Month, Part::DayOfMonth, Part::Weekday, Part::Hour],
    };
    let trend = if is_clock { Part::TimeOfDay } else { Part::Trend };
    cycles.retain(|part| *part != trend && comes_round(part));
    if !(for_trees && cycles.iter().any(does_matter)) {
        cycles.retain(|part| !for_trees && does_matter(part));
    }
    [vec![trend], cycles].concat()
}

impl Part {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Trend => "trend",
            Self::TimeOfDay => "time of day",
            Self::DayOfMonth => "day of month",
            Self::DayOfYear => "day of year",
            Self::Weekday => "weekday",
            Self::Month => "month",
            Self::Hour => "hour",
        }
    }

    pub(super) fn column(self, name: String) -> Column {
        match self {
            Self::Weekday => Column::categorical(name, WEEKDAYS),
            Self::Month => Column::categorical(name, MONTHS),
            Self::Hour => Column::categorical(name, (0..24).map(|hour| format!("{hour:02}"))),
            _ => Column::numeric(name),
        }
    }

    /// The number, or the place of the level.
    fn of(self, seconds: f64) -> f64 {
        let civil = |part: fn(DateTime) -> i16| {
            let moment = Timestamp::from_second(seconds.floor() as i64);
            moment.map_or(f64::NAN, |moment| part(Offset::UTC.to_datetime(moment)).into())
        };
        match self {
            _ if seconds.is_nan() => f64::NAN,
            Self::Trend => 1970.0 + seconds / YEAR,
            Self::TimeOfDay => seconds.rem_euclid(DAY) / 3600.0,
            Self::DayOfMonth => civil(|it| it.day().into()),
            Self::DayOfYear => civil(DateTime::day_of_year),
            Self::Weekday => civil(|it| it.weekday().to_monday_zero_offset().into()),
            Self::Month => civil(|it| i16::from(it.month()) - 1),
            Self::Hour => civil(|it| it.hour().into()),
        }
    }
}
