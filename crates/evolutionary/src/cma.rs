//! CMA-ES.

use learnable_core::Random;
use learnable_core::ndarray::{ArrayView1, ArrayView2, Axis, s};
use learnable_core::prelude::*;
use learnable_linalg::{inverse_cholesky, product};
use serde::{Deserialize, Serialize};

use crate::bounds::{folded, unfolded};
use crate::{Bounds, Optimizer, Search, Stop, normal, ranking};

/// This many generations in a row whose values are all equal mean that nothing is left to learn.
const MOST_FLAT_GENERATIONS: usize = 10;

/// Settings for CMA-ES. It only compares values, and it learns the scale of each direction.
///
/// This is the covariance matrix adaptation of Hansen and Ostermeier (2001), with the active
/// update and the constants of Hansen's tutorial (2016).
///
/// Candidates are drawn from N(m, σ²C). The mean moves to the better half, C grows along their steps
/// and shrinks along the others', and σ grows while successive steps point the same way. Steps are
/// drawn through a Cholesky factor of C, which serves as well as its eigenvectors (Krause, Arbonès
/// and Igel, 2016). In n dimensions a generation of λ takes O(n³ + λn²) time and O(n²) memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(deny_unknown_fields)]
pub struct CmaEs {
    /// The point to search around.
    #[setting(given, into)]
    start: Vec<f64>,
    /// The first step size. The optimum should lie within about three of it in each coordinate.
    #[setting(domain = Positive, given)]
    sigma: f64,
    /// The candidates in a generation. The default is 4 + ⌊3 ln n⌋; more help with local minima.
    #[setting(domain = AtLeast(4))]
    population: Option<usize>,
    /// Keeps every candidate inside these bounds.
    #[setting(unlisted)]
    bounds: Option<Bounds>,
}

impl Optimizer for CmaEs {
    type Search = CmaState;

    fn initial(&self, context: &Context) -> Result<CmaState> {
        self.check_domains()?;
        let mean = Array1::from(unfolded(self.bounds.as_ref(), &self.start)?);
        let n = mean.len();
        let population = self.population.unwrap_or(4 + (3.0 * (n as f64).ln()) as usize);
        context.allow_table(
            (3 * n, n + population),
            "CMA-ES's covariance",
            "use `EvolutionStrategy`",
        )?;
        Ok(CmaState {
            rates: Rates::new(n as f64, population),
            bounds: self.bounds.clone(),
            mean,
            sigma: self.sigma,
            least_step: 1e-14 * self.sigma,
            covariance: Array2::eye(n),
            whitening: Array2::eye(n),
            sigma_path: Array1::zeros(n),
            covariance_path: Array1::zeros(n),
            path_fill: 0.0,
            flat_generations: 0,
            draws: Array2::zeros((0, n)),
            steps: Array2::zeros((0, n)),
        })
    }
}

/// The constants, under the tutorial's names.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Rates {
    /// By rank. The positive ones sum to 1.
    weights: Array1<f64>,
    mu_eff: f64,
    c_sigma: f64,
    d_sigma: f64,
    c_c: f64,
    c_1: f64,
    c_mu: f64,
}

impl Rates {
    fn new(n: f64, population: usize) -> Self {
        let lambda = population as f64;
        let raw = Array1::from_shape_fn(population, |rank| {
            ((lambda + 1.0) / 2.0 / (rank + 1) as f64).ln()
        });
        let (better, worse) = (raw.mapv(|w| w.max(0.0)), raw.mapv(|w| w.min(0.0)));
        let effective = |weights: &Array1<f64>| weights.sum().powi(2) / weights.dot(weights);
        let mu_eff = effective(&better);

        let c_1 = 2.0 * (lambda / 6.0).min(1.0) / ((n + 1.3).powi(2) + mu_eff);
        let c_mu =
            (2.0 * (mu_eff + 1.0 / mu_eff - 1.75) / ((n + 2.0).powi(2) + mu_eff)).min(1.0 - c_1);
        // The last of these limits keeps C positive definite.
        let negative = (1.0 + c_1 / c_mu)
            .min(1.0 + 2.0 * effective(&worse) / (mu_eff + 2.0))
            .min((1.0 - c_1 - c_mu) / (n * c_mu));
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 3.0);
        Self {
            weights: &better / better.sum() - &worse * (negative / worse.sum()),
            mu_eff,
            c_sigma,
            d_sigma: 1.0 + c_sigma + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            c_c: (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n),
            c_1,
            c_mu,
        }
    }
}

/// The distribution that [`CmaEs`] has learned so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CmaState {
    rates: Rates,
    bounds: Option<Bounds>,
    mean: Array1<f64>,
    sigma: f64,
    least_step: f64,
    covariance: Array2<f64>,
    /// L⁻¹, where C = LLᵀ.
    whitening: Array2<f64>,
    sigma_path: Array1<f64>,
    covariance_path: Array1<f64>,
    /// The variance that a coordinate of `sigma_path` would have by now, were selection random.
    path_fill: f64,
    flat_generations: usize,
    /// The last generation's z, and its y = Lz.
    draws: Array2<f64>,
    steps: Array2<f64>,
}

impl CmaState {
    /// The centre of the search, which on a noisy function is a better answer than the best candidate.
    pub fn mean(&self) -> Vec<f64> {
        folded(self.bounds.as_ref(), self.mean.to_vec())
    }

    /// The overall step size σ.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// C. Near a minimum it tends to a multiple of the inverse Hessian.
    pub fn covariance(&self) -> ArrayView2<'_, f64> {
        self.covariance.view()
    }

    fn adapt(&mut self, order: &[usize]) -> Result<()> {
        let Rates { ref weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu } = self.rates;
        let n = self.mean.len() as f64;
        let (draws, mut steps) =
            (self.draws.select(Axis(0), order), self.steps.select(Axis(0), order));
        let recombined = |rows: &Array2<f64>| {
            let better = rows.outer_iter().zip(weights).take_while(|(_, weight)| **weight > 0.0);
            better.fold(Array1::zeros(rows.ncols()), |sum, (row, &weight)| sum + weight * &row)
        };
        let step = recombined(&steps);
        self.mean.scaled_add(self.sigma, &step);

        let follow = |path: &mut Array1<f64>, rate: f64, step: Array1<f64>| {
            *path *= 1.0 - rate;
            path.scaled_add((rate * (2.0 - rate) * mu_eff).sqrt(), &step);
        };
        follow(&mut self.sigma_path, c_sigma, recombined(&draws));
        self.path_fill = 1.0 - (1.0 - self.path_fill) * (1.0 - c_sigma).powi(2);
        let squared_length = self.sigma_path.dot(&self.sigma_path);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        self.sigma *=
            (c_sigma / d_sigma * (squared_length.sqrt() / expected_length - 1.0)).min(1.0).exp();

        // While σ is far too small, the path would stretch C for what is σ's to mend.
        let is_paused = squared_length / self.path_fill / n > 2.0 + 4.0 / (n + 1.0);
        follow(&mut self.covariance_path, c_c, step * f64::from(!is_paused));
        let kept =
            1.0 - c_1 * (1.0 - f64::from(is_paused) * c_c * (2.0 - c_c)) - c_mu * weights.sum();

        let rate = |(z, &weight): (ArrayView1<'_, f64>, &f64)| {
            c_mu * weight * if weight < 0.0 { n / z.dot(&z) } else { 1.0 }
        };
        let rates: Array1<f64> = draws.outer_iter().zip(weights).map(rate).chain([c_1]).collect();
        steps.push_row(self.covariance_path.view()).map_err(Error::other)?;
        let update = product(steps.t(), (&steps * &rates.insert_axis(Axis(1))).view())?;
        self.covariance.zip_mut_with(&update, |entry, update| *entry = kept * *entry + update);
        self.whitening = inverse_cholesky(self.covariance.view())?;
        Ok(())
    }
}

impl Search for CmaState {
    type Point = [f64];
    type Candidate = Vec<f64>;

    fn propose(&mut self, random: &mut Random) -> Result<Vec<Vec<f64>>> {
        let n = self.mean.len();
        self.draws = Array2::from_shape_simple_fn((self.rates.weights.len(), n), || normal(random));
        // Solves L⁻¹y = z for all candidates at once, a coordinate at a time.
        let mut by_coordinate = self.draws.t().as_standard_layout().into_owned();
        for (i, factors) in self.whitening.outer_iter().enumerate() {
            let (solved, mut next) = by_coordinate.multi_slice_mut((s![..i, ..], s![i, ..]));
            solved
                .outer_iter()
                .zip(factors)
                .for_each(|(earlier, factor)| next.scaled_add(-factor, &earlier));
            next /= factors[i];
        }
        self.steps = by_coordinate.t().as_standard_layout().into_owned();
        let candidate = |step: ArrayView1<'_, f64>| {
            folded(
                self.bounds.as_ref(),
                self.mean.iter().zip(step).map(|(m, y)| m + self.sigma * y).collect(),
            )
        };
        Ok(self.steps.outer_iter().map(candidate).collect())
    }

    fn learn(&mut self, _: &[Vec<f64>], values: &[f64]) -> Option<Stop> {
        let is_flat = values.iter().all(|&value| value == values[0] && value.is_finite());
        self.flat_generations = if is_flat { self.flat_generations + 1 } else { 0 };
        // C cannot be factored once its axes differ by more than doubles can hold.
        let is_singular = self.adapt(&ranking(values)).is_err();

        let reach = self.covariance.diag().mapv(|variance| self.sigma * variance.sqrt());
        if reach.iter().any(|&step| step > 1e30 * self.least_step.max(1e-14) || step.is_nan()) {
            return Some(Stop::Diverged);
        }
        let is_still =
            reach.iter().zip(&self.mean).all(|(&step, m)| step < self.least_step || m + step == *m);
        (is_singular || is_still || self.flat_generations >= MOST_FLAT_GENERATIONS)
            .then_some(Stop::Converged)
    }

    fn is_consistent(&self, candidates: &[Vec<f64>]) -> bool {
        let n = self.mean.len();
        [
            self.covariance.dim(),
            self.whitening.dim(),
            (self.sigma_path.len(), self.covariance_path.len()),
        ] == [(n, n); 3]
            && [self.draws.dim(), self.steps.dim(), (self.rates.weights.len(), n)]
                == [(candidates.len(), n); 3]
    }
}
