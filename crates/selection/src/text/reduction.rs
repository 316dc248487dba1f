//! A text's TF-IDF as a few numbers, for learners that cannot take thousands of sparse ones.

use learnable_core::ndarray::{Axis, Zip, s};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::sprs::{CsMat, CsVecView};
use serde::{Deserialize, Serialize};

use super::terms::{Documents, Terms};
use crate::columns::Folds;
use crate::signal::{Grouping, Signal};

/// The ridge's penalty, for texts of length 1.
const PENALTY: f64 = 1.0;
const MOST_STEPS: usize = 30;
/// Conjugate gradients stop once the squared gradient has fallen to this share.
const TOLERANCE: f64 = 1e-5;
const TOPICS: usize = 16;
const POWER_STEPS: usize = 6;

/// A linear map of a text's TF-IDF.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reduction {
    terms: Terms,
    /// Terms × outputs. Each output has a largest weight of 1, so that no unit is too large for them.
    #[serde(with = "learnable_core::packed")]
    weights: Array2<f32>,
    /// How many of the outputs are scores. The later ones are topics.
    n_scores: usize,
}

impl Reduction {
    /// What a ridge regression predicts of `signal`. Also each row's scores from the other folds.
    ///
    /// Deep trees on a single score would follow its noise. So if that tells something, a few topics
    /// come `with_topics`, by which the trees of a forest can differ.
    pub(crate) fn to_scores(
        documents: &Documents<'_>,
        sample: &Sample<()>,
        (signal, folds): (&Signal, &Folds),
        with_topics: bool,
        context: &Context,
    ) -> Result<(Self, Array2<f64>)> {
        let (terms, texts) = Terms::fit(documents, sample);
        // The last fold has no rows, and so gives the fit to them all.
        let mut fits = context.parallel_map(folds.all().end + 1, |fold| {
            Ok::<_, Error>(ridge(&texts, &documents.of_row, signal, &folds.without(fold, signal)))
        })?;
        let mut scores = Array2::zeros(signal.values.dim());
        for (row, mut own) in scores.outer_iter_mut().enumerate() {
            let text = texts.outer_view(documents.of_row[row]).expect("each row has a text");
            project(text, &fits[folds.of(row)], own.as_slice_mut().expect("rows are whole"));
        }
        let (mut weights, n_scores) = (fits.swap_remove(folds.all().end), scores.ncols());
        let tells = || signal.effect(&Grouping::of_numbers(&scores.column(0).to_vec())).is_real();
        if with_topics && n_scores < TOPICS / 2 && tells() {
            let axes = topics(&texts, documents, sample, TOPICS / 2, context);
            weights.append(Axis(1), axes.view()).map_err(Error::other)?;
        }
        let (reduction, units) = Self::new(terms, weights, n_scores);
        let mut rows = reduction.of_texts(&texts, documents);
        rows.slice_mut(s![.., ..n_scores]).assign(&(scores / units.slice(s![..n_scores])));
        Ok((reduction, rows))
    }

    /// The leading right singular vectors.
    pub(crate) fn to_topics(
        documents: &Documents<'_>,
        sample: &Sample<()>,
        context: &Context,
    ) -> Result<(Self, Array2<f64>)> {
        let (terms, texts) = Terms::fit(documents, sample);
        let (reduction, _) =
            Self::new(terms, topics(&texts, documents, sample, TOPICS, context), 0);
        let rows = reduction.of_texts(&texts, documents);
        Ok((reduction, rows))
    }

    /// Also what each output was divided by.
    fn new(terms: Terms, weights: Array2<f64>, n_scores: usize) -> (Self, Array1<f64>) {
        let units = weights.fold_axis(Axis(0), 0.0, |most: &f64, it| most.max(it.abs()));
        let units = units.mapv(|unit| if unit > 0.0 { unit } else { 1.0 });
        let weights = Array2::from_shape_fn(weights.dim(), |at| (weights[at] / units[at.1]) as f32);
        (Self { terms, weights, n_scores }, units)
    }

    fn n_outputs(&self) -> usize {
        self.weights.ncols()
    }

    /// What the outputs are called, in order, and how many have each name.
    pub(crate) fn outputs(&self) -> [(&'static str, usize); 2] {
        [("score", self.n_scores), ("topic", self.n_outputs() - self.n_scores)]
    }

    pub(crate) fn treatment(&self) -> String {
        let counted =
            |(noun, count)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let outputs = self.outputs().into_iter().filter(|&(_, count)| count > 0).map(counted);
        format!("{}, reduced to {}", self.terms.treatment(), Vec::from_iter(outputs).join(" and "))
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.terms.is_sound()
            && self.weights.nrows() == self.terms.count()
            && (self.n_scores..=1 << 10).contains(&self.n_outputs())
            && self.weights.iter().all(|weight| weight.is_finite())
    }

    /// A row for each row of `documents`.
    pub(crate) fn of(&self, documents: &Documents<'_>) -> Array2<f64> {
        self.of_texts(&self.terms.of(documents), documents)
    }

    fn of_texts(&self, texts: &CsMat<f64>, documents: &Documents<'_>) -> Array2<f64> {
        let mut outputs = Array2::zeros((texts.rows(), self.n_outputs()));
        for (text, mut own) in texts.outer_iterator().zip(outputs.outer_iter_mut()) {
            project(text, &self.weights, own.as_slice_mut().expect("rows are whole"));
        }
        outputs.select(Axis(0), &documents.of_row)
    }
}

/// Adds the product of `text` and `weights` to `sums`.
fn project<W: Copy + Into<f64>>(text: CsVecView<'_, f64>, weights: &Array2<W>, sums: &mut [f64]) {
    let (weights, width) = (weights.as_slice().expect("weights lie row by row"), sums.len());
    for (term, value) in text.iter() {
        let own = &weights[term * width..][..width];
        sums.iter_mut().zip(own).for_each(|(sum, &weight)| *sum += value * weight.into());
    }
}

/// Adds the outer product of `text` and `values` to `sums`.
fn spread(text: CsVecView<'_, f64>, values: &[f64], sums: &mut Array2<f64>) {
    let (sums, width) = (sums.as_slice_mut().expect("sums lie row by row"), values.len());
    for (term, value) in text.iter() {
        let own = &mut sums[term * width..][..width];
        own.iter_mut().zip(values).for_each(|(sum, other)| *sum += value * other);
    }
}

/// XᵀWX·`vectors`, for the `texts` X and their `weights` W, in one pass.
fn gram_times(texts: &CsMat<f64>, weights: &[f64], vectors: &Array2<f64>) -> Array2<f64> {
    let (mut product, mut own) = (Array2::zeros(vectors.dim()), vec![0.0; vectors.ncols()]);
    for (text, weight) in texts.outer_iterator().zip(weights).filter(|it| *it.1 > 0.0) {
        own.fill(0.0);
        project(text.view(), vectors, &mut own);
        own.iter_mut().for_each(|value| *value *= weight);
        spread(text, &own, &mut product);
    }
    product
}

/// At most `count` leading right singular vectors of the rows' TF-IDF, by subspace iteration (Halko
/// et al., 2011).
fn topics(
    texts: &CsMat<f64>,
    documents: &Documents<'_>,
    sample: &Sample<()>,
    count: usize,
    context: &Context,
) -> Array2<f64> {
    let (mut weights, mut random) = (vec![0.0; texts.rows()], context.random());
    documents.of_row.iter().enumerate().for_each(|(row, &it)| weights[it] += sample.weight(row));
    let shape = (texts.cols(), texts.cols().clamp(1, count));
    let start = Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0));
    (0..POWER_STEPS).fold(start, |axes, _| orthonormal(gram_times(texts, &weights, &axes)))
}

/// Solves (XᵀWX + αI)B = XᵀWY by conjugate gradients, for all columns of Y together.
fn ridge(texts: &CsMat<f64>, of_row: &[usize], signal: &Signal, weights: &[f64]) -> Array2<f64> {
    let shape = (texts.cols(), signal.values.ncols());
    let (mut totals, mut sums) = (vec![0.0; texts.rows()], Array2::zeros((texts.rows(), shape.1)));
    for ((&text, &weight), values) in of_row.iter().zip(weights).zip(signal.values.outer_iter()) {
        totals[text] += weight;
        sums.row_mut(text).scaled_add(weight, &values);
    }
    let (mut solution, mut residual) = (Array2::zeros(shape), Array2::zeros(shape));
    for (text, sum) in texts.outer_iterator().zip(sums.outer_iter()) {
        spread(text, sum.as_slice().expect("rows are whole"), &mut residual);
    }
    // One step length serves all outputs, since they share their matrix.
    let dot = |a: &Array2<f64>, b: &Array2<f64>| Zip::from(a).and(b).fold(0.0, |s, a, b| s + a * b);
    let (mut direction, first) = (residual.clone(), dot(&residual, &residual));
    let mut size = first;
    for _ in 0..MOST_STEPS {
        if size <= TOLERANCE * first {
            break;
        }
        let mut image = gram_times(texts, &totals, &direction);
        image.scaled_add(PENALTY, &direction);
        let step = size / dot(&direction, &image);
        solution.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        let earlier = std::mem::replace(&mut size, dot(&residual, &residual));
        direction.zip_mut_with(&residual, |own, new| *own = new + *own * size / earlier);
    }
    solution
}

/// By Gram and Schmidt. A column that depends on those before it becomes 0.
fn orthonormal(vectors: Array2<f64>) -> Array2<f64> {
    let mut done = Vec::<Array1<f64>>::new();
    for vector in vectors.columns() {
        let mut rest = vector.to_owned();
        for other in &done {
            let shared = other.dot(&rest);
            rest.scaled_add(-shared, other);
        }
        let length = rest.dot(&rest).sqrt();
        done.push(
            rest * if length > 1e-8 * vector.dot(&vector).sqrt() { length.recip() } else { 0.0 },
        );
    }
    Array2::from_shape_fn(vectors.dim(), |(row, column)| done[column][row])
}
