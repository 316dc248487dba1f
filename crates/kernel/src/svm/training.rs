//! From a labelled sample to one dual problem for each contest.

use learnable_core::{Context, Result, Sample};
use learnable_linalg::vector::Real;

use super::calibration::calibrate;
use super::platt::Sigmoid;
use crate::contests::{Contests, Sides};
use crate::expansion::Precision;
use crate::kernel::Form;
use crate::matrix::Matrix;
use crate::solver::{Machine, Options, Problem, Variable, precision_for, solve_each};

pub(super) struct Training<'a> {
    form: Form<'a>,
    pub(super) sample: &'a Sample<usize>,
    /// Row weights times class weights.
    pub(super) weights: Vec<f64>,
    pub(super) contests: Vec<Sides>,
    options: &'a Options,
    /// The rows of each class that have any weight.
    rows_of: Vec<Vec<usize>>,
}

impl<'a> Training<'a> {
    pub(super) fn new(
        form: Form<'a>,
        sample: &'a Sample<usize>,
        weights: Vec<f64>,
        contests: &Contests,
        options: &'a Options,
    ) -> Self {
        let mut rows_of = vec![Vec::new(); sample.n_classes()];
        for row in (0..sample.n_rows()).filter(|&row| weights[row] > 0.0) {
            rows_of[sample.targets()[row]].push(row);
        }
        Self { form, sample, weights, contests: contests.iter().collect(), options, rows_of }
    }

    /// The machines, their sigmoids if `probability` asks for them, and the precision to predict in.
    pub(super) fn run<T: Real>(
        &self,
        probability: bool,
        context: &Context,
    ) -> Result<(Vec<Machine>, Option<Vec<Sigmoid>>, Precision)> {
        let matrix = Matrix::<T>::square(self.form, self.sample.features())?;
        let machines = self.machines(&matrix, &|_| true, context)?;
        let sigmoids = probability.then(|| calibrate(self, &matrix, &machines, context));
        let sigmoids = sigmoids.transpose()?;
        let precision = precision_for(&matrix, self.sample.n_rows(), &machines, self.options.tol);
        Ok((machines, sigmoids, precision))
    }

    /// A machine for each contest, trained on the rows that are `included`.
    pub(super) fn machines<T: Real>(
        &self,
        matrix: &Matrix<'_, T>,
        included: &(dyn Fn(usize) -> bool + Sync),
        context: &Context,
    ) -> Result<Vec<Machine>> {
        let variable = |(row, side): (usize, f64)| {
            let cost = self.options.c * self.weights[row];
            Variable::new(row, side, if side > 0.0 { (0.0, cost) } else { (-cost, 0.0) })
        };
        let problem = |number: usize| {
            let rows = self.sides(self.contests[number]).filter(|&(row, _)| included(row));
            Problem { variables: rows.map(variable).collect(), epsilon: 0.0 }
        };
        solve_each(matrix, self.contests.len(), &problem, self.options, context)
    }

    /// The rows of a contest, ascending, each with its side ±1.
    pub(super) fn sides(&self, contest: Sides) -> impl Iterator<Item = (usize, f64)> {
        let mut rows = match contest.negative {
            Some(negative) => {
                [&self.rows_of[negative][..], &self.rows_of[contest.positive]].concat()
            }
            None => self.rows_of.concat(),
        };
        rows.sort();
        rows.into_iter()
            .filter_map(move |row| Some((row, contest.side(self.sample.targets()[row])?)))
    }
}
