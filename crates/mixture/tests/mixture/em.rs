use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_mixture::{Em, GeneticLinkage, LatentModel};

/// The linkage example, with an M-step that goes this share of the way.
struct Partial(f64);

fn animals() -> GeneticLinkage {
    GeneticLinkage::new([125.0, 18.0, 20.0, 34.0]).unwrap()
}

fn maximum() -> f64 {
    (15.0 + 53809f64.sqrt()) / 394.0
}

impl LatentModel for Partial {
    type Parameters = f64;
    type Statistics = f64;

    fn expect(&self, pi: &f64) -> Result<(f64, f64)> {
        if *pi < 0.3 { Err(Error::numerical("collapsed")) } else { animals().expect(pi) }
    }

    fn maximize(&self, hidden: f64, pi: &f64) -> Result<f64> {
        Ok(pi + self.0 * (animals().maximize(hidden, pi)? - pi))
    }
}

#[test]
fn generalised_steps_climb_and_wrong_ones_are_caught() {
    let em = Em::new().tol(1e-13).monotone(1e-12);
    let (pi, climb) = em.run(&Partial(0.3), 0.5, &Context::new()).unwrap();
    assert!(climb.converged() && climb.iterations() > 20);
    assert_abs_diff_eq!(pi, maximum(), epsilon = 1e-6);
    let error = em.run(&Partial(-0.3), 0.5, &Context::new()).unwrap_err();
    assert!(error.to_string().contains("step 1 of EM lowered"), "{error}");
}

#[test]
fn without_a_tolerance_only_a_still_step_ends_the_run() {
    let run = |share| Em::new().tol(0.0).max_iter(7).run(&Partial(share), 0.5, &Context::new());
    let [moving, still] = [0.3, 0.0].map(|share| run(share).unwrap().1);
    assert_eq!((moving.iterations(), moving.converged()), (7, false));
    assert_eq!((still.iterations(), still.converged()), (1, true));
}

#[test]
fn restarts_keep_the_best_and_pass_over_collapses() {
    let start = |context: &Context| Ok(context.random().random());
    let (pi, _) = Em::new().best_of(200, &Partial(0.0), start, &Context::new()).unwrap();
    assert_abs_diff_eq!(pi, maximum(), epsilon = 0.02);
    assert!(Em::new().best_of(3, &Partial(1.0), |_| Ok(0.1), &Context::new()).is_err());
}

#[test]
fn scoring_reaches_the_maximum_from_near_either_edge() {
    for start in [1e-3, 0.5, 0.999] {
        let pi = (0..12).try_fold(start, |pi, _| animals().scoring_step(pi)).unwrap();
        assert_abs_diff_eq!(pi, maximum(), epsilon = 1e-12);
    }
}

#[test]
fn the_reported_loss_is_the_negative_log_likelihood() {
    let (sender, losses) = std::sync::mpsc::channel();
    let context = Context::new().observer(move |progress| sender.send(progress.loss).unwrap());
    let (_, history) = Em::new().run(&animals(), 0.5, &context).unwrap();
    let expected = history.trace().iter().map(|height| Some(-height / animals().observations()));
    assert_eq!(Vec::from_iter(losses.try_iter()), Vec::from_iter(expected));
}
