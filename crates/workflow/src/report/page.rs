//! The parts of a page. Their templates escape all text, and only whole templates go unescaped.

use askama::Template;

use super::chart::Chart;
use super::words::{NAME_ENDS, NAME_STARTS, count};

#[derive(Template)]
#[template(path = "report.html")]
pub(super) struct Page {
    pub(super) title: String,
    pub(super) byline: String,
    pub(super) verdict: Verdict,
    pub(super) tiles: Vec<Tile>,
    pub(super) notices: Vec<String>,
    pub(super) sections: Vec<Section>,
    pub(super) version: &'static str,
}

/// The answer, for a reader who goes no further.
pub(super) struct Verdict {
    /// `good`, `fair` or `bad`.
    pub(super) tone: &'static str,
    pub(super) headline: String,
    pub(super) sentences: Vec<String>,
}

pub(super) struct Tile {
    pub(super) label: String,
    pub(super) value: String,
    pub(super) beside: String,
}

pub(super) struct Section {
    pub(super) id: &'static str,
    pub(super) title: &'static str,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Heading(String),
    Paragraph(String),
    /// Small print.
    Note(String),
    List(Vec<String>),
    Facts(Vec<(String, String)>),
    Table(Table),
    /// A table that opens from a line of text.
    Folded(String, Table),
    Charts(Vec<Figure>),
}

/// One of several exhibits that stand side by side.
pub(super) enum Figure {
    Chart(Chart),
    Table { title: String, unit: String, table: Table },
}

#[derive(Template)]
#[template(path = "table.html")]
pub(super) struct Table {
    pub(super) class: &'static str,
    pub(super) headings: Vec<Cell>,
    pub(super) rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
pub(super) struct Cell {
    class: &'static str,
    text: String,
    remark: String,
    /// The length of a bar or the depth of a shade, from 0 to 1.
    share: Option<f64>,
}

impl Page {
    pub(super) fn html(&self) -> String {
        self.to_string().replace(NAME_STARTS, "<bdi>").replace(NAME_ENDS, "</bdi>")
    }
}

impl Table {
    /// Each heading is aligned as the cell beneath it is.
    pub(super) fn new(
        headings: impl IntoIterator<Item: Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let rows = Vec::from_iter(rows);
        let beneath =
            |at| rows.first().and_then(|row: &Vec<Cell>| row.get(at)).map(|it: &Cell| it.class);
        let heading = |(at, text): (usize, _)| match beneath(at) {
            Some("number" | "alarm") => Cell::number(text),
            _ => Cell::text(text),
        };
        Self { class: "", headings: headings.into_iter().enumerate().map(heading).collect(), rows }
    }

    /// The first so many `rows`, and the others folded away. Those beyond a thousand are only counted.
    pub(super) fn folded(
        headings: &[&str],
        mut rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        open: usize,
    ) -> Vec<Block> {
        const MOST_FOLDED: usize = 1000;
        let (more, headings) = (rows.len().saturating_sub(open), || headings.iter().copied());
        let mut blocks = vec![Block::Table(Self::new(headings(), rows.by_ref().take(open)))];
        let summary = match more {
            0 => return blocks,
            1..=MOST_FOLDED => format!("{} more", count(more)),
            _ => format!("The next {} of {} more", count(MOST_FOLDED), count(more)),
        };
        blocks.push(Block::Folded(summary, Self::new(headings(), rows.take(MOST_FOLDED))));
        blocks
    }
}

impl Cell {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Text that is never broken.
    pub(super) fn word(text: &str) -> Self {
        Self { class: "word", ..Self::text(text) }
    }

    /// Text that a long neighbour does not squeeze.
    pub(super) fn phrase(text: String) -> Self {
        Self { class: "phrase", ..Self::text(text) }
    }

    pub(super) fn number(text: impl Into<String>) -> Self {
        Self { class: "number", ..Self::text(text) }
    }

    /// A figure that may be undefined.
    pub(super) fn maybe(text: Option<String>) -> Self {
        Self::number(text.unwrap_or("–".into()))
    }

    pub(super) fn bar(share: f64) -> Self {
        let share = if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
        Self { class: "bar", share: Some(share), ..Self::default() }
    }

    /// A dot on a line, for a scale that need not start at 0.
    pub(super) fn spot(share: f64) -> Self {
        Self { class: "spot", ..Self::bar(share) }
    }

    /// One of a confusion matrix.
    pub(super) fn shaded(text: String, share: f64, is_hit: bool) -> Self {
        Self { class: if is_hit { "hit" } else { "miss" }, text, ..Self::bar(share) }
    }

    /// With a second line in small print.
    pub(super) fn remark(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }

    /// A number that stands out as bad, if `is_bad`.
    pub(super) fn alarm_if(self, is_bad: bool) -> Self {
        if is_bad { Self { class: "alarm", ..self } } else { self }
    }
}
