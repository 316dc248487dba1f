//! Finds, among the levels that a model knows, the one that a new value stands for.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

/// The [code](LevelIndex::code) of a value that looks like no level.
pub const NEW_LEVEL: u32 = u32::MAX;
/// Added to the place of the first of some levels that look alike, it gives the code of their further
/// spellings.
pub const RESPELT_LEVEL: u32 = 1 << 31;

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

    /// The place that [`find`](Self::find) gives, or else a code beyond all places.
    #[doc(hidden)]
    pub fn code(&self, value: &str) -> u32 {
        self.exact.get(value).map_or_else(|| self.code_of_respelt(value), |&place| place as u32)
    }

    /// The code of a value that looks like `value`, and equals no level.
    #[doc(hidden)]
    pub fn code_of_respelt(&self, value: &str) -> u32 {
        match *self.lookalikes(value) {
            [] => NEW_LEVEL,
            [only] => only as u32,
            [first, ..] => RESPELT_LEVEL + first as u32,
        }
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
        number_likeness(level).map_or_else(|| Self::Word(folded(level).collect()), Self::Number)
    }
}

pub(crate) fn number_likeness(level: &str) -> Option<u64> {
    exact_number(level.trim()).map(f64::to_bits)
}

/// The letters of `level` in lower case, without blanks. Greek has two small sigmas for one capital.
pub(crate) fn folded(level: &str) -> impl Iterator<Item = char> {
    let letters = level.chars().filter(|it| !it.is_whitespace()).flat_map(char::to_lowercase);
    letters.map(|letter| if letter == 'ς' { 'σ' } else { letter })
}

/// The number that `name` spells, if no other whole number would be read as the same.
pub(crate) fn exact_number(name: &str) -> Option<f64> {
    // From 2⁵³ on, different integers share a double, and long codes would merge.
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    // Adding zero turns −0 into 0.
    name.parse::<f64>().ok().filter(|value| value.abs() < EXACT_INTEGERS).map(|value| value + 0.0)
}
