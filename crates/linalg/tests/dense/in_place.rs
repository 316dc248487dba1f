use approx::assert_abs_diff_eq;
use learnable_linalg::add_product;
use learnable_linalg::vector::Instructions;
use ndarray::s;

use crate::{random, times};

#[test]
fn a_product_is_added_whatever_its_size_and_layouts() {
    let stored = |shape: (usize, usize), seed, is_transposed: bool| match is_transposed {
        true => random((shape.1, shape.0), seed).reversed_axes(),
        false => random(shape, seed),
    };
    for instructions in Instructions::available() {
        instructions.adopt();
        for (m, k, n) in [(1, 1, 1), (3, 0, 2), (1, 3, 67), (3, 67, 4), (4, 2, 2), (40, 30, 20)] {
            for layout in 0..8 {
                let (a, b) = (stored((m, k), 1, layout & 1 > 0), stored((k, n), 2, layout & 2 > 0));
                let mut sum = stored((m, n), 3, layout & 4 > 0);
                let expected = &sum + &times(a.view(), b.view());
                add_product(sum.view_mut(), a.view(), b.view());
                assert_abs_diff_eq!(sum, expected, epsilon = 1e-13);
            }
        }
    }
}

#[test]
fn a_large_product_is_added_to_part_of_an_array() {
    for (m, k, n) in [(1, 70, 60), (70, 1, 60), (70, 60, 1), (30, 20, 10)] {
        for step in [1, 2, -1] {
            let (a, b) = (random((m, k + 3), 1), random((n, k + 3), 2));
            let (a, b) = (a.slice(s![.., 1..=k]), b.slice(s![.., 2..k + 2]).reversed_axes());
            let mut whole = random((m, 2 * n + 1), 3);
            let mut expected = whole.clone();
            let columns = s![.., ..n * isize::unsigned_abs(step); step];
            expected.slice_mut(columns).scaled_add(1.0, &times(a, b));
            add_product(whole.slice_mut(columns), a, b);
            assert_abs_diff_eq!(whole, expected, epsilon = 1e-13);
        }
    }
}
