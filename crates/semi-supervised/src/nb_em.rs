//! Naive Bayes that fills in the unknown labels by EM.

use learnable_core::prelude::*;
use learnable_core::{Summary, Tags};
use learnable_graphical::{Distribution, NaiveBayes, NaiveBayesModel};
use serde::{Deserialize, Serialize};

use crate::labels::known;

/// That of counts, such as of words.
const LAW: Distribution = Distribution::Multinomial;

/// Settings for naive Bayes with EM (Nigam, McCallum, Thrun and Mitchell, 2000).
///
/// It starts from the labelled rows alone. Each step then shares every unlabelled row among the
/// classes by its probabilities, and fits again. That climbs the likelihood of the labelled rows
/// plus λ times that of the others. A step takes O(stored values × classes) time.
///
/// ```
/// # use learnable_core::prelude::*;
/// // The third word is in no labelled text, but it keeps company with the first.
/// let words = array![[4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [2.0, 0.0, 3.0], [0.0, 5.0, 0.0]];
/// let texts = Sample::new(words, vec![Some(1), Some(0), None, None])?;
/// let model = learnable_semi_supervised::NbEm::new().fit(&texts)?;
/// assert_eq!(model.predict(&Features::new(array![[0.0, 0.0, 1.0]])?)?, [1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(from = "Written")]
pub struct NbEm {
    /// The naive Bayes that each step fits: a multinomial one by default.
    #[setting(default = NaiveBayes::new().distribution(LAW), flatten)]
    #[serde(flatten)]
    naive_bayes: NaiveBayes,
    /// λ, the factor on each unlabelled row's weight. Less than 1 helps where the classes are not
    /// the clusters that naive Bayes sees, and 0 ignores those rows.
    #[setting(default = 1.0, domain = NonNegative)]
    unlabelled_weight: f64,
    /// The most steps. With 0, only the labelled rows count.
    #[setting(default = 100)]
    max_iter: usize,
    /// Stops once a step moves no more than this share of the unlabelled weight between classes.
    #[setting(default = 1e-4, domain = NonNegative)]
    tol: f64,
}

/// [`NbEm`] as it is read. A flattened [`NaiveBayes`] fills its gaps with its own defaults, so
/// `distribution`, whose default differs here, is taken out first.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    distribution: Distribution,
    #[serde(flatten)]
    naive_bayes: NaiveBayes,
    unlabelled_weight: f64,
    max_iter: usize,
    tol: f64,
}

impl Default for Written {
    fn default() -> Self {
        let NbEm { naive_bayes, unlabelled_weight, max_iter, tol } = NbEm::new();
        Self { distribution: LAW, naive_bayes, unlabelled_weight, max_iter, tol }
    }
}

impl From<Written> for NbEm {
    fn from(written: Written) -> Self {
        let Written { distribution, naive_bayes, unlabelled_weight, max_iter, tol } = written;
        Self {
            naive_bayes: naive_bayes.distribution(distribution),
            unlabelled_weight,
            max_iter,
            tol,
        }
    }
}

impl Estimator for NbEm {
    fn tags(&self) -> Tags {
        self.naive_bayes.tags()
    }
}

impl Learner<Option<usize>> for NbEm {
    type Model = NbEmModel;

    /// # Errors
    /// If no row has a label, a setting is outside its domain, or as [`NaiveBayes`].
    fn fit_with(&self, sample: &Sample<Option<usize>>, context: &Context) -> Result<NbEmModel> {
        self.check_domains()?;
        context.install(|| {
            let factor = self.unlabelled_weight;
            let (features, shape) = (sample.features(), (sample.n_rows(), sample.n_classes()));
            context.allow_table(
                (shape.0, 3 * shape.1),
                "the table of shares",
                "use fewer classes",
            )?;
            let mut shares = Array2::zeros(shape);
            known(sample.targets())?
                .into_iter()
                .for_each(|cell| shares[cell] = sample.weight(cell.0));
            let open = crate::labels::unknown(sample.targets());
            let open_weight: f64 = open.iter().map(|&row| factor * sample.weight(row)).sum();

            let fit = |shares: &Array2<f64>| {
                self.naive_bayes.fit_memberships(features, shares.view(), context)
            };
            let mut found =
                NbEmModel { model: fit(&shares)?, converged: open_weight == 0.0, iterations: 0 };
            while !found.converged && found.iterations < self.max_iter {
                let (probabilities, mut moved) = (found.model.probabilities(features)?, 0.0);
                for &row in &open {
                    let weight = factor * sample.weight(row);
                    shares.row_mut(row).zip_mut_with(
                        &probabilities.row(row),
                        |share, probability| {
                            moved += (weight * probability - *share).abs() / 2.0;
                            *share = weight * probability;
                        },
                    );
                }
                let iterations = found.iterations + 1;
                found = NbEmModel {
                    model: fit(&shares)?,
                    converged: moved <= self.tol * open_weight,
                    iterations,
                };
                context.report("steps", iterations, Some(self.max_iter))?;
            }
            Ok(found)
        })
    }

    fn uses_weights(&self) -> bool {
        true
    }
}

/// Fitted [`NbEm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NbEmModel {
    model: NaiveBayesModel,
    converged: bool,
    iterations: usize,
}

impl NbEmModel {
    /// The last step's naive Bayes.
    pub fn naive_bayes(&self) -> &NaiveBayesModel {
        &self.model
    }

    /// False if EM stopped at `max_iter`.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// The steps that ran.
    pub fn iterations(&self) -> usize {
        self.iterations
    }
}

impl Classifier for NbEmModel {
    fn n_classes(&self) -> usize {
        self.model.n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.model.predict(features)
    }
}

impl Probabilities for NbEmModel {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.model.probabilities(features)
    }
}

impl Fitted for NbEmModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}
