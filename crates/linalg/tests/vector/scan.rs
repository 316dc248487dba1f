use learnable_core::Context;
use learnable_core::rand::RngExt;
use learnable_linalg::vector::{Padded, best_gain, extremes, subtract_scaled};

use crate::on_every_instruction_set;

fn first_largest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::NEG_INFINITY), |best, x| if x.1 > best.1 { x } else { best })
}

#[test]
fn scans_agree_with_plain_loops_even_on_ties() {
    on_every_instruction_set(|set| {
        let mut random = Context::new().random();
        for len in 1..70 {
            let mut draw = |choices: &[f64], padding| {
                Padded::new(
                    (0..len).map(|_| choices[random.random_range(0..choices.len())]),
                    padding,
                )
            };
            let mut values = draw(&[-2.0, -0.5, 0.0, 1.0, 3.0], 0.0);
            let up = draw(&[0.0, -0.25, f64::NEG_INFINITY], f64::NEG_INFINITY);
            let down = draw(&[0.0, 0.25, f64::INFINITY], f64::INFINITY);
            let (diagonal, row) = (draw(&[1.0, 2.0], 0.0), draw(&[-1.0, 0.5, 2.0], 0.0));

            let found = extremes(&values, &up, &down);
            assert_eq!(found.highest, first_largest((0..len).map(|i| values[i] + up[i])), "{set}");
            let lowest = first_largest((0..len).map(|i| -values[i] - down[i]));
            assert_eq!(found.lowest, (lowest.0, -lowest.1), "{set}");

            let gain = |i: usize| {
                let drop = 2.0 - values[i] - down[i];
                drop * drop.abs() / (diagonal[i] + 1.0 - 2.0 * row[i]).max(0.125)
            };
            let partner = best_gain([&values, &down, &diagonal, &row], 2.0, 1.0, 0.125);
            assert_eq!(partner, first_largest((0..len).map(gain)).0, "{set}");

            let expected: Vec<_> =
                (0..len).map(|i| values[i] - 2.0 * row[i] + diagonal[i]).collect();
            subtract_scaled(&mut values, [(2.0, &row), (-1.0, &diagonal)]);
            assert_eq!(values[..len], expected, "{set}");
        }
    });
}
