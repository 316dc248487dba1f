//! Figures and users' names, as the page's sentences have them.

use learnable_report::{figure, shown};

/// These stand around a name until the page is escaped, and then become its markup. No name has
/// them itself, since [`shown`] removes control characters.
pub(super) const NAME_STARTS: char = '\u{2}';
pub(super) const NAME_ENDS: char = '\u{3}';

/// A user's text, which the page sets apart from the sentence around it.
pub(super) fn name(text: &str) -> String {
    const LONGEST: usize = 80;
    format!("{NAME_STARTS}{}{NAME_ENDS}", shown(text, LONGEST))
}

/// Such as `a, b and c`.
pub(super) fn joined(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

/// Such as `12,345`.
pub(super) fn count(count: usize) -> String {
    in_thousands(&count.to_string())
}

/// Such as `1 row` or `12,345 rows`.
pub(super) fn counted(how_many: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(how_many), if how_many == 1 { "" } else { "s" })
}

/// Four significant digits, but all those before the point.
pub(super) fn number(value: f64) -> String {
    match (1e3..1e12).contains(&value.abs()) {
        true if value < 0.0 => format!("−{}", number(-value)),
        true => in_thousands(&figure(value)),
        false => figure(value),
    }
}

/// Never 0% or 100% unless it is exactly that.
pub(super) fn percent(share: f64) -> String {
    let (percent, room) = (100.0 * share, 100.0 * share.min(1.0 - share).abs());
    let decimals = if room == 0.0 { 0.0 } else { (-room.log10().floor()).clamp(1.0, 5.0) };
    format!("{percent:.*}%", decimals as usize).replace('-', "−")
}

/// An AUC, a log loss or the like.
pub(super) fn decimal(value: f64) -> String {
    format!("{value:.3}").replace('-', "−")
}

fn in_thousands(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}
