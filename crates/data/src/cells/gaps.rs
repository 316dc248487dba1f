//! The cells that stand for no value.

const USUAL: [&str; 10] = ["?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"];
/// In any case. Among words these may be levels, but among numbers they cannot.
const AMONG_NUMBERS: [&str; 9] = ["-", "–", "—", ".", "na", "n/a", "nan", "none", "null"];

/// The words that mean a gap. An empty cell always does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gaps {
    /// `None` stands for the usual ones.
    words: Option<Vec<String>>,
    /// Those of the words that are numbers, such as −999.
    numbers: Vec<f64>,
}

impl Gaps {
    pub(crate) fn new(words: Option<Vec<String>>) -> Self {
        let numbers = words.iter().flatten().filter_map(|word| word.parse().ok()).collect();
        Self { words, numbers }
    }

    /// Whether `cell` is a gap in a column of categories.
    pub(crate) fn among_words(&self, cell: &str) -> bool {
        match &self.words {
            Some(words) => cell.is_empty() || words.iter().any(|word| word == cell),
            None => is_usual(cell),
        }
    }

    /// Whether `cell` is a gap in a column of numbers.
    pub(crate) fn among_numbers(&self, cell: &str) -> bool {
        self.among_words(cell)
            || is_usual(cell)
            || AMONG_NUMBERS.iter().any(|word| word.eq_ignore_ascii_case(cell))
    }

    pub(crate) fn has_codes(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Whether `number` is a code for a gap, however it was spelled.
    #[inline]
    pub(crate) fn has_code(&self, number: f64) -> bool {
        self.has_codes() && self.numbers.contains(&number)
    }
}

fn is_usual(cell: &str) -> bool {
    cell.is_empty() || USUAL.contains(&cell)
}
