//! The settings that a search tries.

use std::ops::Deref;

use learnable_core::rand::seq::index;
use learnable_core::{Context, Random};

use crate::Pipeline;

/// A list of settings, made as a grid, by random draws, or by collecting any iterator.
///
/// ```
/// use learnable_core::{Context, rand::RngExt};
/// use learnable_linear::Logistic;
/// use learnable_selection::Candidates;
///
/// let grid = Candidates::grid(Logistic::new())
///     .vary([0.1, 1.0, 10.0], Logistic::c)
///     .vary([true, false], Logistic::fit_intercept);
/// assert_eq!(grid.len(), 6);
///
/// let drawn = Candidates::random(20, &Context::new(), |random| {
///     Logistic::new().c(10f64.powf(random.random_range(-3.0..3.0)))
/// });
/// assert_eq!(drawn.len(), 20);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Candidates<L>(Vec<L>);

impl<L> Candidates<L> {
    /// A grid of one point, for [`vary`](Self::vary) to add axes to.
    pub fn grid(base: L) -> Self {
        Self(vec![base])
    }

    /// `count` settings, each made by `draw`.
    pub fn random(count: usize, context: &Context, mut draw: impl FnMut(&mut Random) -> L) -> Self {
        let mut random = context.named_child("candidates").random();
        (0..count).map(|_| draw(&mut random)).collect()
    }

    /// Every candidate so far with every one of `values`, which `set` applies. The last axis
    /// changes fastest.
    #[must_use]
    pub fn vary<V: Clone>(
        self,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(L, V) -> L,
    ) -> Self
    where
        L: Clone,
    {
        let values = Vec::from_iter(values);
        let pairs = self.0.iter().flat_map(|base| values.iter().map(move |value| (base, value)));
        pairs.map(|(base, value)| set(base.clone(), value.clone())).collect()
    }

    /// A random `count` of the candidates, or all if there are no more, in their order.
    #[must_use]
    pub fn thinned(self, count: usize, context: &Context) -> Self {
        let mut random = context.named_child("candidates").random();
        let mut is_kept = vec![false; self.len()];
        for kept in index::sample(&mut random, self.len(), count.min(self.len())) {
            is_kept[kept] = true;
        }
        self.0.into_iter().zip(is_kept).filter_map(|(own, kept)| kept.then_some(own)).collect()
    }
}

impl<S: Clone, L: Clone> Candidates<Pipeline<S, L>> {
    /// As [`vary`](Self::vary), for a setting of each pipeline's learner.
    ///
    /// In nested pipelines, let `set` go on with [`Pipeline::map_learner`] or [`Pipeline::map_step`].
    ///
    /// ```
    /// use learnable_linear::Logistic;
    /// use learnable_selection::{Candidates, Pipeline, StandardScaler};
    ///
    /// let grid = Candidates::grid(Pipeline::new(StandardScaler::new(), Logistic::new()))
    ///     .vary_step([true, false], StandardScaler::with_mean)
    ///     .vary_learner([0.1, 1.0, 10.0], Logistic::c);
    /// assert_eq!(grid.len(), 6);
    /// ```
    #[must_use]
    pub fn vary_learner<V: Clone>(
        self,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(L, V) -> L,
    ) -> Self {
        self.vary(values, |pipeline, value| pipeline.map_learner(|learner| set(learner, value)))
    }

    /// As [`vary`](Self::vary), for a setting of each pipeline's step.
    #[must_use]
    pub fn vary_step<V: Clone>(
        self,
        values: impl IntoIterator<Item = V>,
        set: impl Fn(S, V) -> S,
    ) -> Self {
        self.vary(values, |pipeline, value| pipeline.map_step(|step| set(step, value)))
    }
}

impl<L> IntoIterator for Candidates<L> {
    type Item = L;
    type IntoIter = std::vec::IntoIter<L>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<L> Deref for Candidates<L> {
    type Target = [L];

    fn deref(&self) -> &[L] {
        &self.0
    }
}

impl<L> FromIterator<L> for Candidates<L> {
    fn from_iter<I: IntoIterator<Item = L>>(candidates: I) -> Self {
        Self(candidates.into_iter().collect())
    }
}
