//! One self-contained page about a model on some rows.

mod about;
mod chance;
mod chart;
mod curves;
mod page;
mod reliance;
mod residuals;
mod scores;
mod verdict;
mod weak_spots;
mod words;

use std::collections::BTreeMap;

use learnable_core::prelude::*;
use learnable_data::{Frame, Kind};
use learnable_model::{Model, Notice};
use learnable_report::shown;

use crate::score::outputs::Outputs;
use crate::score::segments::Division;
use crate::{Importances, Notify, Score, Segment, TestSet};
use page::Page;
use reliance::Output;
use weak_spots::WeakSpots;
use words::{counted, name};

/// The search for weak segments reads about so many cells, from the most important columns.
const MOST_CELLS: usize = 20_000_000;
const LEAST_COLUMNS: usize = 10;
const MOST_COLUMNS: usize = 200;

/// A page about a supervised model on rows that it has not seen: its scores beside a constant's,
/// its curves or residuals, the columns that it relies on, and where it does worst.
///
/// ```
/// use learnable_ensemble::GradientBoosting;
/// use learnable_workflow::{Report, prelude::*};
///
/// let rows = |ages: Vec<f64>| {
///     let churn = ages.iter().map(|&age| if age < 35.0 { "yes" } else { "no" });
///     Frame::new([Series::numbers("age", ages.clone()), Series::categories("churn", churn)])
/// };
/// let train = rows((0..200).map(|row| f64::from(20 + row % 50)).collect())?;
/// let model = Workflow::new(GradientBoosting::new()).fit(&train)?.model;
/// let report = Report::of(&model, &rows((20..70).map(f64::from).collect())?)?;
/// assert!(report.html.contains("The model makes no mistake on these rows"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The page, which has no script and fetches nothing.
    pub html: String,
    /// The scores that it shows.
    pub score: Score,
    /// The importances that it shows.
    pub importances: Importances,
    /// The segments whose error is higher than chance explains, the clearest first.
    pub worst_segments: Vec<Segment>,
}

impl Report {
    /// That of `model` on `frame`, under the default [`Context`]. Any notices are on the page.
    ///
    /// # Errors
    /// As [`TestSet::for_model`].
    pub fn of(model: &Model, frame: &Frame) -> Result<Self> {
        let mut notices = Vec::from_iter(frame.notes().iter().cloned().map(Notice::Reading));
        let test = TestSet::for_model(model, frame, &mut |notice| notices.push(notice))?;
        Self::with(model, &test, notices, &Context::new(), &mut drop)
    }

    /// That of `model` on `test`, which may name a class to find and columns to divide by.
    ///
    /// The page shows the `notices` that reading the rows gave, and those that come now, which
    /// `notify` gets too. The seed of `context` draws the rows for importances and dependence.
    ///
    /// # Errors
    /// As [`TestSet::score`], or if the observer stops the work.
    pub fn with(
        model: &Model,
        test: &TestSet,
        mut notices: Vec<Notice>,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<Self> {
        let known = notices.len();
        let score = context.install(|| test.score(model, &mut |notice| notices.push(notice)))?;
        notices[known..].iter().cloned().for_each(notify);
        notices.extend(Notice::of_fit(model));
        // The headline says these.
        notices.retain(|it| {
            !matches!(it, Notice::NeverFound { .. } | Notice::NoBetterThanConstant { .. })
        });

        let importances = Importances::of(model, test, &context.named_child("importances"))?;
        let features = model.inputs().arrange(test.features())?;
        let dependences = reliance::dependences(
            model,
            &features,
            &importances,
            &context.named_child("dependence"),
        )?;
        let weak_spots =
            WeakSpots::find(&score.outputs, divisions(model, &features, &importances))?;

        let mut verdict = verdict::of(&score);
        verdict.sentences.extend(model.certificate().map(|it| about::promise(it, &score)));
        verdict.sentences.extend(reliance::sentence(&importances));
        verdict.sentences.extend(weak_spots.sentence(&score));
        let (charts, output) = match &score.outputs {
            Outputs::Classes(it) => {
                let (classes, has_probabilities) =
                    (&it.names[..it.n_classes], it.probabilities().is_some());
                (curves::section(it), Output { classes, positive: it.positive, has_probabilities })
            }
            Outputs::Numbers(it) => (Some(residuals::section(it)), Output::default()),
        };
        let sections = [
            Some(scores::section(&score)),
            charts,
            Some(reliance::importances(&importances)),
            output.section(&dependences),
            Some(weak_spots.section(&score)),
            Some(about::certificate(model, &score)),
            Some(about::model(model)),
        ];

        // A page is passed on, so it names no folder.
        let source =
            std::path::Path::new(test.source()).file_name().unwrap_or_default().to_string_lossy();
        let target = model.inputs().target().map(|column| column.name());
        let subject = |spell: fn(&str) -> String| {
            format!(
                "{} model{}",
                model.name(),
                target.map_or(String::new(), |it| format!(" of {}", spell(it)))
            )
        };
        let page = Page {
            title: format!("Report: {}", subject(|name| shown(name, 60))),
            byline: format!(
                "The {}, on {} of {}",
                subject(name),
                counted(score.rows, "row"),
                name(&source)
            ),
            verdict,
            tiles: verdict::tiles(&score),
            notices: notices
                .iter()
                .map(|it| shown(&it.to_string().replace(test.source(), &source), 600))
                .collect(),
            sections: sections.into_iter().flatten().collect(),
            version: env!("CARGO_PKG_VERSION"),
        };
        Ok(Self { html: page.html(), score, importances, worst_segments: weak_spots.segments })
    }
}

/// The rows as each of the most important columns divides them, one column at a time.
fn divisions(
    model: &Model,
    features: &Features,
    importances: &Importances,
) -> impl Iterator<Item = Division> {
    let mut columns =
        BTreeMap::from_iter(model.input_columns().into_iter().map(|it| (it.name.clone(), it)));
    let count = (MOST_CELLS / features.n_rows()).clamp(LEAST_COLUMNS, MOST_COLUMNS);
    let chosen =
        importances.columns.iter().take(count).filter_map(move |(name, _)| columns.remove(name));
    let chosen = chosen.filter(|it| it.kind != Kind::Text);
    chosen.map(|it| Division::of_feature(&it.name, features, it.place, it.kind))
}
