//! Verdicts, and the three forms of a report.

mod files;
mod plots;
mod text;
mod verdicts;
