//! From the text of a cell to a number, without allocating.

use std::collections::HashMap;

use crate::features::levels::{NEW_LEVEL, RESPELT_LEVEL, folded, number_likeness};

/// Some levels, to be found by name just as a [`LevelIndex`](crate::LevelIndex) finds them.
#[derive(Debug)]
pub struct Levels {
    names: Vec<String>,
    exact: HashMap<Box<str>, u32>,
    numbers: HashMap<u64, u32>,
    words: HashMap<Box<str>, u32>,
    longest_word: usize,
}

impl Levels {
    /// An index of distinct `names`.
    pub fn new(names: &[String]) -> Self {
        let (mut numbers, mut words) = (HashMap::new(), HashMap::<Box<str>, _>::new());
        let respell = |code: &mut u32| *code |= RESPELT_LEVEL;
        for (name, place) in names.iter().zip(0..) {
            match number_likeness(name) {
                Some(bits) => numbers.entry(bits).and_modify(respell).or_insert(place),
                None => words.entry(folded(name).collect()).and_modify(respell).or_insert(place),
            };
        }
        let exact = names.iter().map(|name| name.as_str().into()).zip(0..).collect();
        let longest_word = words.keys().map(|word| word.len()).max().unwrap_or(0);
        Self { names: names.into(), exact, numbers, words, longest_word }
    }

    /// The levels, in the order of their codes.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The bytes that [`code`](Self::code) may write to its `room`.
    pub fn room(&self) -> usize {
        self.longest_word + char::MAX.len_utf8()
    }

    /// The [code](crate::LevelIndex::code) of `value`. `room` is working memory.
    #[inline]
    pub fn code(&self, value: &str, room: &mut String) -> u32 {
        self.exact.get(value).copied().or_else(|| self.lookalike(value, room)).unwrap_or(NEW_LEVEL)
    }

    fn lookalike(&self, value: &str, word: &mut String) -> Option<u32> {
        if let Some(bits) = number_likeness(value) {
            return self.numbers.get(&bits).copied();
        }
        word.clear();
        for letter in folded(value) {
            word.push(letter);
            (word.len() <= self.longest_word).then_some(())?;
        }
        self.words.get(word.as_str()).copied()
    }
}
