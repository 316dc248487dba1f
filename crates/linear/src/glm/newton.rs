//! Newton's method for a generalised linear model, and the covariance of what it finds.

use learnable_core::prelude::*;
use learnable_linalg::{Cholesky, product, solve_positive_definite};
use ndarray::{ArrayView1, Axis, s};
use rayon::prelude::*;

use super::family::{Power, Terms};
use crate::design::Design;
use crate::solver::Convergence;
use crate::weighted::overflow;

/// A feature is a sum of earlier ones if they leave no more than this share of its variance.
const DEPENDENT: f64 = 1e-10;
/// The Hessian of an earlier point serves while each step is this much shorter than the last.
const BRISK: f64 = 0.2;
/// The share by which a Hessian's diagonal grows, which covers its rounding.
const JITTER: f64 = 1e-13;
const HALVINGS: i32 = 60;
/// The rows of one thread's task.
const PART: usize = 1 << 14;

pub(super) struct Newton<'a> {
    design: &'a Design,
    offsets: &'a [f64],
    power: Power,
    penalty: f64,
    /// The features that get a weight.
    members: Vec<usize>,
    /// One column: the weights, then the intercept.
    pub(super) parameters: Array2<f64>,
}

/// How well a model fits, and how well its parameters are known.
pub(super) struct Inference {
    pub(super) deviance: f64,
    /// Pearson's, if there are more rows than parameters.
    pub(super) dispersion: Option<f64>,
    /// For a dispersion of 1, the variance of each weight and then of the intercept, if it was fitted.
    pub(super) variances: Vec<Option<f64>>,
}

impl<'a> Newton<'a> {
    /// Begins at the best intercept.
    pub(super) fn new(design: &'a Design, offsets: &'a [f64], power: Power, penalty: f64) -> Self {
        let d = design.n_features();
        let mut parameters = Array2::zeros((d + 1, 1));
        if design.has_intercept {
            let [rising, falling] = weighted_sums(design, |row| {
                let terms = power.terms(design.data.targets[row], offsets[row]);
                [terms.information, terms.falling]
            });
            parameters[(d, 0)] = (falling / rising).ln();
        }
        Self { design, offsets, power, penalty, members: design.varying(), parameters }
    }

    #[inline]
    fn terms(&self, row: usize, score: f64) -> Terms {
        self.power.terms(self.design.data.targets[row], score + self.offsets[row])
    }

    /// The objective, and its slopes by the members and the intercept.
    fn evaluate(&self, parameters: &Array2<f64>) -> Result<(f64, Array1<f64>)> {
        let (loss, slopes) = self.design.evaluate(parameters, |row, score| {
            let Terms { loss, slope, .. } = self.terms(row, score[0]);
            score[0] = slope;
            loss
        })?;
        let weights: ArrayView1<'_, f64> = parameters.slice(s![..-1, 0]);
        let of_weights =
            self.members.iter().map(|&at| slopes[(at, 0)] + self.penalty * weights[at]);
        let slopes = of_weights.chain([slopes[(weights.len(), 0)]]).collect();
        Ok((loss + self.penalty / 2.0 * weights.dot(&weights), slopes))
    }

    /// The mean of z zᵀ times each row's `factor`, and the mean of the factors.
    fn gram(
        &self,
        mut scores: Array2<f64>,
        factor: fn(Terms) -> f64,
    ) -> Result<(Array2<f64>, f64)> {
        let parts = scores.as_slice_mut().expect("a new array").par_chunks_mut(PART);
        parts.enumerate().for_each(|(part, scores)| {
            for (row, score) in (part * PART..).zip(scores) {
                *score = (self.design.share(row) * factor(self.terms(row, *score))).sqrt();
            }
        });
        let roots = scores.column(0);
        Ok((self.design.gram(&self.members, scores.view())?, roots.dot(&roots)))
    }

    fn penalised(&self, mut gram: Array2<f64>) -> Array2<f64> {
        let last = self.members.len();
        for (at, entry) in gram.diag_mut().into_iter().enumerate() {
            *entry = *entry * (1.0 + JITTER) + if at < last { self.penalty } else { 0.0 };
        }
        if !self.design.has_intercept {
            gram[(last, last)] = 1.0;
        }
        gram
    }

    /// Without a penalty, nothing decides among dependent features, so the later ones get no weight.
    fn drop_dependent(&mut self, gram: Array2<f64>) -> Array2<f64> {
        let last = self.members.len();
        let order = self.design.has_intercept.then_some(last).into_iter().chain(0..last);
        // The Cholesky factor of those that are kept, a row at a time.
        let mut factor = Vec::<(usize, Array1<f64>)>::new();
        for next in order {
            let mut line = Array1::zeros(factor.len() + 1);
            for (place, (at, above)) in factor.iter().enumerate() {
                let known = line.slice(s![..place]).dot(&above.slice(s![..place]));
                line[place] = (gram[(next, *at)] - known) / above[place];
            }
            let left: f64 = gram[(next, next)] - line.dot(&line);
            if left > DEPENDENT * gram[(next, next)] {
                line[factor.len()] = left.sqrt();
                factor.push((next, line));
            }
        }
        let mut kept = Vec::from_iter(factor.iter().map(|it| it.0).filter(|&at| at < last));
        self.members = kept.iter().map(|&at| self.members[at]).collect();
        kept.push(last);
        gram.select(Axis(0), &kept).select(Axis(1), &kept)
    }

    /// The factored Hessian, and the mean curvature.
    fn hessian(&mut self, is_first: bool) -> Result<(Cholesky, f64)> {
        let scores = self.design.scores(&self.parameters)?;
        let (mut gram, mean) = self.gram(scores, |terms| terms.curvature)?;
        if is_first && self.penalty == 0.0 {
            gram = self.drop_dependent(gram);
        }
        let factor = Cholesky::new(self.penalised(gram).view()).map_err(|_| {
            Error::numerical("the rows do not determine the weights; set a larger `alpha`")
        })?;
        Ok((factor, mean))
    }

    /// Ends with a step that changes the scores by at most `tol`, in the root mean square.
    pub(super) fn solve(
        &mut self,
        tol: f64,
        max_iter: usize,
        context: &Context,
    ) -> Result<Convergence> {
        let (mut hessian, mut curvature) = self.hessian(true)?;
        let (mut value, mut slopes) = self.evaluate(&self.parameters)?;
        if !value.is_finite() {
            return Err(overflow());
        }
        let mut last_length = f64::INFINITY;
        for iterations in 1..=max_iter {
            context.report_loss("iterations", iterations - 1, Some(max_iter), value)?;
            let direction = |hessian: &Cholesky, curvature: f64| {
                let mut step = slopes.clone();
                hessian.solve(step.as_slice_mut().expect("a new array"));
                ((step.dot(&slopes) / curvature).max(0.0).sqrt(), step)
            };
            let (mut length, mut step) = direction(&hessian, curvature);
            if length > BRISK * last_length {
                (hessian, curvature) = self.hessian(false)?;
                (length, step) = direction(&hessian, curvature);
            }
            let (promised, rounding) = (step.dot(&slopes), 1e-13 * (value.abs() + curvature));
            let mut accepted = None;
            for share in (0..HALVINGS).map(|halvings| 0.5_f64.powi(halvings)) {
                let moved = self.moved(&step, share);
                let found = self.evaluate(&moved)?;
                if found.0 <= value - 1e-3 * share * promised + rounding {
                    accepted = Some((moved, found));
                    break;
                }
            }
            let Some(accepted) = accepted else {
                return Ok(Convergence { converged: false, iterations });
            };
            (self.parameters, (value, slopes)) = accepted;
            if length <= tol.max(1e-12) {
                return Ok(Convergence { converged: true, iterations });
            }
            last_length = length;
        }
        Ok(Convergence { converged: false, iterations: max_iter })
    }

    /// The parameters less a `share` of `step`, whose intercept goes with centred features.
    fn moved(&self, step: &Array1<f64>, share: f64) -> Array2<f64> {
        let (mut moved, d) = (self.parameters.clone(), self.design.n_features());
        for (&at, step) in self.members.iter().zip(step) {
            moved[(at, 0)] -= share * step;
            moved[(d, 0)] += share * step * self.design.means[at];
        }
        moved[(d, 0)] -= share * step[self.members.len()];
        moved
    }

    /// The covariance is H⁻¹ I H⁻¹ over the total weight, for the mean information I of a row and
    /// H = I + the penalty. Without a penalty, that is the inverse of the whole information.
    pub(super) fn infer(&self) -> Result<Inference> {
        let (design, last) = (self.design, self.members.len());
        let scores = design.scores(&self.parameters)?;
        let [deviance, pearson] = weighted_sums(design, |row| {
            let Terms { loss, slope, information, .. } = self.terms(row, scores[(row, 0)]);
            let pearson = slope * (slope / information.max(f64::MIN_POSITIVE));
            [self.power.deviance(design.data.targets[row], loss), pearson]
        });
        let (information, _) = self.gram(scores, |terms| terms.information)?;
        // A column for each parameter, as a sum of those for centred features.
        let mut parameters = Array2::eye(last + 1);
        for (place, &at) in self.members.iter().enumerate() {
            parameters[(place, last)] = -design.given_mean(at);
        }
        let hessian = self.penalised(information.clone());
        let (mut variances, mut freedom) = (vec![None; design.n_features() + 1], design.data.total);
        freedom -= last as f64 + f64::from(design.has_intercept);
        if let Ok(solved) = solve_positive_definite(hessian.view(), parameters.view()) {
            let spread = (product(information.view(), solved.view())? * &solved).sum_axis(Axis(0));
            let intercept = design.has_intercept.then_some(design.n_features());
            for (at, spread) in self.members.iter().copied().chain(intercept).zip(spread) {
                variances[at] = Some(spread.max(0.0) / design.data.total);
            }
            // A penalty leaves each weight less than one degree of freedom.
            freedom += self.penalty * solved.diag().slice(s![..last]).sum();
        }
        let dispersion = Some(pearson / freedom).filter(|it| freedom > 0.0 && it.is_finite());
        Ok(Inference { deviance, dispersion, variances })
    }
}

/// Two weighted sums over the rows, which are the same on any number of threads.
fn weighted_sums(design: &Design, of_row: impl Fn(usize) -> [f64; 2] + Sync) -> [f64; 2] {
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    let of_part = |(part, weights): (usize, &[f64])| {
        let terms = (part * PART..).zip(weights).map(|(row, by)| of_row(row).map(|it| by * it));
        terms.fold([0.0; 2], add)
    };
    let parts = design.data.weights.par_chunks(PART).enumerate().map(of_part);
    Vec::from_par_iter(parts).into_iter().fold([0.0; 2], add)
}
