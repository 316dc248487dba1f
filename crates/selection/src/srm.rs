//! Structural risk minimisation.

use learnable_bounds::vc_confidence;
use learnable_core::prelude::*;
use learnable_core::{metrics, setting};
use serde::{Deserialize, Serialize};

/// Settings for structural risk minimisation (Vapnik and Chervonenkis, 1974).
///
/// Fits each of several classes, and keeps the one with the least training error plus
/// [`vc_confidence`]. It costs one fit and one prediction for each class, and holds out no rows.
/// That sum guides the choice, but is [no certificate](SrmCandidate::bound).
///
/// Each class is a learner with the VC dimension of the classifiers that it can return. With more
/// than two labels, that is the VC dimension of their sets of mistakes. The classes must be fixed
/// before the data is seen.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_selection::Srm;
///
/// /// Chooses a degree, given a learner of polynomial thresholds on a line.
/// fn degree<L>(polynomial: fn(usize) -> L, sample: &Sample<usize>) -> Result<usize>
/// where
///     L: Learner<usize, Model: Classifier>,
/// {
///     let srm = (0..10).fold(Srm::new(), |srm, degree| srm.class(polynomial(degree), degree + 1));
///     Ok(srm.fit(sample)?.best_index())
/// }
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "L: Deserialize<'de>"))]
pub struct Srm<L> {
    classes: Vec<Class<L>>,
    delta: f64,
    union_bound: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Class<L> {
    learner: L,
    vc_dimension: usize,
}

impl<L> Default for Srm<L> {
    fn default() -> Self {
        Self { classes: Vec::new(), delta: 0.05, union_bound: true }
    }
}

impl<L> Srm<L> {
    /// No class yet, and δ = 0.05 shared among all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a class. Ties go to the class that was added first.
    #[must_use]
    pub fn class(mut self, learner: L, vc_dimension: usize) -> Self {
        self.classes.push(Class { learner, vc_dimension });
        self
    }

    /// Sets the δ of the confidence terms.
    #[must_use]
    pub fn delta(self, delta: f64) -> Self {
        Self { delta, ..self }
    }

    /// Whether δ is divided among the classes, as a union bound over them requires. With
    /// `false` each class spends the whole δ, as in the classic presentation.
    #[must_use]
    pub fn union_bound(self, union_bound: bool) -> Self {
        Self { union_bound, ..self }
    }
}

impl<L: Learner<usize, Model: Classifier>> Learner<usize> for Srm<L> {
    type Model = SrmModel<L::Model>;

    /// # Errors
    /// If there is no class, a VC dimension is 0, all exceed the number of rows, `delta` is not
    /// strictly between 0 and 1, the sample has weights, or a class's learner fails.
    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<Self::Model> {
        sample.refuse_weights("structural risk minimisation")?;
        let (count, rows) = (setting::at_least("classes", self.classes.len(), 1)?, sample.n_rows());
        let shares = if self.union_bound { count } else { 1 };
        let delta = setting::fraction("delta", self.delta)? / shares as f64;
        let least = self.classes.iter().map(|class| class.vc_dimension).min().unwrap_or(0);
        if setting::at_least("vc_dimension", least, 1)? > rows {
            let expected = format!("at most the number of rows, {rows}, for some class");
            return Err(Error::setting("vc_dimension", least, expected));
        }

        let mut candidates = Vec::with_capacity(count);
        for (index, Class { learner, vc_dimension }) in self.classes.iter().enumerate() {
            let model = learner.fit_with(sample, &context.child(index))?;
            let predicted = context.install(|| model.predict(sample.features()))?;
            let empirical_risk = metrics::error_rate(sample.targets(), &predicted)?;
            let confidence = match *vc_dimension {
                h if h > rows => f64::INFINITY,
                h => vc_confidence(h as u64, rows as u64, delta).map_err(Error::other)?,
            };
            candidates.push(SrmCandidate { model, empirical_risk, confidence });
            context.report("classes", index + 1, Some(count))?;
        }
        Stored { candidates }.try_into()
    }
}

/// One class's fitted model, and the two terms of its bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SrmCandidate<M> {
    /// What the class's learner returned.
    pub model: M,
    /// Its error on the training rows.
    pub empirical_risk: f64,
    /// The VC confidence term, or infinity if the VC dimension exceeds the number of rows.
    pub confidence: f64,
}

impl<M> SrmCandidate<M> {
    /// The sum that is minimised. Its constant is not a proven one, so it is no certificate.
    pub fn bound(&self) -> f64 {
        self.empirical_risk + self.confidence
    }
}

/// The models of all classes. It predicts with the chosen one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored<M>")]
pub struct SrmModel<M> {
    candidates: Vec<SrmCandidate<M>>,
    #[serde(skip)]
    chosen: usize,
}

#[derive(Deserialize)]
struct Stored<M> {
    candidates: Vec<SrmCandidate<M>>,
}

impl<M> SrmModel<M> {
    /// Each class's result, in the order added.
    pub fn candidates(&self) -> &[SrmCandidate<M>] {
        &self.candidates
    }

    /// The position of the class with the least bound.
    pub fn best_index(&self) -> usize {
        self.chosen
    }

    /// That class's model.
    pub fn model(&self) -> &M {
        &self.candidates[self.chosen].model
    }
}

impl<M> TryFrom<Stored<M>> for SrmModel<M> {
    type Error = Error;

    fn try_from(Stored { candidates }: Stored<M>) -> Result<Self> {
        let bounds = candidates.iter().map(SrmCandidate::bound).enumerate();
        let best = bounds.min_by(|a, b| a.1.total_cmp(&b.1));
        let (chosen, _) = best.ok_or_else(|| Error::damaged("it has no class to choose from"))?;
        Ok(Self { candidates, chosen })
    }
}

impl<M: Classifier> Classifier for SrmModel<M> {
    fn n_classes(&self) -> usize {
        self.model().n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.model().predict(features)
    }
}

impl<M: Scores> Scores for SrmModel<M> {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        self.model().scores(features)
    }
}

impl<M: Probabilities> Probabilities for SrmModel<M> {
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        self.model().probabilities(features)
    }
}
