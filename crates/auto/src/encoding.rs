//! The encoding of dates, texts and many levels. It learns from the targets, so each fold has its own,
//! which all members of one style share.

use learnable_core::prelude::*;
use learnable_selection::{ColumnEncoder, ColumnEncoding};
use serde::{Deserialize, Serialize};

use crate::Member;
use crate::goal::{Rows, with_sample};

/// What a table's schema does not say of its columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Kinds {
    pub(crate) times: Vec<String>,
    pub(crate) texts: Vec<String>,
    pub(crate) kept: Vec<String>,
}

/// Whom an encoding is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Style {
    Trees,
    /// Texts become a few scores.
    Narrow,
    /// Texts are left to become their terms.
    Wide,
}

impl Kinds {
    pub(crate) fn style(&self, member: Member) -> Style {
        match member {
            _ if member.is_of_trees() => Style::Trees,
            Member::Linear if !self.texts.is_empty() => Style::Wide,
            _ => Style::Narrow,
        }
    }

    /// The fitted encoding, and the rows to train on, none of which shows its own target.
    pub(crate) fn encode(
        &self,
        style: Style,
        rows: &Rows,
        context: &Context,
    ) -> Result<(ColumnEncoding, Rows)> {
        let encoder = ColumnEncoder::new()
            .times(&self.times)
            .texts(&self.texts)
            .kept(&self.kept)
            .for_trees(style == Style::Trees)
            .wide(style == Style::Wide);
        let (encoding, features) = with_sample!(rows, it => encoder.fit_transform(it, context))?;
        Ok((encoding, rows.with_features(features)?))
    }
}
