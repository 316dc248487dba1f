//! Searches that drop poor candidates early.

use std::ops::ControlFlow;

use learnable_core::prelude::*;
use learnable_selection::{CrossValidation, Search, Tuned};

/// Its loss is what it says, whatever the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Entrant {
    Losing(f64),
    Failing,
    Endless,
    /// Its loss is the number of its training rows.
    Counting,
}

use Entrant::{Counting, Endless, Failing, Losing};

impl Learner<f64> for Entrant {
    type Model = f64;

    fn fit_with(&self, sample: &Sample<f64>, context: &Context) -> Result<f64> {
        match *self {
            Losing(loss) => Ok(loss),
            Failing => Err(Error::data("it fell over")),
            Counting => Ok(sample.n_rows() as f64),
            Endless => {
                (0..).step_by(1000).try_for_each(|step| context.report("steps", step, None))?;
                Ok(0.0)
            }
        }
    }
}

fn rows() -> Sample<f64> {
    Sample::new(Array2::<f64>::zeros((1800, 1)), vec![0.0; 1800]).unwrap()
}

fn own_loss(loss: &f64, _: &Sample<f64>) -> Result<f64> {
    Ok(*loss)
}

fn race(all: &[Entrant], rows: &Sample<f64>, context: &Context) -> Result<Tuned<f64, Entrant>> {
    Search::new(all.iter().copied().collect(), own_loss).halving(true).fit_with(rows, context)
}

#[test]
fn the_best_third_go_on_and_the_first_always_does() {
    let entrants = Vec::from_iter((0..13).map(|place| Losing(f64::from(20 - place))));
    let tuned = race(&entrants, &rows(), &Context::new()).unwrap();
    let rounds = tuned.halving().unwrap().rounds.iter();
    let rounds = rounds.map(|it| (it.folds, Vec::from_iter(it.losses.iter().map(|it| it.0))));
    let expected =
        [(1, Vec::from_iter(0..13)), (2, vec![0, 9, 10, 11, 12]), (5, vec![0, 10, 11, 12])];
    assert_eq!(Vec::from_iter(rounds), expected);
    assert_eq!((tuned.best_index(), tuned.losses()[1].folds()), (12, &[19.0][..]));
    assert_eq!(race(&[Losing(1.0); 6], &rows(), &Context::new()).unwrap().best_index(), 0);
}

#[test]
fn candidates_that_fail_or_never_end_drop_out() {
    let entrants = [Failing, Endless, Losing(f64::NAN), Losing(3.0), Losing(f64::INFINITY)];
    let tuned = race(&entrants, &rows(), &Context::new()).unwrap();
    let failures = &tuned.halving().unwrap().failures;
    assert_eq!((tuned.best_index(), failures.len()), (3, 3));
    assert!(failures[1].1.contains("200000 steps"), "{failures:?}");
    let error = race(&entrants[..3], &rows(), &Context::new()).unwrap_err();
    assert_eq!(error.to_string(), "it fell over");
}

#[test]
fn the_observer_ends_the_search_and_not_just_a_candidate() {
    let impatient = Context::new().observer(|progress| match progress.task {
        "steps" => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(matches!(race(&[Losing(1.0), Endless], &rows(), &impatient), Err(Error::Stopped)));
}

#[test]
fn the_latest_period_comes_first_with_all_rows_before_it() {
    let timed = rows().with_times((0..1800).map(f64::from).collect()).unwrap();
    let tuned = race(&[Counting; 8], &timed, &Context::new()).unwrap();
    assert_eq!(tuned.halving().unwrap().rounds[0].losses[7], (7, 1500.0));
    let plain = CrossValidation::new().run(&Counting, &timed, own_loss, &Context::new()).unwrap();
    assert_eq!(tuned.losses()[0], plain);
}
