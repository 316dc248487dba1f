//! From the user's files to features and targets.

mod columns;
mod doubts;
mod label_files;
mod matching;
mod rows;
mod sequences;
mod source;
mod sparse;
mod targets;
mod training;

pub(crate) use columns::{Picks, TrainingPicks};
pub(crate) use doubts::{note_rows_without_target, warn_of_new_levels, warn_of_twins};
pub(crate) use rows::{Rows, empty_rows};
pub(crate) use sequences::Sequences;
pub(crate) use source::{Format, Source};
pub(crate) use targets::{Cells, Targets};
pub(crate) use training::{Needs, Training};
