//! The list of built-in preprocessing steps. Names are stored in model files, so they never change.

use learnable_core::prelude::*;
use learnable_kernel::{KernelPca, KernelPcaModel};
use learnable_manifold::{Pca, PcaModel};
use learnable_selection::{
    Imputation, Imputer, MaxAbsScaler, MinMaxScaler, OneHotEncoder, OneHotEncoding, Scaling,
    StandardScaler,
};

use crate::define::{by_name, steps};

steps! {
    /// Fills missing cells
    "impute" => Imputer, Imputation;
    /// Gives each level of a categorical column a column of its own
    "one-hot" => OneHotEncoder, OneHotEncoding;
    /// Gives each column mean 0 and variance 1
    "standard" => StandardScaler, Scaling;
    /// Maps each column to the range from 0 to 1
    "minmax" => MinMaxScaler, Scaling;
    /// Divides each column by its largest magnitude
    "maxabs" => MaxAbsScaler, Scaling;
    /// The directions of most variance
    "pca" => Pca, PcaModel;
    /// Principal components in a kernel's feature space
    "kernel-pca" => KernelPca, KernelPcaModel;
}
