use learnable_certify::HoldOut;

use super::any_learner::Pixel;
use super::trials::all_hold;
use crate::fixtures::{on_a_line, two_classes};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "weights",
    title: "Certificates for weights and unequal groups",
    source: "Waudby-Smith and Ramdas 2024",
    summary: "One bound must hold whether units count equally or by their size, whichever of them \
        are the hard ones.",
    protocol: "A file has 200 units, of which one in twenty is large: a row of weight 2, or a group \
        of 2 rows. The model errs on just the large units, or else on half of the small ones. It is \
        certified by hold-out, and as another program's model on all rows.",
    checks: &["certify-weights", "certify-unequal-groups"],
    measure,
};

const UNITS: usize = 200;
const LARGE_SHARE: f64 = 0.05;
const LARGE_SIZE: usize = 2;

/// The model's error on a small unit, and on a large one.
type Errors = [f64; 2];
const HARD_LARGE: Errors = [0.0, 1.0];
const HARD_SMALL: Errors = [0.5, 0.0];

/// Makes a file from each unit's size and label.
type Form = fn(&[(usize, usize)], &Context) -> Result<Sample<usize>>;

/// Rows that [`Pixel`] gives class 0.
fn pale(labels: Vec<usize>, context: &Context) -> Result<Sample<usize>> {
    let mut random = context.named_child("features").random();
    two_classes(on_a_line(labels.iter().map(|_| random.random_range(0.0..0.5)))?, labels)
}

const UNMARKED: Form = |units, context| pale(units.iter().map(|unit| unit.1).collect(), context);

const WEIGHTED: Form = |units, context| {
    Ok(UNMARKED(units, context)?.with_weights(units.iter().map(|unit| unit.0 as f64).collect())?)
};

const GROUPED: Form = |units, context| {
    let rows = units.iter().enumerate().flat_map(|(at, &(size, label))| vec![(at, label); size]);
    let (groups, labels) = rows.unzip();
    Ok(pale(labels, context)?.with_groups(groups)?)
};

/// The greater of the errors for each unit and by size.
fn true_error([small, large]: Errors) -> f64 {
    let mean = |heavy: f64| {
        let light = 1.0 - LARGE_SHARE;
        (light * small + heavy * large) / (light + heavy)
    };
    mean(LARGE_SHARE).max(mean(LARGE_SHARE * LARGE_SIZE as f64))
}

fn test(run: &Run, form: Form, errors: Errors) -> Result<Comparison> {
    let draw = |context: &Context| {
        let mut random = context.random();
        let unit = |_| {
            let kind = usize::from(random.random_bool(LARGE_SHARE));
            ([1, LARGE_SIZE][kind], usize::from(random.random_bool(errors[kind])))
        };
        form(&Vec::from_iter((0..UNITS).map(unit)), context)
    };
    let held_out = all_hold(run, |context| {
        let certified = HoldOut::new().certify_with(&Pixel(0), &draw(context)?, context)?;
        Ok(vec![(true_error(errors), certified.certificate().bound())])
    })?;
    let given = all_hold(run, |context| {
        let certified = HoldOut::new().certify_model(Pixel(0), &draw(context)?)?;
        Ok(vec![(true_error(errors), certified.certificate().bound())])
    })?;
    Ok(held_out.and(given))
}

fn measure(run: &Run) -> Result<Findings> {
    let unmarked = test(run, UNMARKED, HARD_LARGE)?;
    let check = |id, form| -> Result<Check> {
        let valid = test(run, form, HARD_LARGE)?.and(test(run, form, HARD_SMALL)?);
        Ok(Check::new(id, "L ≤ the bound, both for each unit and by size", valid)
            .control("Every unit counts as one row", unmarked.clone()))
    };
    Ok(Findings::new()
        .check(check("certify-weights", WEIGHTED)?)
        .check(check("certify-unequal-groups", GROUPED)?))
}
