//! Pick-to-Learn.

use learnable_bounds::preferent_upper;
use learnable_certify::PickToLearn;
use learnable_core::prelude::*;
use learnable_kernel::Svm;

use crate::{Rote, assert_refused, numbered};

#[test]
fn exactly_the_mistakes_are_picked_in_batches() {
    let (rote, sample) = (Rote::default(), numbered(400, |row| usize::from(row % 10 == 0)));
    let certified = PickToLearn::new().batch_size(4).certify_with(&rote, &sample, &Context::new());
    let (certified, fits) = (certified.unwrap(), rote.fits());
    let picked = 40 - fits[0].iter().filter(|&row| row % 10 == 0).count();
    assert_eq!((fits[0].len(), fits[1].len(), fits.len()), (200, 204, 1 + picked.div_ceil(4)));
    assert_eq!(certified.certificate().bound(), preferent_upper(picked as u64, 200, 0.05).unwrap());
    assert_eq!(certified.predict(sample.features()).unwrap(), sample.targets());
}

#[test]
fn mistakes_that_are_left_at_the_cap_count_as_picked() {
    let sample = numbered(400, |row| usize::from(row % 10 == 0));
    let bound = |method: PickToLearn| {
        method
            .certify_with(&Rote::default(), &sample, &Context::new())
            .unwrap()
            .certificate()
            .bound()
    };
    assert_eq!(bound(PickToLearn::new().max_iter(2)), bound(PickToLearn::new()));
}

#[test]
fn an_svm_ends_without_a_mistake_beyond_its_picks() {
    let (digits, svm) = (learnable_data::bundled::digits().sample(), Svm::new().c(100.0));
    let certified = PickToLearn::new().certify_worst_first(&svm, &digits, &Context::new()).unwrap();
    assert_eq!(certified.predict(digits.features()).unwrap(), digits.targets());
    assert!(certified.certificate().bound() < 0.05);
}

#[test]
fn grouped_rows_are_refused() {
    let sample = numbered(10, |_| 0).with_groups(vec![1, 1, 2, 2, 3, 3, 4, 4, 5, 5]).unwrap();
    let outcome = PickToLearn::new().certify_with(&Rote::default(), &sample, &Context::new());
    assert_refused(outcome, "hold-out certifies over groups");
}
