//! Co-training: two learners, on two views of the rows, label examples for each other.

use std::ops::Range;

use learnable_core::prelude::*;
use learnable_core::rand::seq::SliceRandom;
use learnable_core::sprs::CsMat;
use learnable_core::{ColumnNames, Schema, Storage, best_classes, setting};
use ndarray::{ArrayView1, s};
use serde::{Deserialize, Serialize};

use crate::labels::{known, labelled, unknown};

/// Settings for co-training (Blum and Mitchell, 1998).
///
/// In each round a pool of unlabelled rows is refilled at random. Each learner labels the rows of
/// the pool that it is surest of, by log odds, and both are fitted again with those. Where they
/// disagree, the first wins. A round costs one fit of each learner. Row weights are refused.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_semi_supervised::{CoTraining, Distribution, NaiveBayes};
///
/// // Three columns count a page's own words, and three those of the links to it.
/// let counts = array![
///     [4.0, 0.0, 0.0, 4.0, 0.0, 0.0],
///     [0.0, 4.0, 0.0, 0.0, 4.0, 0.0],
///     [0.0, 4.0, 0.0, 0.0, 0.0, 4.0],
///     [4.0, 0.0, 0.0, 4.0, 0.0, 0.0],
/// ];
/// let pages = Sample::new(counts, vec![Some(0), Some(1), None, None])?;
/// let bayes = NaiveBayes::new().distribution(Distribution::Multinomial);
/// let model = CoTraining::new((bayes.clone(), 0..3), (bayes, 3..6)).fit(&pages)?;
///
/// // No labelled page has the last word, but the first view told the second what it means.
/// let page = Features::new(array![[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]])?;
/// assert_eq!(model.predict(&page)?, [1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct CoTraining<A, B> {
    learners: (A, B),
    columns: [Range<usize>; 2],
    max_iter: usize,
    pool_size: usize,
    picks: Option<Vec<usize>>,
}

impl<A, B> CoTraining<A, B> {
    /// Two learners, each with the columns that it sees. There are 30 rounds and a pool of 75.
    pub fn new(first: (A, Range<usize>), second: (B, Range<usize>)) -> Self {
        let (learners, columns) = ((first.0, second.0), [first.1, second.1]);
        Self { learners, columns, max_iter: 30, pool_size: 75, picks: None }
    }

    /// The most rounds. With 0, the learners see only the given labels.
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// The number of unlabelled rows that the learners choose among.
    pub fn pool_size(self, pool_size: usize) -> Self {
        Self { pool_size, ..self }
    }

    /// How many rows of each class a learner labels in a round. By default that is the class's
    /// number of given labels over the rarest class's, rounded, which keeps their proportions.
    pub fn picks(self, picks: impl Into<Vec<usize>>) -> Self {
        Self { picks: Some(picks.into()), ..self }
    }

    fn picks_for(&self, given: &[(usize, usize)], n_classes: usize) -> Result<Vec<usize>> {
        let mut counts = vec![0; n_classes];
        given.iter().for_each(|&(_, label)| counts[label] += 1);
        let rarest = counts.iter().copied().filter(|&count| count > 0).min().unwrap_or(1);
        match &self.picks {
            None => Ok(counts.iter().map(|count| (count + rarest / 2) / rarest).collect()),
            Some(picks) if picks.len() == n_classes => Ok(picks.clone()),
            Some(picks) => {
                let expected = format!("a count for each of the {n_classes} classes");
                Err(Error::setting("picks", format!("{picks:?}"), expected))
            }
        }
    }
}

impl<A, B> Learner<Option<usize>> for CoTraining<A, B>
where
    A: Learner<usize, Model: Probabilities>,
    B: Learner<usize, Model: Probabilities>,
{
    type Model = CoTrainingModel<A::Model, B::Model>;

    /// # Errors
    /// If no row has a label, a view is empty or beyond the columns, a setting is outside its
    /// domain, the sample has weights, or a learner fails.
    fn fit_with(&self, sample: &Sample<Option<usize>>, context: &Context) -> Result<Self::Model> {
        context.install(|| {
            sample.refuse_weights("co-training")?;
            let pool_size = setting::at_least("pool_size", self.pool_size, 1)?;
            let (mut labels, n_classes) = (known(sample.targets())?, sample.n_classes());
            let picks = self.picks_for(&labels, n_classes)?;
            let [first, second] = views(sample.features(), &self.columns)?;
            let fit = |labels: &[(usize, usize)]| -> Result<_> {
                let (a, b) =
                    (labelled(&first, labels, n_classes)?, labelled(&second, labels, n_classes)?);
                let first = self.learners.0.fit_with(&a, &context.child(0))?;
                Ok((first, self.learners.1.fit_with(&b, &context.child(1))?))
            };
            let (mut reserve, mut pool) = (unknown(sample.targets()), Vec::new());
            reserve.shuffle(&mut context.random());

            let (mut models, mut iterations) = (fit(&labels)?, 0);
            while iterations < self.max_iter && reserve.len() + pool.len() > 0 {
                pool.extend(reserve.drain(..reserve.len().min(pool_size - pool.len())));
                let opinions = [
                    models.0.probabilities(&first.select(&pool)?)?,
                    models.1.probabilities(&second.select(&pool)?)?,
                ];
                let mut verdicts = vec![None; pool.len()];
                for (at, label) in opinions.iter().flat_map(|opinion| surest(opinion, &picks)) {
                    verdicts[at].get_or_insert(label);
                }
                labels
                    .extend(pool.iter().zip(&verdicts).filter_map(|(&row, &it)| Some((row, it?))));
                pool = unknown(&verdicts).into_iter().map(|at| pool[at]).collect();
                models = fit(&labels)?;
                iterations += 1;
                context.report("rounds", iterations, Some(self.max_iter))?;
            }
            let (columns, n_features) = (self.columns.clone(), sample.n_features());
            let names = ColumnNames::of(sample.features());
            Ok(CoTrainingModel { models, columns, n_features, labels, iterations, names })
        })
    }
}

/// For each class, as many rows as `picks` says, of those with the best odds for it.
fn surest(probabilities: &Array2<f64>, picks: &[usize]) -> Vec<(usize, usize)> {
    // A probability rounds to 1 long before the others' sum underflows.
    let log_odds = |row: ArrayView1<'_, f64>, class: usize| {
        row[class].ln() - (row.slice(s![..class]).sum() + row.slice(s![class + 1..]).sum()).ln()
    };
    let for_class = |(class, &count): (usize, &usize)| {
        let odds: Vec<_> = probabilities.outer_iter().map(|row| log_odds(row, class)).collect();
        let mut rows: Vec<_> = (0..odds.len()).filter(|&at| odds[at] > f64::NEG_INFINITY).collect();
        rows.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
        rows.into_iter().take(count).map(move |row| (row, class))
    };
    picks.iter().take(probabilities.ncols()).enumerate().flat_map(for_class).collect()
}

fn views(features: &Features, [first, second]: &[Range<usize>; 2]) -> Result<[Features; 2]> {
    Ok([view(features, first.clone())?, view(features, second.clone())?])
}

/// A copy of some columns, which stay sparse or a table if they were.
fn view(features: &Features, columns: Range<usize>) -> Result<Features> {
    let (rows, width) = (features.cells(), features.n_features());
    if columns.is_empty() || columns.end > width {
        let expected = format!("one or more of the {width} columns");
        return Err(Error::setting("columns", format!("{columns:?}"), expected));
    }
    let shape = (rows.n_rows(), columns.len());
    if features.storage() == Storage::Sparse {
        let (mut starts, mut indices, mut values) = (vec![0], vec![], vec![]);
        for row in rows.iter() {
            for (column, value) in row.entries().filter(|entry| columns.contains(&entry.0)) {
                indices.push(column - columns.start);
                values.push(value);
            }
            starts.push(values.len());
        }
        return Features::new(CsMat::new(shape, starts, indices, values));
    }
    let cells = Array2::from_shape_fn(shape, |(row, at)| rows.row(row).get(columns.start + at));
    match features.schema() {
        Some(schema) => Features::table(cells, Schema::new(schema.columns()[columns].to_vec())?),
        None => Features::new(cells),
    }
}

/// Fitted [`CoTraining`]. Its probabilities are the mean of the two models'.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoTrainingModel<A, B> {
    models: (A, B),
    columns: [Range<usize>; 2],
    n_features: usize,
    labels: Vec<(usize, usize)>,
    iterations: usize,
    #[serde(default)]
    names: ColumnNames,
}

impl<A, B> CoTrainingModel<A, B> {
    /// The two models, each of which takes the columns of its own view.
    pub fn models(&self) -> (&A, &B) {
        (&self.models.0, &self.models.1)
    }

    /// The rows that the models were fitted on, each with its label: first those that were given,
    /// then the others in the order of their rounds.
    pub fn labels(&self) -> &[(usize, usize)] {
        &self.labels
    }

    /// The rounds that ran.
    pub fn iterations(&self) -> usize {
        self.iterations
    }
}

impl<A: Probabilities, B: Probabilities> Classifier for CoTrainingModel<A, B> {
    fn n_classes(&self) -> usize {
        self.models.0.n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.probabilities(features)?.view()))
    }
}

impl<A: Probabilities, B: Probabilities> Probabilities for CoTrainingModel<A, B> {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        let features = self.names.arrange(features, self.n_features)?;
        let [first, second] = views(&features, &self.columns)?;
        let (a, b) = (self.models.0.probabilities(&first)?, self.models.1.probabilities(&second)?);
        if a.dim() != b.dim() {
            return Err(Error::data("the two views' models have different numbers of classes"));
        }
        Ok((a + b) / 2.0)
    }
}
