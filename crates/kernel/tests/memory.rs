//! The solver's memory. This is a program of its own, because it counts every allocation.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_kernel::{Kernel, Svm};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn a_fit_on_200_000_rows_stays_within_the_cache_budget() {
    let (rows, mut random) = (200_000, Context::new().random());
    let x = Array2::from_shape_fn((rows, 8), |(row, column)| {
        random.random_range(-1.0..1.0) + if column == 0 { 2.5 * (row % 2) as f64 } else { 0.0 }
    });
    let sample = Sample::new(x, (0..rows).map(|row| row % 2).collect()).unwrap();

    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let model = Svm::new().kernel(Kernel::rbf(0.2)).c(10.0).cache_mb(100.0).fit(&sample).unwrap();
    let used = HEAP.peak_usage() - before;

    assert!(model.converged());
    let all_columns = model.support().len() * rows * size_of::<f64>();
    assert!(all_columns > 2 * (100 << 20), "the budget must bind, but {all_columns} bytes suffice");
    assert!(used <= 100 << 20, "{used} bytes");
}
