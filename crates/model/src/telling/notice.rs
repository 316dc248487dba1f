//! What was assumed or passed over, and what may not be as the user meant.

use std::fmt;
use std::ops::Range;

use learnable_certify::Certificate;
use learnable_core::{listed, quoted};

use super::{Spelling, neutral, rows};
use crate::Model;

/// Fewer rows of a class may all be missed by chance.
const FEW_ROWS: usize = 10;
/// Weights are uneven if the largest is so many times the mean, and all add up to fewer than so many of it.
const UNEVEN: f64 = 10.0;
const FEW_UNITS: f64 = 100.0;

/// Something that the user should hear of, though the work went on.
///
/// A `source` is what the rows are called, such as their file's path. A `target` or a `place` is a
/// phrase, such as "the target `churn`".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence names its fields")]
pub enum Notice {
    /// What a reader said of a file's lines that are no rows.
    Reading(String),
    /// So many `rows` were left out for their missing `target`. The `first` is a place, such as
    /// "line 7".
    RowsWithoutTarget { source: String, target: String, rows: usize, first: String },
    /// So many `rows` had no feature, and took no part in the fit.
    RowsWithoutFeatures { source: String, rows: usize },
    /// The task was taken to be regression, since the `target` has so many `distinct` numbers.
    Regressing { target: String, distinct: usize },
    /// The task was taken to be classification, into so many `distinct` classes.
    Classifying { target: String, distinct: usize },
    /// The label −1 was taken for no label.
    MinusOneIsUnknown,
    /// These `columns` have no value, and were left out.
    EmptyColumns { columns: Vec<String> },
    /// The `column` has a value of its own for nearly every row, and was left out.
    Identifier { column: String },
    /// The `column` looks like one of this `kind`, but could not be taken for one: it is all there is
    /// to learn from, or the certificate scores the rows that show it.
    KindNotTaken { column: String, kind: &'static str },
    /// The `column` alone predicts the target nearly without error.
    Leak { column: String },
    /// These `columns` order the rows in time, so tuning validates on later rows.
    OrderedInTime { columns: Vec<String> },
    /// The `model` has no setting to search that is not fixed, so it is only cross-validated.
    NothingToTune { model: &'static str },
    /// The `column` marks so many `groups` of rows, so the certificate is for a new one.
    Grouped { column: String, groups: usize },
    /// No identifier marks them, but there are so many `groups` of rows. Those of one share their value
    /// in the `key`, or else are adjacent.
    Related { key: Option<String>, groups: usize },
    /// So many `rows` have a gap in the `column` that was found to mark groups, and were left out.
    RowsWithoutGroup { column: String, rows: usize },
    /// One `level` of the `column` that marks the groups has so many `rows`, far more than any other.
    LargeGroup { column: String, level: String, rows: usize },
    /// So many `rows` are copies of earlier ones. They `are_left_out`, or else kept together with those.
    Copies { rows: usize, are_left_out: bool },
    /// The certificate has no bound, since this `backtest` contradicts it.
    Withheld { backtest: String },
    /// The certificate says nothing, as its `statement` does.
    Vacuous { statement: String },
    /// The largest weight or group is so many `times` the mean one, which makes the certificate loose.
    Uneven { times: f64, are_weights: bool },
    /// No held-out row was predicted as one of these `classes`, and a constant may do as well as the model.
    NeverPredicted { classes: Vec<String> },
    /// New rows have this `share` of gaps in the `column`, where training had the `usual` one.
    MoreGaps { source: String, column: String, share: f64, usual: f64 },
    /// This `share` of the new values in the `column`, with an `example`, lies far outside the range
    /// of training, which was from about `least` to `most`.
    FarValues {
        source: String,
        column: String,
        share: f64,
        example: String,
        least: String,
        most: String,
    },
    /// Two names in one `place` differ only in case, in a final full stop or in Unicode form.
    Twins { one: String, other: String, place: String },
    /// The row on this `line` has something in it, but no feature.
    BlankRow { source: String, line: usize },
    /// Every row has a label, so none was spread.
    NothingToSpread,
    /// What the fitted model has to say, such as that it did not converge.
    Fit(String),
    /// New rows have `levels` in the `column` that training never saw.
    UnseenLevels { source: String, column: String, levels: Vec<String> },
    /// No row of these `classes`, which have so many `rows`, was predicted rightly.
    NeverFound { source: String, classes: Vec<String>, rows: usize },
    /// The error or the RMSE is no lower than that of the best constant.
    NoBetterThanConstant { source: String },
    /// About this `share` of the rows are those that a `model`, such as "the old model", was trained on.
    TrainingRows { source: String, model: &'static str, share: f64 },
    /// The rows' `measure`, such as "error", is `found`, which is further on the wrong side of what
    /// the certificate has `promised` than chance explains.
    Contradicted { source: String, measure: &'static str, found: f64, promised: f64 },
    /// The rows lack the `column` that the certificate was grouped by, and were taken as independent.
    GroupAbsent { source: String, column: String },
    /// So many `rows` are copies of others, and prove nothing more.
    CopiesCountOnce { source: String, rows: usize },
    /// A monitor has had some of the `rows` before, and only so many were `taken`.
    SeenRows { source: String, taken: usize, rows: usize },
    /// No column of targets was named for a monitor.
    OnlyScoresWatched { source: String },
    /// New sparse rows have entries outside the `indices` of training.
    UnseenIndices { source: String, indices: Range<usize> },
    /// Of the `scored` rows, `wrong` have one of the `classes` that are not among the `known` ones.
    UnseenClasses {
        source: String,
        classes: Vec<String>,
        known: Vec<String>,
        wrong: usize,
        scored: usize,
    },
}

impl Notice {
    /// What `model` has to say of how its fit ended, and of a certificate that may mislead.
    pub fn of_fit(model: &Model) -> Vec<Self> {
        let summary = model.summary();
        let shortfall = summary.shortfall().map(Into::into);
        shortfall
            .into_iter()
            .chain(summary.warning)
            .map(Self::Fit)
            .chain(model.certificate().and_then(Self::of_certificate))
            .collect()
    }

    /// That of a certificate that is withheld, says nothing, or may mislead.
    pub fn of_certificate(certificate: &Certificate) -> Option<Self> {
        if let Some(backtest) = certificate.backtest().filter(|it| it.contradicts) {
            return Some(Self::Withheld { backtest: backtest.to_string() });
        }
        let evidence = certificate.evidence();
        let units = evidence.groups.unwrap_or(evidence.scored_rows) as f64;
        let times = evidence.cap.zip(evidence.mean_weight).map(|(cap, mean)| cap / mean);
        if let Some(times) = times.filter(|&times| times >= UNEVEN && units / times < FEW_UNITS) {
            return Some(Self::Uneven { times, are_weights: evidence.weighted });
        }
        if certificate.is_vacuous() {
            return Some(Self::Vacuous { statement: certificate.to_string() });
        }
        let table = certificate.table();
        let missed =
            table.per_class.iter().filter(|it| it.precision.is_none() && it.rows >= FEW_ROWS);
        let classes = Vec::from_iter(missed.filter_map(|class| class.name.clone()));
        let may_mislead = table.beats_constant == Some(false) && certificate.required().is_none();
        (may_mislead && !classes.is_empty()).then_some(Self::NeverPredicted { classes })
    }

    /// Whether it may make the result wrong. The others only say what was done.
    pub fn is_warning(&self) -> bool {
        !matches!(
            self,
            Self::Reading(_)
                | Self::RowsWithoutTarget { .. }
                | Self::RowsWithoutFeatures { .. }
                | Self::Regressing { .. }
                | Self::Classifying { .. }
                | Self::MinusOneIsUnknown
                | Self::CopiesCountOnce { .. }
                | Self::SeenRows { .. }
                | Self::OnlyScoresWatched { .. }
                | Self::Identifier { .. }
                | Self::OrderedInTime { .. }
                | Self::NothingToTune { .. }
                | Self::Grouped { .. }
                | Self::Related { .. }
                | Self::RowsWithoutGroup { .. }
                | Self::Copies { .. }
        )
    }

    /// The sentence for the user, with any option in it as `spell` writes it.
    pub fn worded(&self, spell: Spelling) -> String {
        match self {
            Self::Reading(sentence) | Self::Fit(sentence) => sentence.clone(),
            Self::RowsWithoutTarget { source, target, rows: count, first } => format!(
                "{source}: left out {} where {target} is missing, the first on {first}",
                rows(*count)
            ),
            Self::RowsWithoutFeatures { source, rows: count } => {
                format!("{source}: left {} without any feature out of the fit", rows(*count))
            }
            Self::Regressing { target, distinct } => format!(
                "regressing, since {target} is a number with {distinct} distinct values; {} \
                 overrides that",
                spell("task", Some("classify"))
            ),
            Self::Classifying { target, distinct } => {
                format!("classifying, with the {distinct} values of {target} as classes")
            }
            Self::MinusOneIsUnknown => {
                "taking the label −1 for unknown, since no other row lacks one".into()
            }
            Self::EmptyColumns { columns } => {
                format!("leaving out {}, where no row has a value", listed(columns))
            }
            Self::Identifier { column } => format!(
                "leaving out {}, which looks like an identifier; {} overrides that",
                quoted(column),
                spell("kind", None)
            ),
            Self::KindNotTaken { column, kind } => format!(
                "{} looks like {kind}, but is taken as it is; {} says what it holds",
                quoted(column),
                spell("kind", None)
            ),
            Self::Leak { column } => format!(
                "{} alone gives the target away; if it is not known when a prediction is needed, \
                 leave it out with {}",
                quoted(column),
                spell("drop", None)
            ),
            Self::OrderedInTime { columns } => format!(
                "the rows are ordered in time by {}, so each fold is predicted from earlier rows; {} \
                 overrides that",
                listed(columns),
                spell("time", Some("none"))
            ),
            Self::NothingToTune { model } => format!(
                "{model} has no setting left to search, so it is only cross-validated; {} tries \
                 values of your own",
                spell("grid", None)
            ),
            Self::Grouped { column, groups } => format!(
                "{} marks {groups} groups of rows, so the certificate is for a new one; {} overrides that",
                quoted(column),
                spell("group", Some("none"))
            ),
            Self::Related { key, groups } => format!(
                "{} are alike, as one person's are, so the certificate takes them as {groups} groups \
                 and is for a new one; name an identifier with {}, or override that with {}",
                key.as_ref().map_or("adjacent rows".into(), |key| format!(
                    "rows with the same {}",
                    quoted(key)
                )),
                spell("group", None),
                spell("group", Some("none"))
            ),
            Self::RowsWithoutGroup { column, rows: count } => format!(
                "left out {} where {} is missing, since such a row may belong to any group",
                rows(*count),
                quoted(column)
            ),
            Self::LargeGroup { column, level, rows: count } => format!(
                "{} is {} in {}, far more than any other group has, which makes the bound loose or \
                 vacuous; if that stands for unknown, remove those rows or give each its own value",
                quoted(column),
                quoted(level),
                rows(*count)
            ),
            Self::Copies { rows: count, are_left_out } => format!(
                "found exact or near copies of earlier rows in {}, {}; {} overrides that",
                rows(*count),
                if *are_left_out {
                    "which are left out"
                } else {
                    "which the certificate counts with their originals"
                },
                spell("group", Some("none"))
            ),
            Self::Withheld { backtest } => format!(
                "the rows change over time, so nothing is proven of later ones: {backtest}; fit on recent rows, or give {} if new rows come from the same period",
                spell("time", Some("none"))
            ),
            Self::Vacuous { statement } => format!("the certificate is {statement}"),
            Self::Uneven { times, are_weights } => format!(
                "the largest {} is {times:.0} times the mean one, and a few such could be all wrong, so the certificate is loose; {}",
                if *are_weights { "weight" } else { "group" },
                if *are_weights {
                    "cap the weights if they allow it"
                } else {
                    "keep fewer rows of the largest groups"
                }
            ),
            Self::NeverPredicted { classes } => format!(
                "the model predicts {} for no held-out row, so a constant may do as well; {} sets a threshold that finds a rare class",
                listed(classes),
                spell("require", Some("recall=0.8"))
            ),
            Self::MoreGaps { source, column, share, usual } => format!(
                "{source}: {} is missing in {:.0}% of the rows, but in training in {:.0}%",
                quoted(column),
                100.0 * share,
                100.0 * usual
            ),
            Self::FarValues { source, column, share, example, least, most } => format!(
                "{source}: {:.0}% of the values in {}, such as {example}, lie far outside the range \
                 of training, which was about {least} to {most}",
                100.0 * share,
                quoted(column)
            ),
            Self::Twins { one, other, place } => format!(
                "{} and {} in {place} look alike, but count as different",
                quoted(one),
                quoted(other)
            ),
            Self::BlankRow { source, line } => format!(
                "{source}, line {line}: every feature is missing; such rows are kept, so remove \
                 any that are not data"
            ),
            Self::NothingToSpread => {
                "every row has a label, so there is nothing to spread; leave the unknown ones empty"
                    .into()
            }
            Self::UnseenLevels { source, column, levels } => format!(
                "{source}: training never saw {} in {}; such cells count as none of its levels",
                listed(levels),
                quoted(column)
            ),
            Self::NeverFound { source, classes, rows: count } => {
                format!(
                    "{source}: the model finds 0 of the {} of {}",
                    rows(*count),
                    listed(classes)
                )
            }
            Self::NoBetterThanConstant { source } => {
                format!("{source}: the model's error is no lower than that of the best constant")
            }
            Self::TrainingRows { source, model, share } => format!(
                "{source}: about {:.0}% of these rows are training rows of {model}, so they say \
                 nothing sure of how it does on new ones",
                100.0 * share
            ),
            Self::Contradicted { source, measure, found, promised } => format!(
                "{source}: these rows contradict the certificate: their {measure} is {:.2}% against \
                 its {:.2}%, which chance does not explain; they may not be drawn as its rows were",
                100.0 * found,
                100.0 * promised
            ),
            Self::GroupAbsent { source, column } => format!(
                "{source} lacks {}, by which the certificate groups rows, so they count as \
                 independent; name their groups with {}",
                quoted(column),
                spell("group", None)
            ),
            Self::CopiesCountOnce { source, rows: count } => format!(
                "{source}: the test leaves out {} for repeating another; {} overrides that",
                rows(*count),
                spell("group", Some("none"))
            ),
            Self::SeenRows { source, taken, rows: count } => format!(
                "{source}: the monitor has had some of these {} before, and took only {taken} that \
                 it knows to be new",
                rows(*count)
            ),
            Self::OnlyScoresWatched { source } => format!(
                "{source}: watching only the scores; if the rows have targets, name them with {}",
                spell("target", None)
            ),
            Self::UnseenIndices { source, indices } => format!(
                "{source}: passed over the indices outside {} to {}, which training never saw",
                indices.start,
                indices.end.saturating_sub(1)
            ),
            Self::UnseenClasses { source, classes, known, wrong, scored } => format!(
                "{source}: training never saw {}, only {}; {wrong} of {scored} rows count as wrong \
                 for it",
                listed(classes),
                listed(known)
            ),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(neutral))
    }
}
