//! What is chosen, and how good it is.

use learnable_auto::{Auto, Member};
use learnable_core::prelude::*;

use crate::{curved, entry, measured, rmse, uniform};

#[test]
fn a_blend_beats_each_member_and_its_estimate_is_what_new_rows_show() {
    let (train, test) = (measured(600, 1, curved), measured(4000, 2, curved));
    let model = Auto::new().fit(&train).unwrap();
    let (board, found) = (model.leaderboard(), rmse(&model, &test));
    assert!(board.chosen().len() > 1 && found < 0.17, "{found} {board:?}");
    assert!(board.entries.iter().all(|entry| entry.loss.unwrap() > board.estimate), "{board:?}");
    assert!(
        (found - board.estimate).abs() < 3.0 * board.standard_error.unwrap(),
        "{found} {board:?}"
    );
    assert!((board.entries.iter().map(|entry| entry.weight).sum::<f64>() - 1.0).abs() < 1e-12);

    let spread = Array1::from(train.targets().to_vec()).std(1.0);
    assert!((entry(board, "constant").loss.unwrap() / spread - 1.0).abs() < 0.01);
}

#[test]
fn a_plane_gets_the_linear_model() {
    let plane = |row: &[f64]| 2.0 * row[0] - row[1];
    let model = Auto::new().fit(&measured(500, 3, plane)).unwrap();
    assert_eq!(model.leaderboard().chosen(), ["linear"]);
    assert!(rmse(&model, &measured(4000, 4, plane)) < 0.103);
}

/// On about one table in three, some member beats the constant on the held-out rows by chance.
#[test]
fn noise_gets_a_warning_and_the_constant_or_a_model_that_does_no_harm() {
    let (new, mut n_constants) = (measured(4000, 4, |_| 0.0), 0);
    for seed in 5..13 {
        let noise = measured(500, seed, |_| 0.0);
        let model = Auto::new().fit(&noise).unwrap();
        assert!(rmse(&model, &new) < 1.02 * Array1::from(new.targets().to_vec()).std(0.0));
        let (board, warning) = (model.leaderboard(), model.summary().warning.unwrap());
        assert_eq!(board.may_be_chance, board.chosen() != ["constant"]);
        assert_eq!(board.may_be_chance, warning.contains("chance"), "{warning}");
        if board.chosen() == ["constant"] {
            n_constants += 1;
            let mean = noise.targets().iter().sum::<f64>() / 500.0;
            let predicted = model.predict(noise.features()).unwrap();
            assert!(predicted.iter().all(|it| (it - mean).abs() < 1e-12));
            assert!(warning.contains("is that constant"), "{warning}");
        }
    }
    assert!((3..8).contains(&n_constants), "{n_constants}");
}

#[test]
fn a_weak_effect_and_one_with_a_long_tail_are_not_put_down_to_chance() {
    // The first explains a twelfth of the variance. Of the second, a few rows have nearly all.
    let weak = measured(1000, 13, |row| 0.052 * row[0]);
    let long_tailed = measured(200, 14, |row| (1.001 - row[0]).powi(-2));
    for sample in [weak, long_tailed] {
        let model = Auto::new().fit(&sample).unwrap();
        assert_eq!(model.summary().warning, None, "{:?}", model.leaderboard());
    }
}

/// Neither member gives probabilities that can be taken as they are.
#[test]
fn probabilities_are_near_the_true_ones() {
    let chances = |rows: &Array2<f64>| {
        rows.outer_iter()
            .map(|it| 1.0 / (1.0 + (1.5 - 4.0 * it[0] * it[1]).exp()))
            .collect::<Array1<_>>()
    };
    let (rows, new) = (uniform(3000, 2, 6), uniform(2000, 2, 7));
    let draws = chances(&rows).into_iter().zip(uniform(3000, 1, 8));
    let labels = draws.map(|(chance, draw)| usize::from(draw.abs() < chance)).collect();
    let auto = Auto::new().members([Member::Kernel, Member::ExtraTrees]);
    let model = auto.fit(&Sample::new(rows, labels).unwrap()).unwrap();
    let found = model.probabilities(&Features::new(&new).unwrap()).unwrap();
    let off = (&found.column(1) - chances(&new)).abs().mean().unwrap();
    assert!(off < 0.035, "{off}");
}

#[test]
fn the_kernel_member_sees_past_columns_of_noise() {
    let with_noise = |n_rows, seed| {
        let rows = uniform(n_rows, 15, seed);
        let targets = rows.outer_iter().map(|it| (2.0 * it[0]).sin() * (1.0 + it[1])).collect();
        Sample::new(rows, targets).unwrap()
    };
    let model = Auto::new().members([Member::Kernel]).fit(&with_noise(500, 9)).unwrap();
    let found = rmse(&model, &with_noise(1000, 10));
    assert!(found < 0.05, "{found}");
}
