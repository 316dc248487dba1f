use learnable_core::program::{Affine, Binary, Codes, Kernel, KernelSums, Term};
use ndarray::{Array2, array};

use crate::plain::Plain;
use crate::trial::{Trial, Within, uniform};

fn add(trial: &mut Trial, name: &str, rows: &Array2<f64>, within: f64, engine: Plain) {
    trial.add(name, rows, Within::Absolute(within), |it, row| vec![it.engine(engine, row)]);
}

#[test]
fn affine_maps_take_numbers_and_codes() {
    let map = |terms: &[Term]| {
        let intercepts = vec![0.5, f64::NEG_INFINITY, -2.0];
        Plain::Affine(Affine { terms: terms.into(), weights: uniform(6, 3, 1), intercepts })
    };
    let number = Term::Number;
    let full = Term::Code(Codes {
        listed: vec![Some(5), None, Some(2), Some(5)],
        other: Some(3),
        gap: Some(4),
    });
    let bare = Term::Code(Codes { listed: Vec::new(), other: None, gap: None });
    let codes = [0.0, 1.0, 2.0, 3.0, 4.0, f64::NAN, u32::MAX.into()];
    let rows = Array2::from(codes.map(|code| [0.3, code, 1.0, -1.7]).to_vec());

    let mut trial = Trial::default();
    add(&mut trial, "numbers", &uniform(50, 3, 2), 1e-14, map(&[number(2), number(0), number(1)]));
    add(
        &mut trial,
        "mixed",
        &rows,
        1e-14,
        map(&[number(1), full.clone(), bare.clone(), number(0)]),
    );
    add(&mut trial, "codes", &rows, 1e-14, map(&[bare.clone(), full.clone(), full, bare]));
    trial.add("no cells", &rows, Within::Exact, |it, _| {
        let nothing = it.pick([]);
        vec![it.engine(map(&[]), nothing)]
    });
    trial.add("between factors", &uniform(50, 2, 3), Within::Absolute(1e-14), |it, row| {
        let scaled = it.with(Binary::Multiply, row, [0.1]);
        let mapped = it.engine(map(&[number(0), number(1)]), scaled);
        let scaled = it.with(Binary::Divide, mapped, [3.0]);
        vec![it.engine(Plain::Tanh(3), scaled)]
    });
    trial.judge();
}

fn machine(
    kernel: Kernel,
    is_normalized: bool,
    vectors: Array2<f64>,
    n_outputs: usize,
    every: usize,
) -> Plain {
    let weights = uniform(vectors.nrows(), 3, 5);
    let sum = |output: usize| {
        let served = (output % every..vectors.nrows()).step_by(every);
        served.map(|vector| (vector, weights[[vector, output % 3]])).collect()
    };
    let (sums, intercepts) =
        ((0..n_outputs).map(sum).collect(), uniform(1, n_outputs, 6).row(0).to_vec());
    Plain::KernelSums(KernelSums { kernel, is_normalized, vectors, sums, intercepts })
}

#[test]
fn every_kernel_is_summed_with_and_without_normalising() {
    let polynomial = |degree, coef0| Kernel::Polynomial { degree, gamma: 0.7, coef0 };
    let kernels = [
        Kernel::Linear,
        polynomial(1, 0.0),
        polynomial(2, 1.0),
        polynomial(5, -0.5),
        Kernel::Gaussian { gamma: 0.3 },
        Kernel::Sigmoid { gamma: 0.9, coef0: -0.8 },
    ];
    // A row of zeros has no positive value with itself.
    let [mut rows, mut vectors] = [uniform(40, 4, 1), uniform(30, 4, 2)];
    rows.row_mut(3).fill(0.0);
    vectors.row_mut(4).fill(0.0);
    let mut trial = Trial::default();
    for (kernel, is_normalized) in kernels.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let engine = machine(kernel, is_normalized, vectors.clone(), 3, 2);
        let name = format!("{kernel:?}, {is_normalized}");
        trial.add(&name, &rows, Within::Relative(1e-10), |it, row| vec![it.engine(engine, row)]);
    }
    add(
        &mut trial,
        "no vectors",
        &rows,
        0.0,
        machine(Kernel::Linear, false, uniform(0, 4, 0), 2, 1),
    );
    trial.judge();
}

#[test]
fn gaussian_kernels_keep_their_digits_far_from_the_origin() {
    let gaussian = |vectors| machine(Kernel::Gaussian { gamma: 0.5 }, false, vectors, 2, 1);
    let mut trial = Trial::default();
    add(
        &mut trial,
        "shifted",
        &(uniform(40, 3, 1) + 1.7e9),
        1e-12,
        gaussian(uniform(30, 3, 2) + 1.7e9),
    );
    let spread = uniform(30, 3, 3) * array![1e9, 1.0, 1.0];
    add(&mut trial, "spread", &(&spread + uniform(30, 3, 4)), 1e-12, gaussian(spread));
    trial.judge();
}

#[test]
fn many_outputs_of_few_vectors_each_stay_small() {
    let mut trial = Trial::default();
    let engine = machine(Kernel::Gaussian { gamma: 1.0 }, false, uniform(1000, 2, 1), 500, 250);
    add(&mut trial, "sparse", &uniform(1100, 2, 2), 1e-12, engine);
    assert!(trial.last_size() < 100_000, "{}", trial.last_size());
    trial.judge();
}

#[test]
fn coupling_finds_the_least_loss() {
    let mut trial = Trial::default();
    for n_classes in [2, 3, 4, 26] {
        let pairs = uniform(12, n_classes * (n_classes - 1) / 2, 1);
        let mut rows = pairs.mapv(|it| 0.5 + it / 2.01);
        // Pairs that agree make the loss singular, and sure ones nearly so.
        rows.row_mut(1).fill(0.5);
        rows.row_mut(2).fill(1e-7);
        rows.row_mut(3).assign(&pairs.row(3).mapv(|it| if it > 0.0 { 1.0 - 1e-7 } else { 1e-7 }));
        add(&mut trial, &format!("{n_classes} classes"), &rows, 1e-10, Plain::Coupling(n_classes));
    }
    trial.add("1 class", &uniform(3, 1, 1), Within::Exact, |it, _| {
        let nothing = it.pick([]);
        vec![it.engine(Plain::Coupling(1), nothing)]
    });
    trial.judge();
}
