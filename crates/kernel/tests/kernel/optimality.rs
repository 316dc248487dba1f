//! The optimality conditions, checked with kernel values that the library did not compute.

use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use learnable_kernel::{Kernel, Machine, Svm, SvmModel, Svr};
use learnable_linalg::vector::Instructions;
use rstest::rstest;

use crate::{assert_close, in_f32, ring};

const GAMMA: f64 = 0.7;
const TOL: f64 = 1e-3;

/// f(x) − b for every training row.
fn outputs(machine: &Machine, features: &Features) -> Vec<f64> {
    let x = features.to_dense().unwrap();
    let kernel = |i: usize, j: usize| {
        (-GAMMA * x.row(i).iter().zip(x.row(j)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()).exp()
    };
    let terms = || machine.support().iter().zip(machine.dual_coefficients());
    (0..x.nrows()).map(|i| terms().map(|(&j, beta)| beta * kernel(i, j)).sum()).collect()
}

fn multipliers(machine: &Machine, rows: usize) -> Vec<f64> {
    let mut all = vec![0.0; rows];
    machine.support().iter().zip(machine.dual_coefficients()).for_each(|(&row, &b)| all[row] = b);
    all
}

fn assert_optimal(machine: &Machine, sample: &Sample<usize>, costs: &[f64], has_bias: bool) {
    let (sums, betas) = (outputs(machine, sample.features()), multipliers(machine, costs.len()));
    let slack = 1.1 * TOL;
    let (mut squared_norm, mut alphas, mut hinge) = (0.0, 0.0, 0.0);
    for (row, &cost) in costs.iter().enumerate() {
        let side = 2.0 * sample.targets()[row] as f64 - 1.0;
        let (alpha, margin) = (side * betas[row], side * (sums[row] + machine.intercept()));
        assert!((0.0..=cost).contains(&alpha));
        assert!(alpha == cost || margin >= 1.0 - slack, "row {row}: α {alpha}, margin {margin}");
        assert!(alpha == 0.0 || margin <= 1.0 + slack, "row {row}: α {alpha}, margin {margin}");
        squared_norm += betas[row] * sums[row];
        alphas += alpha;
        hinge += cost * (1.0 - margin).max(0.0);
    }
    assert!(if has_bias {
        betas.iter().sum::<f64>().abs() < 1e-9 * alphas
    } else {
        machine.intercept() == 0.0
    });
    let dual = alphas - squared_norm / 2.0;
    assert!(machine.converged());
    assert!((machine.dual_objective() / dual - 1.0).abs() < 1e-5);
    assert!((machine.margin() * squared_norm.sqrt() - 1.0).abs() < 1e-4);
    assert!((machine.duality_gap() - (squared_norm / 2.0 + hinge - dual)).abs() < 1e-4 * dual);
}

#[rstest]
#[case::one_working_set(100, 3, 10.0)]
#[case::several_rounds(900, 3, 10.0)]
#[case::all_at_bounds(500, 3, 1e-3)]
#[case::long_enough_to_shrink(3000, 2, 3000.0)]
#[case::more_free_than_a_working_set_holds(2200, 14, 10.0)]
fn classification_meets_its_conditions(
    #[case] rows: usize,
    #[case] width: usize,
    #[case] c: f64,
    #[values(true, false)] has_bias: bool,
    #[values(false, true)] is_f32: bool,
) {
    let sample = ring(rows, width, 0.2);
    let svm = Svm::new().kernel(Kernel::rbf(GAMMA)).c(c).fit_intercept(has_bias);
    let model = svm.fit(&if is_f32 { in_f32(&sample) } else { sample.clone() }).unwrap();
    assert_optimal(&model.machines()[0], &sample, &vec![c; rows], has_bias);
}

#[test]
fn row_and_class_weights_scale_each_bound() {
    let weights: Vec<f64> = (0..400).map(|row| f64::from(row % 4) / 2.0).collect();
    let sample = ring(400, 3, 0.4).with_weights(weights.clone()).unwrap();
    let svm = Svm::new().kernel(Kernel::rbf(GAMMA)).c(2.0);
    let model = svm.class_weight(ClassWeight::PerClass(vec![4.0, 1.0])).fit(&sample).unwrap();
    let cost = |row: usize| 2.0 * weights[row] * [4.0, 1.0][sample.targets()[row]];
    assert_optimal(&model.machines()[0], &sample, &(0..400).map(cost).collect::<Vec<_>>(), true);
}

#[rstest]
fn regression_meets_its_conditions(
    #[values(0.0, 0.1)] epsilon: f64,
    #[values(true, false)] has_bias: bool,
) {
    let (c, features) = (3.0, ring(600, 3, 0.0).features().clone());
    let x = features.to_dense().unwrap();
    let targets: Vec<f64> = x.outer_iter().map(|x| 2.0 + (3.0 * x[0]).sin() + x[1].abs()).collect();
    let svr = Svr::new().kernel(Kernel::rbf(GAMMA)).c(c).epsilon(epsilon).fit_intercept(has_bias);
    let model = svr.fit(&Sample::new(&features, targets.clone()).unwrap()).unwrap();
    let machine = model.machine();
    let (sums, betas) = (outputs(machine, &features), multipliers(machine, targets.len()));
    let (predictions, mut primal) = (model.predict(&features).unwrap(), 0.0);
    for row in 0..targets.len() {
        assert!((predictions[row] - sums[row] - machine.intercept()).abs() < 1e-10);
        let (beta, miss) = (betas[row], targets[row] - predictions[row]);
        assert!(beta.abs() <= c);
        assert!(beta.abs() == c || miss.abs() <= epsilon + TOL);
        assert!(beta == 0.0 || beta.signum() * miss >= epsilon - TOL);
        primal += beta * sums[row] / 2.0 + c * (miss.abs() - epsilon).max(0.0);
    }
    assert!((machine.dual_objective() + machine.duality_gap() - primal).abs() < 1e-8);
    assert!(machine.duality_gap() < 1e-2 * primal);
}

#[test]
fn a_hard_margin_is_half_the_distance_between_the_hulls() {
    let rows = array![[0.0, 0.0], [0.0, 2.0], [-1.0, 1.0], [3.0, 1.0], [5.0, 4.0]];
    let sample = Sample::new(rows, vec![0, 0, 0, 1, 1]).unwrap();
    let svm = Svm::new().kernel(Kernel::linear()).hard_margin();
    let model = svm.clone().tol(0.0).fit(&sample).unwrap();
    let machine = &model.machines()[0];
    assert_eq!(model.support(), [0, 1, 3]);
    assert!((machine.margin() - 1.5).abs() < 1e-12 && (machine.intercept() + 1.0).abs() < 1e-12);
    assert!(machine.converged() && machine.duality_gap() < 1e-12);

    // However rough the solution, the optimum ½‖w‖² = 2/9 lies within its gap.
    let rough = svm.tol(0.3).fit(&sample).unwrap().machines()[0].clone();
    assert!(rough.dual_objective() < 2.0 / 9.0);
    assert!(rough.dual_objective() + rough.duality_gap() >= 2.0 / 9.0);
}

#[test]
fn a_fit_that_stops_at_its_cap_says_so() {
    let model = Svm::new().c(100.0).max_iter(7).fit(&ring(300, 3, 0.3)).unwrap();
    assert_eq!((model.converged(), model.iterations()), (false, 7));
    assert!(model.machines()[0].duality_gap() > model.machines()[0].dual_objective());
}

fn widened(sample: Sample<usize>, width: usize) -> Sample<usize> {
    let x = sample.features().to_dense().unwrap();
    let cell = |(row, column)| x.get((row, column)).copied().unwrap_or(0.01);
    sample.with_features(Array2::from_shape_fn((x.nrows(), width), cell)).unwrap()
}

fn pool(threads: usize, set: Instructions) -> rayon::ThreadPool {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
    builder.start_handler(move |_| set.adopt()).build().unwrap()
}

/// Far from the origin, a product in `f32` loses digits that `tol` asks for.
#[test]
fn f32_rows_meet_a_tolerance_that_their_kernel_values_are_too_coarse_for() {
    let (base, c, tol) = (ring(300, 20, 0.2), 1.0, 1e-7);
    let narrow = in_f32(&base.with_features(base.features().to_dense().unwrap() + 3.0).unwrap());
    let model = Svm::new().kernel(Kernel::linear()).c(c).tol(tol).fit(&narrow).unwrap();
    let (machine, x) = (&model.machines()[0], narrow.features().to_dense().unwrap());
    let betas = Array1::from(multipliers(machine, 300));
    let values = x.dot(&x.t().dot(&betas)) + machine.intercept();
    for (row, (value, beta)) in values.iter().zip(&betas).enumerate() {
        let margin = value * (2.0 * narrow.targets()[row] as f64 - 1.0);
        assert!(beta.abs() == c || margin >= 1.0 - 3.0 * tol, "row {row}: {margin}");
        assert!(*beta == 0.0 || margin <= 1.0 + 3.0 * tol, "row {row}: {margin}");
    }
    let predicted = model.decision_values(narrow.features()).unwrap();
    assert!(predicted.iter().zip(&values).all(|(a, b)| (a - b).abs() < tol));
}

#[test]
fn only_the_f32_rows_that_are_too_large_for_the_tolerance_are_predicted_in_f64() {
    let (base, is_large) = (ring(300, 20, 0.2), |row: usize| row % 30 == 7);
    let mut x = base.features().to_dense().unwrap();
    x.indexed_iter_mut().filter(|((row, _), _)| is_large(*row)).for_each(|(_, it)| *it *= 300.0);
    let narrow = in_f32(&base.with_features(x).unwrap());
    let model = Svm::new().kernel(Kernel::linear()).c(0.1).tol(1e-5).fit(&narrow).unwrap();
    let (machine, x) = (&model.machines()[0], narrow.features().to_dense().unwrap());
    let exact = x.dot(&x.t().dot(&Array1::from(multipliers(machine, 300)))) + machine.intercept();

    let predicted = model.decision_values(narrow.features()).unwrap();
    let worst = |of_large: bool| {
        let rows = (0..300).filter(|&row| is_large(row) == of_large);
        rows.map(|row| (predicted[(row, 0)] - exact[row]).abs()).fold(0.0, f64::max)
    };
    assert!(worst(true) < 1e-9, "{}", worst(true));
    assert!((1e-9..1e-5).contains(&worst(false)), "{}", worst(false));
    let stored: SvmModel = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(stored.decision_values(narrow.features()).unwrap(), predicted);
}

/// Wide rows make a kernel costly, so that its kept values serve the working set too. These have
/// only two columns that are not constant, which makes the run long enough to shrink.
#[rstest]
#[case::cheap(ring(2500, 40, 0.3), 0.05, 5.0)]
#[case::costly(widened(ring(1500, 2, 0.2), 250), GAMMA, 3000.0)]
fn neither_threads_nor_the_cache_change_a_bit(
    #[case] sample: Sample<usize>,
    #[case] gamma: f64,
    #[case] c: f64,
) {
    let sample = in_f32(&sample);
    let widest = Instructions::available().pop().unwrap();
    let fit = |threads, cache_mb| {
        let svm = Svm::new().kernel(Kernel::rbf(gamma)).c(c).cache_mb(cache_mb);
        pool(threads, widest).install(|| svm.fit(&sample).unwrap().machines().to_vec())
    };
    let reference = fit(1, 200.0);
    for (threads, cache_mb) in [(3, 200.0), (1, 0.0), (2, 14.5)] {
        assert!(fit(threads, cache_mb) == reference, "{threads} threads, {cache_mb} MB");
    }
}

#[test]
fn every_instruction_set_finds_the_same_function() {
    let sample = ring(500, 9, 0.3);
    let values = |set| {
        let fit = || Svm::new().c(5.0).tol(1e-9).fit(&sample)?.decision_values(sample.features());
        pool(1, set).install(fit).unwrap()
    };
    let all: Vec<_> = Instructions::available().into_iter().map(values).collect();
    all.iter().for_each(|found| assert_close(found, &all[0], 1e-7));
}
