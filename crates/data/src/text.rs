//! Documents as sparse rows of word counts.

use std::cmp::Reverse;
use std::collections::HashMap;

use learnable_core::sprs::CsMat;
use learnable_core::{Error, Features, Result, setting};
use serde::{Deserialize, Serialize};

/// Settings for choosing a [`Vocabulary`].
///
/// A word is a run of two or more letters, digits or underscores, in lower case. Wherever words tie,
/// the first in alphabetical order comes first.
///
/// ```
/// # use learnable_core::prelude::*;
/// let documents = ["The cat saw the dog.", "The dog ran"];
/// let vocabulary = learnable_data::BagOfWords::new().drop_commonest(1).fit(&documents)?;
/// assert_eq!(vocabulary.words(), ["cat", "ran", "saw", "the"]);
/// let counts = vocabulary.transform(&["THE cat, the bird"])?;
/// assert_eq!(counts.to_dense()?, array![[1.0, 0.0, 0.0, 2.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct BagOfWords {
    drop_commonest: usize,
    min_df: usize,
    max_features: Option<usize>,
    ascii: bool,
}

impl BagOfWords {
    /// Keeps every word.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out this many words, those found in most documents: a stop list for any language.
    pub fn drop_commonest(self, drop_commonest: usize) -> Self {
        Self { drop_commonest, ..self }
    }

    /// Leaves out the words that are found in fewer documents than this.
    pub fn min_df(self, min_df: usize) -> Self {
        Self { min_df, ..self }
    }

    /// Of the remaining words, keeps at most this many, those with the highest total counts.
    pub fn max_features(self, max_features: usize) -> Self {
        Self { max_features: Some(max_features), ..self }
    }

    /// Whether only ASCII letters and digits make words. By default those of any script do.
    pub fn ascii(self, ascii: bool) -> Self {
        Self { ascii, ..self }
    }

    /// Chooses the words, in one pass over the documents.
    ///
    /// # Errors
    /// If no word is left.
    pub fn fit(&self, documents: &[impl AsRef<str>]) -> Result<Vocabulary> {
        let most = setting::at_least("max_features", self.max_features.unwrap_or(usize::MAX), 1)?;
        let mut tallies = HashMap::<String, Tally>::new();
        for (number, document) in documents.iter().enumerate() {
            for word in words(&document.as_ref().to_lowercase(), self.ascii) {
                match tallies.get_mut(word) {
                    Some(tally) => tally.add(number),
                    None => drop(tallies.insert(word.into(), Tally::first(number))),
                }
            }
        }
        let mut ranked = Vec::from_iter(tallies);
        ranked.sort_unstable_by(|a, b| (b.1.documents, &a.0).cmp(&(a.1.documents, &b.0)));
        let kept = ranked.into_iter().skip(self.drop_commonest);
        let kept = kept.filter(|(_, tally)| tally.documents >= self.min_df);
        let mut kept: Vec<_> = kept.map(|(word, tally)| (Reverse(tally.uses), word)).collect();
        kept.sort_unstable();
        let mut words: Vec<_> = kept.into_iter().take(most).map(|(_, word)| word).collect();
        if words.is_empty() {
            return Err(Error::data(
                "no word of two or more characters is left; see `drop_commonest` and `min_df`",
            ));
        }
        words.sort_unstable();
        Ok(Vocabulary { words, ascii: self.ascii })
    }
}

struct Tally {
    uses: usize,
    documents: usize,
    last_document: usize,
}

impl Tally {
    fn first(document: usize) -> Self {
        Self { uses: 1, documents: 1, last_document: document }
    }

    fn add(&mut self, document: usize) {
        self.uses += 1;
        self.documents += usize::from(document != self.last_document);
        self.last_document = document;
    }
}

fn words(text: &str, ascii: bool) -> impl Iterator<Item = &str> {
    let is_break = move |c: char| !(c.is_alphanumeric() || c == '_') || (ascii && !c.is_ascii());
    text.split(is_break).filter(|word| word.chars().nth(1).is_some())
}

/// The words that [`BagOfWords`] chose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vocabulary {
    words: Vec<String>,
    ascii: bool,
}

impl Vocabulary {
    /// The word of each column, in alphabetical order.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// A sparse row for each document, with its count of each word. Other words are passed over.
    ///
    /// # Errors
    /// If a stored vocabulary has no word.
    pub fn transform(&self, documents: &[impl AsRef<str>]) -> Result<Features> {
        let known: HashMap<_, _> = self.words.iter().map(String::as_str).zip(0usize..).collect();
        let (mut starts, mut columns, mut counts) = (vec![0], vec![], vec![]);
        for document in documents {
            let text = document.as_ref().to_lowercase();
            let mut found: Vec<_> =
                words(&text, self.ascii).filter_map(|it| known.get(it)).collect();
            found.sort_unstable();
            for uses in found.chunk_by(|a, b| a == b) {
                columns.push(*uses[0]);
                counts.push(uses.len() as f64);
            }
            starts.push(counts.len());
        }
        Features::new(CsMat::new((documents.len(), self.words.len()), starts, columns, counts))
    }
}
