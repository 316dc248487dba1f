//! The list of built-in preprocessing steps. Names are stored in model files, so they never change.

use learnable_core::prelude::*;
use learnable_kernel::{KernelPca, KernelPcaModel};
use learnable_selection::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};

use crate::define::{by_name, steps};

steps! {
    /// Gives each column mean 0 and variance 1
    "standard" => StandardScaler, Scaling;
    /// Maps each column to the range from 0 to 1
    "minmax" => MinMaxScaler, Scaling;
    /// Divides each column by its largest magnitude
    "maxabs" => MaxAbsScaler, Scaling;
    /// Principal components in a kernel's feature space
    "kernel-pca" => KernelPca, KernelPcaModel;
}
