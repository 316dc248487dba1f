//! The words and word pairs of a column's texts, and their TF-IDF.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::columns::columns_of;
use crate::one_hot::other_kind;

/// A term of fewer rows tells little of a new one, and may be somebody's name or number.
pub(crate) const LEAST_ROWS: u32 = 4;
/// Fewer groups are more likely sites than people, and would share too few words.
const MANY_GROUPS: usize = 20;
const MOST_WORDS: usize = 100_000;
const MOST_PAIRS: usize = 20_000;
/// Less text than this is not worth a thread.
const BYTES_PER_TASK: usize = 1 << 18;
/// Stands for a word that is no term.
const UNKNOWN: u32 = u32::MAX;

/// The distinct texts that some rows have in a column, the first of which is the empty one of gaps.
pub(crate) struct Documents<'a> {
    texts: Vec<&'a str>,
    pub(super) of_row: Vec<usize>,
}

impl<'a> Documents<'a> {
    pub(crate) fn of(features: &'a Features, at: usize) -> Result<Self> {
        let column = &columns_of(features)?[at];
        let levels = column.levels().ok_or_else(|| other_kind(column))?;
        let (mut texts, mut places) = (vec![""], vec![0; levels.len()]);
        let mut place = |level: usize| {
            if places[level] == 0 {
                places[level] = texts.len();
                texts.push(&levels[level]);
            }
            places[level]
        };
        let cells = features.cells().iter().map(|row| row.get(at));
        let of_row = cells.map(|it| if it.is_nan() { 0 } else { place(it as usize) }).collect();
        Ok(Self { texts, of_row })
    }

    /// What `work` gives for each of some runs of the texts, in order.
    fn in_runs<R: Send>(&self, work: impl Fn(&[&str]) -> R + Sync + Send) -> Vec<R> {
        match self.texts.iter().map(|text| text.len()).sum::<usize>() / BYTES_PER_TASK {
            ..2 => vec![work(&self.texts)],
            tasks => {
                let tasks = tasks.min(2 * rayon::current_num_threads());
                self.texts.par_chunks(self.texts.len().div_ceil(tasks)).map(work).collect()
            }
        }
    }

    /// The distinct words, and each text as places among those.
    fn spelled(&self) -> (Vec<String>, Vec<Vec<u32>>) {
        let runs = self.in_runs(|texts| {
            let mut words = Lexicon::default();
            let texts = Vec::from_iter(texts.iter().map(|it| spell(it, |word| words.place(word))));
            (words.into_list(), texts)
        });
        let (mut words, mut all) = (Lexicon::default(), Vec::new());
        for (own, mut texts) in runs {
            let places = Vec::from_iter(own.iter().map(|word| words.place(word)));
            texts.iter_mut().flatten().for_each(|word| *word = places[*word as usize]);
            all.extend(texts);
        }
        (words.into_list(), all)
    }
}

/// The `place` of each word of `text`, in lower case. Unicode's annex 29 says where words end, so in
/// a script without blanks each character is one.
fn spell(text: &str, place: impl FnMut(&str) -> u32) -> Vec<u32> {
    text.to_lowercase().unicode_words().map(place).collect()
}

/// Numbers words as they come.
#[derive(Default)]
struct Lexicon(HashMap<String, u32>);

impl Lexicon {
    fn place(&mut self, word: &str) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(word).copied().unwrap_or_else(|| *self.0.entry(word.into()).or_insert(next))
    }

    fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(word, place)| list[place as usize] = word);
        list
    }
}

/// The terms of a column: words, and then pairs of those.
///
/// A term that a text has c times, and that d of n training rows have, gets
/// (1 + ln c)(1 + ln((1 + n)/(1 + d))). Each text's values are then scaled to length 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Terms {
    words: Vec<String>,
    /// The places of each pair's words, one after the other, in ascending order of pairs.
    #[serde(with = "learnable_core::packed")]
    pairs: Vec<u32>,
    /// The second factor, for each term.
    #[serde(with = "learnable_core::packed")]
    rarities: Vec<f32>,
    #[serde(skip)]
    index: OnceLock<Index>,
}

#[derive(Clone, Debug)]
struct Index {
    words: HashMap<String, u32>,
    pairs: HashMap<u64, u32>,
}

impl PartialEq for Terms {
    fn eq(&self, other: &Self) -> bool {
        (&self.words, &self.pairs, &self.rarities) == (&other.words, &other.pairs, &other.rarities)
    }
}

impl Terms {
    /// The terms of `sample`, which has the `documents`, and the TF-IDF of each distinct one.
    pub(super) fn fit(documents: &Documents<'_>, sample: &Sample<()>) -> (Self, CsMat<f64>) {
        let written = by_author(sample, |row| Some(documents.of_row[row]));
        let authors = Vec::from_iter(written.chunk_by(|a, b| a.0 == b.0));
        let (all, mut texts) = documents.spelled();

        let (mut rows, mut last_author) = (vec![0; all.len()], vec![None; all.len()]);
        for &(author, text) in &written {
            for &word in &texts[text] {
                if last_author[word as usize].replace(author) != Some(author) {
                    rows[word as usize] += 1;
                }
            }
        }
        let words = commonest(all.iter().zip(0usize..).zip(rows), MOST_WORDS);
        let mut places = vec![UNKNOWN; all.len()];
        words.iter().zip(0..).for_each(|(&((_, old), _), new)| places[old] = new);
        texts.iter_mut().flatten().for_each(|word| *word = places[*word as usize]);

        let distinct_pairs = |own: &&[(usize, usize)]| {
            let mut pairs =
                Vec::from_iter(own.iter().flat_map(|&(_, text)| pairs_of(&texts[text])));
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        };
        let mut pairs: Vec<_> = authors.par_iter().flat_map_iter(distinct_pairs).collect();
        pairs.par_sort_unstable();
        let total = |run: &[u64]| (run[0], run.len() as u32);
        let pairs = commonest(pairs.chunk_by(|a, b| a == b).map(total), MOST_PAIRS);

        let n_rows = authors.len() as f64;
        let rarity = |rows: u32| (1.0 + ((1.0 + n_rows) / (1.0 + f64::from(rows))).ln()) as f32;
        let rows = words.iter().map(|it| it.1).chain(pairs.iter().map(|it| it.1));
        let terms = Self {
            words: words.iter().map(|&((word, _), _)| word.clone()).collect(),
            pairs: pairs.iter().flat_map(|&(pair, _)| [(pair >> 32) as u32, pair as u32]).collect(),
            rarities: rows.map(rarity).collect(),
            index: OnceLock::new(),
        };
        let rows = terms.matrix(texts.par_iter().map(|text| terms.weigh(text)).collect());
        (terms, rows)
    }

    pub(super) fn count(&self) -> usize {
        self.rarities.len()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.pairs.len() == 2 * self.count().saturating_sub(self.words.len())
            && self.words.len() <= self.count()
            && self.pairs.iter().all(|&word| (word as usize) < self.words.len())
            && self.rarities.iter().all(|rarity| rarity.is_finite() && *rarity > 0.0)
    }

    /// Each term, with a blank between the words of a pair.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let word = |place: u32| &self.words[place as usize];
        let pairs = self.pairs.chunks(2).map(move |it| format!("{} {}", word(it[0]), word(it[1])));
        self.words.iter().cloned().chain(pairs)
    }

    /// Such as "TF-IDF of 90 words and 12 word pairs".
    pub(super) fn treatment(&self) -> String {
        format!("TF-IDF of {} words and {} word pairs", self.words.len(), self.pairs.len() / 2)
    }

    /// The TF-IDF of each of the distinct `documents`.
    pub(super) fn of(&self, documents: &Documents<'_>) -> CsMat<f64> {
        let words = &self.index().words;
        let weigh =
            |text: &&str| self.weigh(&spell(text, |it| words.get(it).map_or(UNKNOWN, |&at| at)));
        let runs = documents.in_runs(|texts| Vec::from_iter(texts.iter().map(weigh)));
        self.matrix(runs.into_iter().flatten().collect())
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let pairs = self.pairs.chunks(2).flat_map(pairs_of);
            Index {
                words: self.words.iter().cloned().zip(0..).collect(),
                pairs: pairs.zip(self.words.len() as u32..).collect(),
            }
        })
    }

    /// The terms of a text with these `words`, ascending, each with its value.
    fn weigh(&self, words: &[u32]) -> Vec<(usize, f64)> {
        let pairs = pairs_of(words).filter_map(|pair| self.index().pairs.get(&pair));
        let mut terms =
            Vec::from_iter(words.iter().filter(|&&it| it != UNKNOWN).chain(pairs).copied());
        terms.sort_unstable();
        let value = |uses: &[u32]| {
            let (term, count) = (uses[0] as usize, uses.len() as f64);
            (
                term,
                f64::from(self.rarities[term]) * if count > 1.0 { 1.0 + count.ln() } else { 1.0 },
            )
        };
        let mut values = Vec::from_iter(terms.chunk_by(|a, b| a == b).map(value));
        let length = values.iter().map(|it| it.1 * it.1).sum::<f64>().sqrt();
        values.iter_mut().for_each(|it| it.1 /= length);
        values
    }

    fn matrix(&self, rows: Vec<Vec<(usize, f64)>>) -> CsMat<f64> {
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            starts.push(entries.0.len());
        }
        CsMat::new((starts.len() - 1, self.count()), starts, entries.0, entries.1)
    }
}

/// The distinct pairs, ascending, of a row's author and its `text`, over the rows that have any weight.
/// The author is the row's group if groups are many, as people are, and otherwise the row itself.
pub(crate) fn by_author(
    sample: &Sample<()>,
    text: impl Fn(usize) -> Option<usize>,
) -> Vec<(usize, usize)> {
    let rows = (0..sample.n_rows()).filter(|&row| sample.weight(row) > 0.0);
    let count =
        |groups: &[usize]| HashSet::<_>::from_iter(rows.clone().map(|row| groups[row])).len();
    let groups = sample.groups().filter(|groups| count(groups) >= MANY_GROUPS);
    let author = |row: usize| groups.map_or(row, |groups| groups[row]);
    let mut pairs = Vec::from_iter(rows.clone().filter_map(|row| Some((author(row), text(row)?))));
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// The neighbours among `words` that are both terms.
fn pairs_of(words: &[u32]) -> impl Iterator<Item = u64> {
    let known = words.windows(2).filter(|pair| !pair.contains(&UNKNOWN));
    known.map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1]))
}

/// In ascending order, the `most` terms that have most rows, if they have enough.
fn commonest<T: Ord>(terms: impl Iterator<Item = (T, u32)>, most: usize) -> Vec<(T, u32)> {
    let mut kept = Vec::from_iter(terms.filter(|&(_, rows)| rows >= LEAST_ROWS));
    if kept.len() > most {
        kept.select_nth_unstable_by(most, |a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        kept.truncate(most);
    }
    kept.sort_unstable();
    kept
}
