use learnable_core::program::{Binary, Codes, Reduction, Unary};
use ndarray::{Array2, array};

use crate::trial::{Trial, Within, uniform};

const INFINITY: f64 = f64::INFINITY;
const GAP: f64 = f64::NAN;

/// Cells at which a function might overflow, round, or change its method.
fn awkward() -> Vec<f64> {
    let sizes =
        [0.0, 1e-200, 1e-9, 4.9e-3, 5.1e-3, 0.1, 0.5, 1.0, 1.0 + 1e-12, 1.5, 2.5, 40.0, 700.0];
    let large = [800.0, 9e7, 2e8, 16_777_217.0, 4_503_599_627_370_497.0, 1e39, 1e200, INFINITY];
    sizes.into_iter().chain(large).flat_map(|size| [size, -size]).chain([GAP]).collect()
}

#[test]
fn functions_of_a_cell_keep_their_digits() {
    use Unary::*;
    let rows = Array2::from_shape_vec((awkward().len(), 1), awkward()).unwrap();
    let mut trial = Trial::default();
    for function in [Exp, Ln, Sqrt, Tanh, Logistic, Asinh, Floor, Single, IsGap] {
        let is_exact = matches!(function, Floor | Single | IsGap);
        let within = if is_exact { Within::Exact } else { Within::Relative(1e-13) };
        trial.add(&format!("{function:?}"), &rows, within, |it, row| vec![it.map(function, row)]);
    }
    trial.judge();
}

#[test]
fn functions_of_two_cells_are_exact_and_treat_gaps_alike() {
    use Binary::*;
    let cells = awkward();
    let mut trial = Trial::default();
    for function in [Add, Subtract, Multiply, Divide, Max, Min, Equals, Exceeds, Reaches, Fill] {
        let seconds = &cells[..cells.len() - usize::from(matches!(function, Max | Min))];
        let pairs = cells.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b]));
        let rows = Array2::from(Vec::from_iter(pairs));
        trial.add(&format!("{function:?}"), &rows, Within::Exact, |it, row| {
            let [a, b] = [0, 1].map(|place| it.pick([row.cell(place)]));
            let constant = it.constant([0.5, -3.0]);
            let of_constants = it.combine(function, constant, constant);
            let pairs = [(a, b), (row, b), (a, constant), (constant, b), (of_constants, b)];
            pairs.map(|(a, b)| it.combine(function, a, b)).into()
        });
    }
    trial.judge();
}

#[test]
fn a_constant_that_is_nearly_neutral_is_not_optimised_away() {
    let mut trial = Trial::default();
    let near = [
        (Binary::Add, 1e-60),
        (Binary::Subtract, 1e-60),
        (Binary::Multiply, 1.0 + 1e-9),
        (Binary::Divide, 1.0 - 1e-9),
    ];
    for (function, constant) in near {
        trial.add(&format!("{function:?}"), &array![[0.0], [3.0]], Within::Exact, |it, row| {
            let (doubled, constant) =
                (it.with(Binary::Multiply, row, [2.0]), it.constant([constant]));
            let both =
                [it.combine(function, doubled, constant), it.combine(function, constant, doubled)];
            both.map(|value| it.with(Binary::Multiply, value, [4.0])).into()
        });
    }
    trial.judge();
}

#[test]
fn cells_are_picked_chosen_and_looked_up() {
    let mut trial = Trial::default();
    trial.add("pick", &uniform(7, 5, 1), Within::Exact, |it, row| {
        let (constant, negated) =
            (it.constant([7.0, -INFINITY]), it.with(Binary::Multiply, row, [-1.0]));
        let mixed = [negated.cell(4), constant.cell(1), row.cell(0), row.cell(0), negated.cell(1)];
        vec![
            row,
            it.pick(mixed),
            it.pick(row.cells().rev()),
            it.pick(row.cells().skip(2)),
            it.pick(constant.cells()),
            it.pick([]),
            it.scatter(row, &[8, 0, 3, 4, 6], 9, -INFINITY),
        ]
    });
    let rows =
        array![[0.0, 1.0, GAP], [1.0, GAP, 2.0], [GAP, -INFINITY, 0.0], [-0.5, 0.0, INFINITY]];
    trial.add("choose", &rows, Within::Exact, |it, row| {
        let [a, b, c] = [0, 1, 2].map(|place| it.pick([row.cell(place)]));
        let constant = it.constant([0.0, 5.0, GAP]);
        let triples =
            [[a, b, c], [a, row, constant], [row, b, c], [constant, a, row], [a, constant, c]];
        triples.map(|[condition, then, otherwise]| it.choose(condition, then, otherwise)).into()
    });
    let rows = array![[0.0], [1.0], [2.0], [3.0], [GAP], [2_147_483_648.0], [u32::MAX.into()]];
    trial.add("lookup", &rows, Within::Exact, |it, row| {
        let (other, gap) = (vec![-1.0, GAP], vec![0.1, -INFINITY]);
        let listed = [vec![vec![1.0, 2.0], vec![3.0, 4.0]], Vec::new()];
        let codes = listed.map(|listed| Codes { listed, other: other.clone(), gap: gap.clone() });
        codes.map(|codes| it.lookup(row.cell(0), codes)).into()
    });
    trial.judge();
}

#[test]
fn scores_may_tie_or_be_minus_infinity() {
    let rows = array![
        [1.0, 3.0, 3.0],
        [-INFINITY, -2.0, -1.0],
        [-INFINITY, -INFINITY, -900.0],
        [-INFINITY, -INFINITY, -INFINITY],
        [1.0, 1.0 + 1e-15, 1.0],
        [800.0, 200.0, 799.0],
    ];
    let mut trial = Trial::default();
    trial.add("largest", &rows, Within::Exact, |it, row| {
        let one = it.pick([row.cell(0)]);
        let pairs = [Reduction::Max, Reduction::ArgMax].map(|how| [(how, row), (how, one)]);
        pairs.as_flattened().iter().map(|&(how, of)| it.reduce(how, of)).collect()
    });
    trial.add("sums", &rows, Within::Relative(1e-13), |it, row| {
        vec![it.reduce(Reduction::Sum, row), it.softmax(row)]
    });
    trial.judge();
}
