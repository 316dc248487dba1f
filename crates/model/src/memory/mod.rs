//! What a model remembers of the rows that it was made from, to judge later ones by.

pub mod digest;
mod votes;

use learnable_certify::strengths;
use learnable_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Model;
use digest::Pairs;
use votes::Votes;

/// What a model remembers of the rows that it was made from. It holds no row, and only a workflow
/// gives a model any.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    votes: Votes,
    /// It recognises a table that is too small or too plain for the votes.
    table: Option<Table>,
    pairs: Pairs,
    #[serde(with = "learnable_core::packed")]
    reference: Vec<f64>,
    /// The [`Model::identity`] of the file that the model was loaded from.
    #[serde(skip)]
    origin: Option<u64>,
}

/// All the rows that were given to the fit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Table {
    checksum: u32,
    trained_share: f64,
}

impl Memory {
    /// That of a `model` which was given `features`, and trained on the rows `trained`. Those of
    /// `held_out` are independent of it and of each other, and become the [`reference`](Self::reference).
    ///
    /// # Errors
    /// If the rows are not as the model takes them.
    pub fn of(
        model: &Model,
        features: &Features,
        trained: &[usize],
        held_out: &[usize],
    ) -> Result<Self> {
        let all = model.row_digests(features)?;
        let of_row = |&row: &usize| {
            all.get(row).copied().ok_or_else(|| Error::data(format!("there is no row {row}")))
        };
        let distinct = digest::counted(trained.iter().map(of_row).collect::<Result<Vec<_>>>()?);
        let mut reference = Vec::new();
        if !held_out.is_empty() {
            let (mut rows, width) = (features.select(held_out)?, model.inputs().n_features());
            // Sparse rows may have entries past the last that training used.
            if rows.schema().is_none() && rows.n_features() > width {
                rows = rows.select_columns(&Vec::from_iter(0..width))?;
            }
            reference = model.confidences(&rows)?;
            reference.sort_by(f64::total_cmp);
        }
        let trained_share = trained.len() as f64 / all.len().max(1) as f64;
        Ok(Self {
            votes: Votes::of(&distinct),
            table: Some(Table { checksum: digest::of_bag(&all) as u32, trained_share }),
            pairs: Pairs::among(distinct.iter().map(|row| row.1)),
            reference,
            origin: None,
        })
    }

    /// The [confidences](Model::confidences) for some held-out rows, ascending. There may be none.
    pub fn reference(&self) -> &[f64] {
        &self.reference
    }

    /// How often two training rows were equal.
    #[doc(hidden)]
    pub fn pairs(&self) -> Pairs {
        self.pairs
    }
}

impl Model {
    /// About what share of `features` it was trained on, if they clearly include such rows. Their
    /// order, their other columns and their file's format do not matter.
    ///
    /// It takes some dozens of rows to tell, and some thousands if training had a million. Fresh rows
    /// are taken for training rows less than once in 10,000 times.
    ///
    /// # Errors
    /// If a column is absent.
    pub fn training_share(&self, features: &Features) -> Result<Option<f64>> {
        let Memory { votes, table: Some(table), .. } = self.memory() else { return Ok(None) };
        let all = self.row_digests(features)?;
        if digest::of_bag(&all) as u32 == table.checksum {
            return Ok(Some(table.trained_share));
        }
        let distinct = digest::counted(all);
        // The file may repeat rows that training had once.
        let once = || Vec::from_iter(distinct.iter().map(|row| (row.0, 1)));
        Ok(votes.share_of(&distinct).or_else(|| votes.share_of(&once())))
    }

    /// One number for each row, by which a monitor sees rows change: the highest probability, or
    /// else the best class's lead in score, or a regressor's prediction. It has single precision.
    ///
    /// # Errors
    /// If the model learned without targets, or the rows are not as it takes them.
    pub fn confidences(&self, features: &Features) -> Result<Vec<f64>> {
        let best = |all: Array2<f64>| {
            Vec::from_iter(all.outer_iter().map(|row| row.fold(f64::MIN, |a, &b| b.max(a))))
        };
        let exact = match (self.as_classifier(), self.as_labeller(), self.as_regressor()) {
            (Some((classifier, _)), ..) => best(strengths(classifier, features)?),
            (_, Some((labeller, _)), _) => best(labeller.probabilities(features)?),
            (.., Some(regressor)) => regressor.predict(features)?,
            _ => {
                return Err(Error::unsupported(format!("{} learned without targets", self.name())));
            }
        };
        Ok(exact.into_iter().map(|it| f64::from((it as f32).clamp(f32::MIN, f32::MAX))).collect())
    }

    /// A number for each row, which is the same for rows that the model reads alike.
    ///
    /// # Errors
    /// If a column is absent.
    #[doc(hidden)]
    pub fn row_digests(&self, features: &Features) -> Result<Vec<u64>> {
        let width = self.inputs().n_features();
        Ok(match self.inputs().schema() {
            Some(_) => digest::of_rows(&self.inputs().arrange(features)?, width),
            None => digest::of_rows(features, width),
        })
    }

    /// A number that tells this model from others: the checksum and the length of its file. A model
    /// that was loaded has those of the file that it came from, whichever release wrote that.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes).
    pub fn identity(&self) -> Result<u64> {
        self.memory().origin.map_or_else(|| Ok(identity_of(&self.to_bytes()?)), Ok)
    }

    pub(crate) fn loaded_from(self, file: &[u8]) -> Self {
        let memory = Memory { origin: Some(identity_of(file)), ..self.memory().clone() };
        self.with_memory(memory)
    }
}

/// That of a whole model file.
fn identity_of(file: &[u8]) -> u64 {
    let checksum = file.last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
    (file.len() as u64) << 32 | u64::from(checksum)
}
