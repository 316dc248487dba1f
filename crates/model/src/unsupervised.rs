//! The lists of built-in clusterers and embedders.
//!
//! To add one, give it an entry here, and implement [`Fitted`] and [`Clusters`] or [`Embeds`] for
//! its model. Names are stored in model files, so they never change.

use learnable_core::prelude::*;
use learnable_kernel::{KernelPca, KernelPcaModel};
use learnable_manifold::{
    Eigenmap, EigenmapModel, Isomap, IsomapModel, Lle, LleModel, Mds, MdsModel, Pca, PcaModel,
    SpectralClustering, SpectralModel,
};
use learnable_mixture::{
    Climb, FactorAnalysis, FactorAnalysisModel, GaussianMixture, GaussianMixtureModel, KMeans,
    KMeansModel, VariationalMixture, VariationalMixtureModel,
};
use learnable_neural::{Autoencoder, AutoencoderModel, Som, SomModel};

use crate::define::{by_name, methods};
use crate::fitted::{Fitted, Summary};

methods! {
    /// The settings of any built-in way to group rows.
    AnyClusterer, "clustering method" => AnyClustering: Clusters;
    /// The centres that are nearest to the rows
    "kmeans" => KMeans, KMeansModel, scale: true;
    /// A mixture of normal distributions
    "gmm" => GaussianMixture, GaussianMixtureModel, scale: true;
    /// A Bayesian mixture, which empties the clusters that it does not need
    "variational-gmm" => VariationalMixture, VariationalMixtureModel, scale: true;
    /// The parts of a neighbour graph that few edges join
    "spectral" => SpectralClustering, SpectralModel, scale: true;
}

methods! {
    /// The settings of any built-in way to map rows to a few dimensions.
    AnyEmbedder, "embedding method" => AnyEmbedding: Embeds;
    /// The directions of most variance
    "pca" => Pca, PcaModel, scale: true;
    /// Points whose distances match the rows', or given ones
    "mds" => Mds, MdsModel, scale: true;
    /// Keeps distances along a neighbour graph
    "isomap" => Isomap, IsomapModel, scale: true;
    /// Keeps how each row is made of its neighbours
    "lle" => Lle, LleModel, scale: true;
    /// Keeps neighbours close, by the graph's Laplacian
    "eigenmap" => Eigenmap, EigenmapModel, scale: true;
    /// Principal components in a kernel's feature space
    "kernel-pca" => KernelPca, KernelPcaModel, scale: true;
    /// Hidden factors that explain the features' correlations
    "factor-analysis" => FactorAnalysis, FactorAnalysisModel, scale: false;
    /// Places on a self-organising grid or chain
    "som" => Som, SomModel, scale: true;
    /// The narrow layer of a network that repeats its input
    "autoencoder" => Autoencoder, AutoencoderModel, scale: true;
}

pub(crate) trait Clusters: Classifier + Fitted {
    /// A method whose fit groups its own rows overrides this.
    fn of_training_rows(&self, features: &Features) -> Result<Vec<usize>> {
        self.predict(features)
    }
}

pub(crate) trait Embeds: Transform + Fitted {
    /// A method whose fit places its own rows overrides this.
    fn of_training_rows(&self, features: &Features) -> Result<Features> {
        self.transform(features)
    }
}

impl AnyClustering {
    /// The clusters of the rows that it was fitted on, which must be `features`.
    pub fn of_training_rows(&self, features: &Features) -> Result<Vec<usize>> {
        self.inner().of_training_rows(features)
    }
}

impl AnyEmbedding {
    /// The coordinates of the rows that it was fitted on, which must be `features`.
    pub fn of_training_rows(&self, features: &Features) -> Result<Features> {
        self.inner().of_training_rows(features)
    }
}

impl Classifier for AnyClustering {
    fn n_classes(&self) -> usize {
        self.inner().n_classes()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        self.inner().predict(features)
    }
}

impl Probabilities for AnyClustering {
    /// # Errors
    /// Also [`Error::Unsupported`] if this kind of model has none.
    fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
        let none = || Error::unsupported(format!("{} gives no probabilities", self.name()));
        self.inner().as_probabilities().ok_or_else(none)?.probabilities(features)
    }
}

impl Transform for AnyEmbedding {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.inner().transform(features)
    }
}

impl Summary {
    /// `height` names what EM raised.
    pub(crate) fn of_climb(climb: &Climb, height: &'static str) -> Self {
        Self::iterative(climb.converged(), climb.iterations()).real(height, climb.log_likelihood())
    }
}

impl Clusters for KMeansModel {}

impl Fitted for KMeansModel {
    fn summary(&self) -> Summary {
        Summary::iterative(self.converged(), self.iterations()).real("inertia", self.inertia())
    }
}

impl Clusters for GaussianMixtureModel {}

impl Fitted for GaussianMixtureModel {
    fn summary(&self) -> Summary {
        Summary::of_climb(self.climb(), "log_likelihood").real("bic", self.training_bic())
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Clusters for VariationalMixtureModel {}

impl Fitted for VariationalMixtureModel {
    fn summary(&self) -> Summary {
        Summary::of_climb(self.climb(), "lower_bound")
    }

    fn as_probabilities(&self) -> Option<&dyn Probabilities> {
        Some(self)
    }
}

impl Fitted for KernelPcaModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged()).keeping_vectors(self.support_vectors())
    }
}

impl Embeds for FactorAnalysisModel {}

impl Fitted for FactorAnalysisModel {
    fn summary(&self) -> Summary {
        Summary::of_climb(self.climb(), "log_likelihood")
    }
}
