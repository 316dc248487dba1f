//! Names as people type them.

use crate::{Error, Result, quoted};

/// The least Jaro-Winkler similarity at which a name is taken for a slip of the hand.
const SIMILAR: f64 = 0.8;

/// Whether two names differ only in case, in `-` against `_`, or in blanks around them.
pub(crate) fn same(a: &str, b: &str) -> bool {
    plain(a) == plain(b)
}

/// What to tell someone who typed a name that is not among `known`.
pub(crate) fn advice(typed: &str, known: &[&str]) -> String {
    if known.is_empty() {
        return "it has none".into();
    }
    let similarity = |name: &str| similarity(&plain(typed), &plain(name));
    // Of equals, `max_by` takes the last, and the first is the more common choice.
    let nearest = known.iter().rev().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    match nearest.filter(|name| similarity(name) >= SIMILAR) {
        Some(name) => format!("did you mean `{name}`? There are: {}", known.join(", ")),
        None => format!("there are: {}", known.join(", ")),
    }
}

fn similarity(a: &str, b: &str) -> f64 {
    // In a short name, Jaro's measure takes two swapped letters for two wrong ones.
    let is_swap = strsim::osa_distance(a, b) == 1 && strsim::levenshtein(a, b) == 2;
    if is_swap { 1.0 } else { strsim::jaro_winkler(a, b) }
}

fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

/// The place of `name` among the `known` names, each of which is a `noun`.
///
/// # Errors
/// If it is not there. The message gives the nearest name and all others.
pub fn find_name(noun: &str, name: &str, known: &[&str]) -> Result<usize> {
    known.iter().position(|known| same(known, name)).ok_or_else(|| {
        let (name, advice) = (quoted(name), advice(name, known));
        Error::unsupported(format!("there is no {noun} {name}; {advice}"))
    })
}
