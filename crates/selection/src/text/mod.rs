//! Free text as sparse rows.

mod reduction;
mod terms;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Table, no_running_form};
use learnable_core::sprs::CsMat;
use learnable_core::{ColumnNames, Target};
use serde::{Deserialize, Serialize};

use crate::columns::Folds;
use crate::signal::Signal;
use crate::{OneHotEncoder, OneHotEncoding};
pub(crate) use reduction::Reduction;
use terms::Terms;
pub(crate) use terms::{Documents, LEAST_ROWS, by_author};

/// Settings for the last step before a linear model: the TF-IDF of the words and word pairs of some
/// columns, after the other columns as a [`OneHotEncoder`] gives them.
///
/// A term that a text has c times, and that d of n training rows have, gets
/// (1 + ln c)(1 + ln((1 + n)/(1 + d))), and each text's values are scaled to length 1. Terms of fewer
/// than 4 rows are left out (with 20 or more groups, those count in place of rows), and so is all but the commonest 100,000 words and 20,000 pairs.
///
/// Time and memory are linear in the texts' length, but for one sort of their word pairs.
///
/// ```
/// use learnable_core::{Column, Schema, prelude::*};
///
/// let reviews = Column::categorical("review", ["Not bad!", "not bad at all", "Bad"]);
/// let table = Features::table(array![[0.], [1.], [0.], [1.], [2.]], Schema::new(vec![reviews])?)?;
/// let encoding = learnable_selection::TextEncoder::new().texts(["review"]).fit(&table)?;
/// assert_eq!(encoding.terms(0), Some(vec!["bad".into(), "not".into(), "not bad".into()]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct TextEncoder {
    /// The categorical columns whose levels are free text.
    #[setting(unlisted, no_setter)]
    texts: Vec<String>,
}

impl TextEncoder {
    /// Sets the categorical columns whose levels are free text.
    #[must_use]
    pub fn texts(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { texts: names.into_iter().map(Into::into).collect() }
    }

    fn fit_to(&self, sample: &Sample<()>, context: &Context) -> Result<(TextEncoding, Vec<Block>)> {
        let (features, mut texts, mut blocks) = (sample.features(), Vec::new(), Vec::new());
        let columns = features.schema().into_iter().flat_map(|it| it.columns()).enumerate();
        for (at, _) in columns.filter(|(_, column)| self.texts.iter().any(|it| it == column.name()))
        {
            let documents = Documents::of(features, at)?;
            let (terms, rows) = Terms::fit(&documents, sample);
            texts.push((at, terms));
            blocks.push((rows, documents.of_row));
        }
        let (names, n_inputs) = (ColumnNames::of(features), features.n_features());
        let mut encoding = TextEncoding { names, n_inputs, texts, others: None };
        if let Some(others) = encoding.other_columns(features)? {
            let encoder = OneHotEncoder::new().sparse_output(Some(true));
            encoding.others = Some(encoder.fit_with(&sample.with_features(others)?, context)?);
        } else if encoding.texts.iter().all(|(_, terms)| terms.count() == 0) {
            return Err(Error::data(
                "no word occurs in four rows, so there is nothing to learn from",
            ));
        }
        Ok((encoding, blocks))
    }
}

/// The TF-IDF of a column's distinct texts, and each row's place among those.
type Block = (CsMat<f64>, Vec<usize>);

impl Unsupervised for TextEncoder {
    type Model = TextEncoding;

    /// # Errors
    /// If one of `texts` is numeric, or there is neither a term nor another column. Otherwise as a
    /// [`OneHotEncoder`].
    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<TextEncoding> {
        context.install(|| Ok(self.fit_to(sample, context)?.0))
    }

    fn fit_transform<T: Target>(
        &self,
        sample: &Sample<T>,
        context: &Context,
    ) -> Result<(TextEncoding, Features)> {
        let sample = sample.without_targets();
        let (encoding, blocks) = context.install(|| self.fit_to(&sample, context))?;
        let rows = encoding.joined(sample.features(), &blocks)?;
        Ok((encoding, rows))
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// A fitted [`TextEncoder`]. It finds columns by name, and passes over words that it does not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct TextEncoding {
    names: ColumnNames,
    n_inputs: usize,
    /// By ascending column.
    texts: Vec<(usize, Terms)>,
    others: Option<OneHotEncoding>,
}

#[derive(Deserialize)]
struct Stored {
    names: ColumnNames,
    n_inputs: usize,
    texts: Vec<(usize, Terms)>,
    others: Option<OneHotEncoding>,
}

impl TryFrom<Stored> for TextEncoding {
    type Error = Error;

    fn try_from(Stored { names, n_inputs, texts, others }: Stored) -> Result<Self> {
        let is_sound = texts.is_sorted_by(|a, b| a.0 < b.0)
            && texts.iter().all(|(column, terms)| *column < n_inputs && terms.is_sound())
            && others.is_some() == (texts.len() < n_inputs);
        match is_sound {
            true => Ok(Self { names, n_inputs, texts, others }),
            false => Err(Error::damaged("its words do not match their columns or weights")),
        }
    }
}

impl TextEncoding {
    /// The terms of input `column` in the order of their outputs, if it is a text.
    pub fn terms(&self, column: usize) -> Option<Vec<String>> {
        Some(self.text(column)?.names().collect())
    }

    /// What is done to input `column` in a phrase, if it is a text.
    pub fn treatment(&self, column: usize) -> Option<String> {
        Some(self.text(column)?.treatment())
    }

    /// The encoding of the columns that are no texts, whose outputs come first.
    pub fn others(&self) -> Option<&OneHotEncoding> {
        self.others.as_ref()
    }

    fn text(&self, column: usize) -> Option<&Terms> {
        self.texts.iter().find(|(at, _)| *at == column).map(|(_, terms)| terms)
    }

    fn other_columns(&self, features: &Features) -> Result<Option<Features>> {
        let others = Vec::from_iter((0..self.n_inputs).filter(|&at| self.text(at).is_none()));
        (!others.is_empty()).then(|| features.select_columns(&others)).transpose()
    }

    fn joined(&self, features: &Features, blocks: &[Block]) -> Result<Features> {
        let others = self.others.as_ref().zip(self.other_columns(features)?);
        let others = others.map(|(encoding, rows)| encoding.transform(&rows)).transpose()?;
        if let Some(others) = others.as_ref().filter(|_| blocks.is_empty()) {
            return Ok(others.clone());
        }
        let first = others.as_ref().map_or(0, Features::n_features);
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in 0..features.n_rows() {
            let own = others.iter().flat_map(|it| it.cells().row(row).entries());
            entries.extend(own.filter(|&(_, value)| value != 0.0));
            blocks.iter().fold(first, |start, (texts, of_row)| {
                let text = texts.outer_view(of_row[row]).expect("each row has a text");
                entries.extend(text.iter().map(|(term, value)| (start + term, *value)));
                start + texts.cols()
            });
            starts.push(entries.0.len());
        }
        let width = first + blocks.iter().map(|(texts, _)| texts.cols()).sum::<usize>();
        Features::new(CsMat::new((features.n_rows(), width), starts, entries.0, entries.1))
    }
}

impl Transform for TextEncoding {
    fn transform(&self, features: &Features) -> Result<Features> {
        let features = &*self.names.arrange(features, self.n_inputs)?;
        let block = |(at, terms): &(usize, Terms)| {
            let documents = Documents::of(features, *at)?;
            Ok((terms.of(&documents), documents.of_row))
        };
        self.joined(features, &self.texts.iter().map(block).collect::<Result<Vec<_>>>()?)
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        match self.others.as_ref().filter(|_| self.texts.is_empty()) {
            Some(others) => {
                others.lower_step(builder, &self.names.arrange_table(rows, self.n_inputs)?)
            }
            None => Err(no_running_form("a text column")),
        }
    }
}

/// What a ridge regression on the text in the column `at` predicts of `signal` for each row of
/// `sample`, from the other folds. Of several outputs it is the first.
///
/// # Errors
/// If the column is not categorical.
pub fn text_scores(
    sample: &Sample<()>,
    at: usize,
    signal: &Signal,
    context: &Context,
) -> Result<Vec<f64>> {
    let (documents, folds) = (Documents::of(sample.features(), at)?, Folds::new(sample, context));
    let (_, scores) = Reduction::to_scores(&documents, sample, (signal, &folds), false, context)?;
    Ok(scores.column(0).to_vec())
}
