//! Least squares on more rows than it holds at once.

use learnable_core::prelude::*;
use learnable_linalg::least_squares;
use learnable_linear::LeastSquares;
use ndarray::Axis;
use rstest::rstest;

use crate::{assert_close, uniform};

/// Its last block has fewer rows than there are columns.
const ROWS: usize = 17 * 4096 + 3;

#[rstest]
fn blocks_give_what_one_decomposition_does(#[values(8, 40)] width: usize) {
    let mut x = uniform((ROWS, width), 1);
    // Column 1 repeats column 0, 2 is constant, 3 and 4 sum to 1, and 5 is zero in most blocks.
    for (row, mut cells) in x.outer_iter_mut().enumerate() {
        let coin = f64::from(cells[3] > 0.0);
        (cells[1], cells[2], cells[3], cells[4]) = (cells[0], 7.0, coin, 1.0 - coin);
        cells[5] = f64::from(row % 30_000 == 9_000);
    }
    let y = x.dot(&uniform((width, 1), 2)) + uniform((ROWS, 1), 3);
    let sample = Sample::new(&x, y.column(0).to_vec()).unwrap();
    let fit =
        |threads| LeastSquares::new().fit_with(&sample, &Context::new().threads(threads)).unwrap();

    let centred = |values: &Array2<f64>| values - values.mean_axis(Axis(0)).unwrap();
    let whole = least_squares(centred(&x).view(), centred(&y).view()).unwrap();
    let model = fit(1);
    assert_eq!((model.rank(), whole.rank), (width - 3, width - 3));
    assert_close(model.weights(), &whole.solution, 1e-10);
    assert_eq!(model.weights(), fit(3).weights());
}

/// The normal equations would square the condition number of about 1e7, and keep two digits.
#[test]
fn blocks_keep_the_digits_of_nearly_dependent_columns() {
    let mut x = uniform((ROWS, 2), 1);
    x.outer_iter_mut().for_each(|mut cells| cells[1] = cells[0] + 1e-7 * cells[1]);
    let sample = Sample::new(&x, x.dot(&array![3.0, -2.0]).to_vec()).unwrap();
    assert_close(LeastSquares::new().fit(&sample).unwrap().weights(), &[3.0, -2.0], 1e-7);
}
