//! What the embeddings and spectral clustering show of themselves.

use learnable_core::prelude::*;
use learnable_kernel::KernelPcaModel;
use learnable_manifold::{EigenmapModel, IsomapModel, LleModel, MdsModel, PcaModel, SpectralModel};

use crate::fitted::{Fitted, Summary};
use crate::unsupervised::{Clusters, Embeds};

/// What too many pieces do to an embedding by eigenvectors.
const SPENT_AXES: &str = "so the first axes only tell them apart";

impl Summary {
    /// Warns, with its `effect`, of a neighbour graph in more than `most` pieces.
    fn pieces(self, pieces: usize, most: usize, effect: &str) -> Self {
        let warning = (pieces > most).then(|| {
            format!("the neighbour graph has {pieces} components, {effect}; raise `n_neighbors`")
        });
        Self { warning, ..self.count("connected_components", pieces) }
    }
}

macro_rules! keep_their_embedding {
    ($($model:ty),*) => {$(
        impl Embeds for $model {
            fn of_training_rows(&self, _: &Features) -> Result<Features> {
                Features::new(self.embedding())
            }
        }
    )*};
}

keep_their_embedding!(KernelPcaModel, MdsModel, IsomapModel, LleModel, EigenmapModel);

impl Embeds for PcaModel {}

impl Fitted for PcaModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged())
            .real("explained_variance_ratio", self.explained_variance_ratio().sum())
    }
}

impl Fitted for MdsModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged()).keeping(self.rows().map_or(0, Features::n_rows))
    }
}

impl Fitted for IsomapModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged())
            .keeping(self.embedding().nrows())
            .count("landmarks", self.landmarks().len())
            .real("residual_variance", self.residual_variance().last().copied().unwrap_or(f64::NAN))
            .pieces(self.connected_components(), 1, "which were joined by straight lines")
    }
}

impl Fitted for LleModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged())
            .keeping(self.embedding().nrows())
            .real("reconstruction_error", self.reconstruction_error())
            .pieces(self.connected_components(), 1, SPENT_AXES)
    }
}

impl Fitted for EigenmapModel {
    fn summary(&self) -> Summary {
        Summary::ended(self.converged()).keeping(self.embedding().nrows()).pieces(
            self.connected_components(),
            1,
            SPENT_AXES,
        )
    }
}

impl Clusters for SpectralModel {
    fn of_training_rows(&self, _: &Features) -> Result<Vec<usize>> {
        Ok(self.partition().clusters().to_vec())
    }
}

impl Fitted for SpectralModel {
    fn summary(&self) -> Summary {
        let found = self.partition();
        let effect =
            "more than there are clusters, so each of the smallest joined the nearest cluster";
        Summary::iterative(found.converged(), found.iterations())
            .keeping(found.clusters().len())
            .real("normalized_cut", found.normalized_cut())
            .real("ratio_cut", found.ratio_cut())
            .pieces(found.connected_components(), self.n_classes(), effect)
    }
}
