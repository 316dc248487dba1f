//! Which rows are held out, and from which fits.

use learnable_core::prelude::*;
use learnable_core::{Split, Splitter, Timeline};

use crate::goal::{Rows, some_of};
use crate::member::MOST_RACED_ROWS;

/// So many held-out rows tell the members apart, and further folds would only cost time.
const ENOUGH_ROWS: usize = 8000;
/// Many classes make a fit dear and a row tell more, so they need only this many rows times classes…
const ENOUGH_SCORES: usize = 32_000;
/// …but no fewer rows than this.
const LEAST_ENOUGH: usize = 2000;
/// One fold holds out at most so many times as many rows as are enough.
const AMPLE: usize = 6;
/// Held-out rows are few if so many times as many are trained on.
const SLIGHT: usize = 9;
/// Settings are chosen, and the hopeless dropped, on the first folds that have so many rows.
const PROBING_ROWS: usize = 1000;
/// The parts of the held-out rows among which the blending is cross-validated, if there is one fold.
const PARTS: usize = 5;

pub(crate) struct Folds {
    /// Each fold's rows to train on, and its held-out rows.
    pub(crate) sides: Vec<(Rows, Rows)>,
    /// The held-out rows of all folds, one fold after the other.
    pub(crate) held_out: Rows,
    /// The group of each of those, or its number.
    pub(crate) units: Vec<usize>,
    /// The part of each of those, when the blending is cross-validated.
    pub(crate) parts: Vec<usize>,
    /// Whether they are later than the rows to train on.
    pub(crate) are_later: bool,
    /// Whether there is one fold, whose held-out rows are so few that a model hardly misses them.
    pub(crate) spare_few: bool,
}

impl Folds {
    /// Divides `rows` into `count` folds, and keeps at most `most` of those.
    pub(crate) fn new(rows: &Rows, count: usize, most: usize, context: &Context) -> Result<Self> {
        let sample = rows.without_targets();
        let later = later_splits(&sample, count, context);
        let are_later = later.is_some();
        let mut splits = later.map_or_else(|| random_splits(rows, count, context), Ok)?;
        splits
            .truncate(most.min(folds_with(enough(rows), splits.iter().map(|it| it.test().len()))));

        // Groups and periods may be far larger than is needed.
        let thinned = |split: &Split| {
            let kept = some_of(split.test().len(), AMPLE * enough(rows), context);
            Vec::from_iter(kept.into_iter().map(|at| split.test()[at]))
        };
        let tests = Vec::from_iter(splits.iter().map(thinned));
        let is_slight =
            |it: &Split| it.train().len() > MOST_RACED_ROWS.max(SLIGHT * it.test().len());
        let spare_few = !are_later && matches!(&splits[..], [only] if is_slight(only));
        let all = tests.concat();
        let units =
            Vec::from_iter(all.iter().map(|&row| sample.groups().map_or(row, |it| it[row])));
        let parts = match splits.len() {
            1 => units.iter().map(|unit| unit % PARTS).collect(),
            _ => tests.iter().zip(0..).flat_map(|(test, fold)| vec![fold; test.len()]).collect(),
        };
        let side =
            |(it, test): (&Split, &Vec<_>)| Ok((rows.select(it.train())?, rows.select(test)?));
        let sides = splits.iter().zip(&tests).map(side).collect::<Result<_>>()?;
        Ok(Self { sides, held_out: rows.select(&all)?, units, parts, are_later, spare_few })
    }

    pub(crate) fn len(&self) -> usize {
        self.sides.len()
    }

    /// How many folds choose a member's settings.
    pub(crate) fn n_probing(&self) -> usize {
        folds_with(PROBING_ROWS, self.sides.iter().map(|(_, held_out)| held_out.n_rows()))
    }
}

fn enough(rows: &Rows) -> usize {
    (ENOUGH_SCORES / rows.n_outputs()).clamp(LEAST_ENOUGH, ENOUGH_ROWS)
}

/// How many folds of these `sizes` it takes to have so many `rows`, or else all.
fn folds_with(rows: usize, sizes: impl Iterator<Item = usize>) -> usize {
    let before = sizes.scan(0, |total, size| Some(std::mem::replace(total, *total + size)));
    before.take_while(|&before| before < rows).count()
}

/// From the latest. Only the later half of the time is held out, since a model of a short history says
/// little about one of the whole.
fn later_splits(sample: &Sample<()>, count: usize, context: &Context) -> Option<Vec<Split>> {
    let splits = Timeline::of(sample)?.folds(2 * count - 1, context).ok();
    let latest = || Some(vec![Splitter::new(sample).hold_out(0.25, context).ok()?]);
    match splits {
        Some(splits) => Some(splits.into_iter().rev().take(count).collect()),
        None => Splitter::new(sample).holds_out_latest().then(latest)?,
    }
}

fn random_splits(rows: &Rows, count: usize, context: &Context) -> Result<Vec<Split>> {
    let splitter = match rows {
        Rows::Labelled(sample) => Splitter::stratified(sample),
        Rows::Measured(sample) => Splitter::new(sample),
    };
    let most = AMPLE * enough(rows);
    match splitter.at_random() {
        splitter if splitter.most_folds() < 2 => {
            Err(Error::data("auto needs at least two rows, or two groups, to validate its members"))
        }
        splitter if rows.n_rows() / count > most && splitter.most_folds() > most => {
            Ok(vec![splitter.hold_out(most as f64 / rows.n_rows() as f64, context)?])
        }
        splitter => splitter.folds(count.min(splitter.most_folds()), context),
    }
}
