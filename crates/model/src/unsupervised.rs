//! The lists of built-in methods for rows that have few labels or none. Names are stored in model
//! files, so they never change.

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Table};
use learnable_core::setting::Value;

use crate::define::{labeller, methods};

methods! {
    /// The settings of any built-in way to group rows.
    AnyClusterer, "clustering method", Unsupervised, () => AnyClustering: Classifier;
    /// The centres that are nearest to the rows
    "kmeans" => learnable_mixture::KMeans in "mixture";
    /// A mixture of normal distributions
    "gmm" => learnable_mixture::GaussianMixture in "mixture";
    /// A Bayesian mixture, which empties the clusters that it does not need
    "variational-gmm" => learnable_mixture::VariationalMixture in "mixture";
    /// The parts of a neighbour graph that few edges join
    "spectral" => learnable_manifold::SpectralClustering in "manifold";
}

methods! {
    /// The settings of any built-in way to map rows to a few dimensions.
    AnyEmbedder, "embedding method", Unsupervised, () => AnyEmbedding: Transform;
    /// The directions of most variance
    "pca" => learnable_manifold::Pca in "manifold";
    /// Points whose distances match the rows', or given ones
    "mds" => learnable_manifold::Mds in "manifold";
    /// Keeps distances along a neighbour graph
    "isomap" => learnable_manifold::Isomap in "manifold";
    /// Keeps how each row is made of its neighbours
    "lle" => learnable_manifold::Lle in "manifold";
    /// Keeps neighbours close, by the graph's Laplacian
    "eigenmap" => learnable_manifold::Eigenmap in "manifold";
    /// Principal components in a kernel's feature space
    "kernel-pca" => learnable_kernel::KernelPca in "kernel";
    /// Hidden factors that explain the features' correlations
    "factor-analysis" => learnable_mixture::FactorAnalysis in "mixture";
    /// Places on a self-organising grid or chain
    "som" => learnable_neural::Som in "neural";
    /// The narrow layer of a network that repeats its input
    "autoencoder" => learnable_neural::Autoencoder in "neural";
}

methods! {
    /// The settings of any built-in learner from partly labelled rows.
    AnyPropagator, "propagation method", Learner<Option<usize>>, Option<usize>
        => AnyPropagation: Classifier;
    /// Gives each unlabelled row the mean of its neighbours
    "harmonic" => learnable_semi_supervised::Harmonic in "semi-supervised";
    /// Local and global consistency, in which labels fade with distance
    "lgc" => learnable_semi_supervised::Lgc in "semi-supervised";
    /// Harmonic labels that keep the classes' sizes
    "rmgt" => learnable_semi_supervised::Rmgt in "semi-supervised";
    /// Naive Bayes that fills in the labels by EM, for counts such as of words
    "nb-em" => learnable_semi_supervised::NbEm in "semi-supervised";
}

labeller!(AnyClustering);
labeller!(AnyPropagation);

impl Transform for AnyEmbedding {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.inner().transform(features)
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        self.inner().lower_step(builder, rows)
    }
}

impl AnyClustering {
    /// The clusters of the rows that it was fitted on, which must be `features`.
    pub fn of_training_rows(&self, features: &Features) -> Result<Vec<usize>> {
        let own = self.fitted().own_labels().and_then(|labels| labels.into_iter().collect());
        own.map_or_else(|| self.predict(features), Ok)
    }
}

impl AnyEmbedding {
    /// The coordinates of the rows that it was fitted on, which must be `features`.
    pub fn of_training_rows(&self, features: &Features) -> Result<Features> {
        self.fitted().own_embedding().map_or_else(|| self.transform(features), Features::new)
    }
}

impl AnyPropagation {
    /// The classes of the rows that it was fitted on, which must be `features`. A row that no label
    /// reaches has none.
    pub fn of_training_rows(&self, features: &Features) -> Result<Vec<Option<usize>>> {
        let predicted = || Ok(self.predict(features)?.into_iter().map(Some).collect());
        self.fitted().own_labels().map_or_else(predicted, Ok)
    }
}
