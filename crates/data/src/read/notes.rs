//! The account of a file's lines that are not rows with something in them.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Skipped {
    Title,
    Comment,
    Header,
    Total,
    /// Between other rows. It keeps its place.
    EmptyRow,
    EmptyEnd,
}

/// What a reader tells the user.
#[derive(Clone, Debug, Default)]
pub(super) struct Notes {
    /// The first line of each kind, and how many there are.
    lines: BTreeMap<Skipped, (usize, usize)>,
    remarks: Vec<String>,
    /// In lower case. A model that has one as a level would have kept its row.
    pub(super) total_words: BTreeSet<String>,
}

impl Notes {
    pub(super) fn count(&mut self, kind: Skipped, line: usize) {
        let (first, count) = self.lines.entry(kind).or_insert((line, 0));
        (*first, *count) = (line.min(*first), *count + 1);
    }

    pub(super) fn remark(&mut self, remark: String) {
        self.remarks.push(remark);
    }

    pub(super) fn lines_of(&self, kind: Skipped) -> usize {
        self.lines.get(&kind).map_or(0, |&(_, count)| count)
    }

    pub(super) fn sentences(&self, file: &str) -> Vec<String> {
        let sentence = |(kind, &(line, count)): (&Skipped, &(usize, usize))| {
            let (verb, noun, rest) = match kind {
                Skipped::Title => ("passed over", "line", " of title"),
                Skipped::Comment => ("passed over", "comment", ""),
                Skipped::Header => ("passed over", "repeated header", ""),
                Skipped::Total => ("passed over the numbers in", "row", " of totals"),
                Skipped::EmptyRow => ("found", "empty row", " among the others"),
                Skipped::EmptyEnd => ("passed over", "empty row", " at the end"),
            };
            match count {
                1 => format!("{file}: {verb} 1 {noun}{rest}, on line {line}"),
                _ => format!("{file}: {verb} {count} {noun}s{rest}, the first on line {line}"),
            }
        };
        let remarks = self.remarks.iter().map(|remark| format!("{file}: {remark}"));
        self.lines.iter().map(sentence).chain(remarks).collect()
    }
}
