//! Finds, among the levels that a model knows, the one that a new value stands for.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

/// The levels of one column, to be found by name.
///
/// A value that equals no level stands for the one level that equals it as a number, or but for
/// case and blanks. Every model finds levels this way, so rows that are held out to certify it are
/// read just as new rows will be.
///
/// ```
/// let known = ["1", "True", "ab", "AB"].map(String::from);
/// let levels = learnable_core::LevelIndex::new(&known);
/// assert_eq!(["1.0", "TRUE", "AB", "Ab", "2"].map(|it| levels.find(it)), [
///     Some(0), Some(1), Some(3), None, None
/// ]);
/// ```
#[derive(Clone, Debug)]
pub struct LevelIndex<'a> {
    levels: &'a [String],
    exact: HashMap<&'a str, usize>,
    /// Clean files never need it.
    alike: OnceCell<HashMap<Likeness, Vec<usize>>>,
}

impl<'a> LevelIndex<'a> {
    /// An index of distinct `levels`.
    pub fn new(levels: &'a [String]) -> Self {
        let exact = levels.iter().map(String::as_str).zip(0..).collect();
        Self { levels, exact, alike: OnceCell::new() }
    }

    /// The place of the level that `value` stands for, if there is one.
    pub fn find(&self, value: &str) -> Option<usize> {
        self.exact.get(value).copied().or_else(|| match *self.lookalikes(value) {
            [only] => Some(only),
            _ => None,
        })
    }

    /// The places, ascending, of all levels that equal `value` as numbers, or but for case and blanks.
    #[doc(hidden)]
    pub fn lookalikes(&self, value: &str) -> &[usize] {
        // A column of free text has none, and its values are long.
        if self.levels.is_empty() {
            return &[];
        }
        let alike = || {
            let mut alike = HashMap::<_, Vec<_>>::new();
            for (place, level) in self.levels.iter().enumerate() {
                alike.entry(Likeness::of(level)).or_default().push(place);
            }
            alike
        };
        self.alike.get_or_init(alike).get(&Likeness::of(value)).map_or(&[], Vec::as_slice)
    }
}

/// The places, ascending, of the `levels` that a model must keep if it tests only those for which
/// `is_tested` holds. Were a level dropped that looks like a tested one, it would be taken for it.
pub fn levels_to_keep(levels: &[String], is_tested: impl Fn(usize) -> bool) -> Vec<usize> {
    let places = 0..levels.len();
    let likeness = |place: usize| Likeness::of(&levels[place]);
    let tested: HashSet<_> = places.clone().filter(|&at| is_tested(at)).map(likeness).collect();
    places.filter(|&at| !tested.is_empty() && tested.contains(&likeness(at))).collect()
}

/// What two spellings of one value share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Likeness {
    Number(u64),
    Word(String),
}

impl Likeness {
    fn of(level: &str) -> Self {
        match exact_number(level.trim()) {
            Some(number) => Self::Number(number.to_bits()),
            None => Self::Word(level.split_whitespace().collect::<String>().to_lowercase()),
        }
    }
}

/// The number that `name` spells, if no other whole number would be read as the same.
pub(crate) fn exact_number(name: &str) -> Option<f64> {
    // From 2⁵³ on, different integers share a double, and long codes would merge.
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    // Adding zero turns −0 into 0.
    name.parse::<f64>().ok().filter(|value| value.abs() < EXACT_INTEGERS).map(|value| value + 0.0)
}
