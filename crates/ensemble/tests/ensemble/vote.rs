use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_ensemble::Vote;

use crate::column;

#[derive(Debug)]
struct Fixed([usize; 4]);

impl Classifier for Fixed {
    fn n_classes(&self) -> usize {
        3
    }

    fn predict(&self, _: &Features) -> Result<Vec<usize>> {
        Ok(self.0.into())
    }
}

fn all_of_class_0() -> Sample<usize> {
    Sample::new(column([0.0; 4]), vec![0; 4]).unwrap()
}

#[test]
fn the_moments_are_those_worked_out_by_hand() {
    // Raw margins: (1, 1, 1, −1), (1, 1, −1, −1) and (1, 1, 1, 0), so margins are 1, 1, ⅓, −⅔.
    let vote =
        Vote::new(vec![Fixed([0, 0, 0, 1]), Fixed([0, 0, 2, 1]), Fixed([0, 0, 0, 2])]).unwrap();
    let sample = all_of_class_0();
    assert_abs_diff_eq!(
        vote.margins(&sample).unwrap()[..],
        [1.0, 1.0, 1.0 / 3.0, -2.0 / 3.0],
        epsilon = 1e-15
    );

    let found = vote.strength_correlation(&sample).unwrap();
    let (variance, deviation) = (67.0 / 144.0, (0.75f64.sqrt() + 1.0 + 0.1875f64.sqrt()) / 3.0);
    let pairwise = (2.0 / 3.0f64.sqrt() + 1.0) / 3.0;
    let correlation = variance / deviation.powi(2);
    assert_abs_diff_eq!(
        [
            found.strength,
            found.variance,
            found.correlation,
            found.pairwise_correlation,
            found.bound
        ][..],
        [5.0 / 12.0, variance, correlation, pairwise, correlation * 119.0 / 25.0],
        epsilon = 1e-12
    );
    let parts = vote.zero_one_decomposition(&sample).unwrap();
    assert_abs_diff_eq!(
        [parts.loss, parts.bias, parts.variance][..],
        [1.0 / 3.0, 0.25, 1.0 / 6.0],
        epsilon = 1e-15
    );
}

#[test]
fn weights_decide_and_ties_go_to_the_lowest_class() {
    let predict = |weights: [f64; 2]| {
        let vote = Vote::weighted(vec![Fixed([2; 4]), Fixed([1; 4])], weights.into()).unwrap();
        vote.predict(all_of_class_0().features()).unwrap()[0]
    };
    assert_eq!([predict([2.0, 1.0]), predict([1.0, 1.0])], [2, 1]);
}

#[test]
fn unsound_members_and_weights_are_errors() {
    for weights in [vec![], vec![0.0], vec![-1.0], vec![f64::NAN]] {
        assert!(Vote::weighted(vec![Fixed([0; 4])], weights).is_err());
    }
    assert!(Vote::new(vec![Fixed([3; 4])]).unwrap().predict(all_of_class_0().features()).is_err());
}
