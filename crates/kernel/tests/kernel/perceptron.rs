use learnable_core::prelude::*;
use learnable_kernel::{Kernel, KernelPerceptron};
use rstest::rstest;

use crate::{assert_close, ring};

#[rstest]
fn a_linear_kernel_makes_the_plain_perceptron(#[values(true, false)] bias: bool) {
    let sample = ring(200, 5, 0.0);
    let x = sample.features().to_dense().unwrap();
    let (mut w, mut b, mut mistakes) = (Array1::<f64>::zeros(5), 0.0, 0);
    for (row, &label) in (0..3).flat_map(|_| x.outer_iter().zip(sample.targets())) {
        let side = 2.0 * label as f64 - 1.0;
        if side * (w.dot(&row) + b) <= 0.0 {
            w.scaled_add(side, &row);
            b += side * f64::from(bias);
            mistakes += 1;
        }
    }

    let settings = KernelPerceptron::new().kernel(Kernel::linear()).shuffle(false).max_iter(3);
    let model = settings.fit_intercept(bias).fit(&sample).unwrap();
    assert_eq!((model.mistakes(), model.iterations(), model.converged()), (mistakes, 3, false));
    let values = x.dot(&w) + b;
    let expected = Array2::from_shape_fn((200, 2), |(row, class)| [-1.0, 1.0][class] * values[row]);
    assert_close(&model.scores(sample.features()).unwrap(), &expected, 1e-10);
}
