//! The kernel perceptron.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::rand::seq::SliceRandom;
use learnable_core::{Summary, Tags, best_classes};
use learnable_linalg::pairwise::{Strip, TILE};
use serde::{Deserialize, Serialize};

use crate::contests::{Contests, Multiclass, Sides};
use crate::expansion::{Expansion, Function, Precision, Terms, add_sums, support_accessors};
use crate::kernel::{AnyKernel, Kernel};
use crate::matrix::{Matrix, not_finite};

/// Settings for the kernel perceptron (Aizerman, Braverman and Rozonoer, 1964).
///
/// It sweeps over the rows, and adds yᵢK(·, xᵢ) to f whenever yᵢf(xᵢ) ≤ 0, until a sweep makes no
/// mistake. More than two classes are learned one against the rest. For n rows of which s were
/// ever mistaken, a sweep computes n·s kernel values, so it takes O(n²) time at most. Memory is
/// O(n) for each class.
///
/// ```
/// use learnable_core::prelude::*;
/// use learnable_kernel::{Kernel, KernelPerceptron};
///
/// let train = Sample::new(array![[-1.0], [0.0], [1.0]], vec![1, 0, 1])?;
/// let model = KernelPerceptron::new().kernel(Kernel::poly(2, 1.0, 1.0)).fit(&train)?;
/// assert!(model.converged());
/// assert_eq!(model.predict(train.features())?, train.targets());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct KernelPerceptron<K = Kernel> {
    /// The kernel K(u, v) = φ(u)·φ(v).
    #[setting(flatten)]
    #[serde(flatten)]
    kernel: K,
    /// The most sweeps.
    #[setting(default = 100, domain = AtLeast(1), search = 1..=100)]
    max_iter: usize,
    /// Whether a mistake also adds yᵢ to a bias, which amounts to adding 1 to the kernel.
    #[setting(default = true)]
    fit_intercept: bool,
    /// Whether each sweep takes the rows in a new random order, or in the sample's.
    #[setting(default = true)]
    shuffle: bool,
}

impl<K> KernelPerceptron<K> {
    /// The kernel as it was set.
    pub fn kernel_settings(&self) -> &K {
        &self.kernel
    }
}

impl Estimator for KernelPerceptron {
    fn tags(&self) -> Tags {
        self.kernel.tags()
    }
}

impl<K: AnyKernel> Learner<usize> for KernelPerceptron<K> {
    type Model = KernelPerceptronModel<K>;

    /// # Errors
    /// If a setting is outside its domain, the sample has weights, or the kernel overflows.
    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        self.check_domains()?;
        context.install(|| {
            sample.refuse_weights("the kernel perceptron")?;
            let max_iter = self.max_iter;
            let kernel = self.kernel.resolve(sample)?;
            let matrix = Matrix::square(kernel.form()?, sample.features())?;
            let contests = Contests::new(sample, &vec![1.0; sample.n_rows()], Multiclass::Ovr);
            let mut sweeps = Sweeps::new(sample, &contests, self.fit_intercept);

            let (mut order, mut random) =
                ((0..sample.n_rows()).collect::<Vec<_>>(), context.random());
            let (mut iterations, mut converged) = (0, false);
            while iterations < max_iter && !converged {
                if self.shuffle {
                    order.shuffle(&mut random);
                }
                let before = sweeps.mistakes;
                order.chunks(TILE).try_for_each(|rows| sweeps.visit(&matrix, rows))?;
                (iterations, converged) = (iterations + 1, sweeps.mistakes == before);
                context.report("epochs", iterations, Some(max_iter))?;
            }

            let (functions, mistakes) = (sweeps.functions(), sweeps.mistakes);
            let expansion =
                Expansion::new(kernel.clone(), functions, sample.features(), Precision::Double)?;
            Ok(KernelPerceptronModel(Parts {
                expansion,
                contests,
                mistakes,
                iterations,
                converged,
            }))
        })
    }
}

/// The perceptrons of all contests, which share their kernel values.
struct Sweeps<'a> {
    labels: &'a [usize],
    contests: Vec<Sides>,
    /// What a mistake adds to the bias: 1 or 0.
    bias_step: f64,
    /// The rows that were ever mistaken, in the order of their first mistake.
    columns: Vec<usize>,
    place_of: Vec<Option<usize>>,
    sums: Vec<Terms>,
    biases: Vec<f64>,
    mistakes: usize,
}

impl<'a> Sweeps<'a> {
    fn new(sample: &'a Sample<usize>, contests: &Contests, fit_intercept: bool) -> Self {
        let contests: Vec<_> = contests.iter().collect();
        Self {
            labels: sample.targets(),
            bias_step: f64::from(fit_intercept),
            columns: Vec::new(),
            place_of: vec![None; sample.n_rows()],
            sums: vec![Terms::new(); contests.len()],
            biases: vec![0.0; contests.len()],
            mistakes: 0,
            contests,
        }
    }

    /// Scores a tile of rows in one product, and then corrects the scores after each mistake.
    fn visit(&mut self, matrix: &Matrix<'_, f64>, rows: &[usize]) -> Result<()> {
        let tile = matrix.tile(rows);
        let mut scores = vec![Strip::default(); self.contests.len()];
        add_sums(&tile, &self.columns, &self.sums, &mut scores);
        let mut column = [Strip::default()];
        for (lane, &row) in rows.iter().enumerate() {
            for (number, scores) in scores.iter_mut().enumerate() {
                let side = self.contests[number].side(self.labels[row]).unwrap_or(-1.0);
                let margin = side * (scores[lane] + self.biases[number]);
                if !margin.is_finite() {
                    return Err(not_finite(row));
                }
                if margin <= 0.0 {
                    self.update(number, row, side);
                    tile(&[row], &mut column);
                    scores.add_scaled(column.iter().map(|strip| (side, strip)));
                }
            }
        }
        Ok(())
    }

    fn update(&mut self, number: usize, row: usize, side: f64) {
        let place = *self.place_of[row].get_or_insert_with(|| {
            self.columns.push(row);
            self.columns.len() - 1
        });
        let terms = &mut self.sums[number];
        match terms.binary_search_by_key(&place, |term| term.0) {
            Ok(at) => terms[at].1 += side,
            Err(at) => terms.insert(at, (place, side)),
        }
        self.biases[number] += side * self.bias_step;
        self.mistakes += 1;
    }

    fn functions(&self) -> Vec<Function> {
        let function = |(terms, &bias): (&Terms, &f64)| {
            let mut terms: Vec<_> =
                terms.iter().map(|&(at, count)| (self.columns[at], count)).collect();
            terms.sort_unstable_by_key(|term| term.0);
            Function::new(terms.into_iter(), bias)
        };
        self.sums.iter().zip(&self.biases).map(function).collect()
    }
}

/// A fitted kernel perceptron. Its [`Scores`] are each class's f(x), or −f(x) and f(x) for two.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts<K>", bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
pub struct KernelPerceptronModel<K = Kernel>(Parts<K>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: AnyKernel + Deserialize<'de>"))]
struct Parts<K> {
    expansion: Expansion<K>,
    contests: Contests,
    mistakes: usize,
    iterations: usize,
    converged: bool,
}

impl<K> TryFrom<Parts<K>> for KernelPerceptronModel<K> {
    type Error = Error;

    fn try_from(parts: Parts<K>) -> Result<Self> {
        parts.contests.check(parts.expansion.functions.len()).map(|()| Self(parts))
    }
}

impl<K: AnyKernel> KernelPerceptronModel<K> {
    support_accessors!();

    /// The mistakes made in training, over all sweeps and classes.
    pub fn mistakes(&self) -> usize {
        self.0.mistakes
    }

    /// The sweeps made, counting a last one without mistakes.
    pub fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// Whether the last sweep made no mistake.
    pub fn converged(&self) -> bool {
        self.0.converged
    }
}

impl<K: AnyKernel> Classifier for KernelPerceptronModel<K> {
    fn n_classes(&self) -> usize {
        self.0.contests.n_classes
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.scores(features)?.view()))
    }
}

impl<K: AnyKernel> Scores for KernelPerceptronModel<K> {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        let finish = |values: &[f64], scores: &mut [f64]| self.0.contests.score(values, scores);
        self.0.expansion.outputs(features, self.n_classes(), &finish)
    }
}

impl Fitted for KernelPerceptronModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
            .count("mistakes", self.mistakes())
            .count("support_vectors", self.support().len())
            .keeping(self.support_vectors().map_or(0, Features::n_rows))
    }

    fn as_scores(&self) -> Option<&dyn Scores> {
        Some(self)
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let values = self.0.expansion.lower(builder, rows)?;
        Ok(Outcome::Classes { scores: self.0.contests.lower(builder, values), probabilities: None })
    }
}
