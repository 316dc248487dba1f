//! The whole report, and its files.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Section, Tally, html, json, markdown};

/// Sections under one heading.
#[derive(Clone, Debug)]
pub struct Chapter {
    pub(crate) title: String,
    pub(crate) sections: Vec<Section>,
}

impl Chapter {
    /// A chapter of these sections, in this order.
    pub fn new(title: impl Into<String>, sections: Vec<Section>) -> Self {
        Self { title: title.into(), sections }
    }
}

/// Chapters of experiments. All text is plain: nothing in it is read as markup.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(crate) title: String,
    pub(crate) introduction: Vec<String>,
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) chapters: Vec<Chapter>,
}

impl Report {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self { title, introduction: Vec::new(), facts: Vec::new(), chapters: Vec::new() }
    }

    /// Adds a paragraph to the introduction.
    pub fn paragraph(mut self, text: impl Into<String>) -> Self {
        self.introduction.push(text.into());
        self
    }

    /// Records a circumstance of the run, such as its seed or back end.
    pub fn fact(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.facts.push((name.into(), value.to_string()));
        self
    }

    /// Adds a chapter, unless it has no section.
    pub fn chapter(mut self, chapter: Chapter) -> Self {
        if !chapter.sections.is_empty() {
            self.chapters.push(chapter);
        }
        self
    }

    /// The sections of all chapters.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.chapters.iter().flat_map(|chapter| &chapter.sections)
    }

    /// The verdicts, counted.
    pub fn tally(&self) -> Tally {
        Tally::of(self.sections())
    }

    /// A line for each unexpected verdict, failed check and error.
    pub fn failures(&self) -> Vec<String> {
        self.sections().flat_map(Section::failures).collect()
    }

    /// Whether there is no failure. Skipped claims are none.
    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// One page that needs no other file and no script.
    pub fn html(&self) -> String {
        html::page(self)
    }

    /// A JSON list with an object for each claim and check.
    pub fn json(&self) -> String {
        json::results(self)
    }

    /// Markdown, which refers to its plots in the folder `plots` beside it.
    pub fn markdown(&self) -> String {
        markdown::Document(self).to_string()
    }

    /// Writes `index.html`, `results.json`, `report.md` and its `plots` into `folder`, which is
    /// created if need be. Returns the path of the page.
    ///
    /// # Errors
    /// If a file cannot be written; the message names it.
    pub fn write(&self, folder: impl AsRef<Path>) -> io::Result<PathBuf> {
        let folder = folder.as_ref();
        let page = folder.join("index.html");
        write_file(&page, &self.html())?;
        write_file(&folder.join("results.json"), &self.json())?;
        write_file(&folder.join("report.md"), &self.markdown())?;
        for section in self.sections() {
            for (index, plot) in section.findings.plots.iter().enumerate() {
                write_file(&folder.join(markdown::plot_path(section, index)), &plot.svg())?;
            }
        }
        Ok(page)
    }
}

fn write_file(path: &Path, text: &str) -> io::Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}
