//! Layers fitted together: each one's shapes, and its place among the parameters.

use std::ops::Range;

use learnable_core::{Error, Result};

use crate::layer::{Kind, Sizes};
use crate::{Activation, Layer, Shape};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Architecture {
    /// Never empty.
    pub(crate) layers: Vec<Placed>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placed {
    pub(crate) layer: Layer,
    pub(crate) sizes: Sizes,
    pub(crate) span: Range<usize>,
}

impl Placed {
    pub(crate) fn weights(&self) -> Range<usize> {
        self.span.start..self.span.start + self.sizes.n_weights()
    }

    pub(crate) fn biases(&self) -> Range<usize> {
        self.weights().end..self.span.end
    }
}

impl Architecture {
    pub(crate) fn new(input: Shape, layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        let (mut shape, mut start, mut placed) = (input.checked()?, 0, Vec::new());
        for layer in layers {
            let sizes = layer.sizes(shape)?;
            let span = start..start + sizes.n_weights() + sizes.biases;
            (shape, start) = (sizes.output, span.end);
            placed.push(Placed { layer, sizes, span });
        }
        if placed.is_empty() {
            return Err(Error::data("a network needs at least one layer"));
        }
        Ok(Self { layers: placed })
    }

    pub(crate) fn input(&self) -> Shape {
        self.layers[0].sizes.input
    }

    pub(crate) fn output(&self) -> Shape {
        self.layers[self.layers.len() - 1].sizes.output
    }

    pub(crate) fn layer(&self, layer: usize) -> Result<&Placed> {
        let missing =
            || Error::data(format!("layer {layer} does not exist among {}", self.layers.len()));
        self.layers.get(layer).ok_or_else(missing)
    }

    pub(crate) fn n_parameters(&self) -> usize {
        self.layers[self.layers.len() - 1].span.end
    }

    pub(crate) fn n_connections(&self) -> usize {
        self.total(|sizes| sizes.uses.saturating_mul(sizes.n_weights() + sizes.weights.1))
    }

    /// About how many values a pass keeps for each row.
    pub(crate) fn values_per_row(&self) -> usize {
        self.total(|sizes| {
            sizes.input.n_values() + sizes.output.n_values().max(sizes.uses * sizes.weights.1)
        })
    }

    /// The values that a pass keeps however few its rows: one image's patches, for a convolution.
    pub(crate) fn values_per_pass(&self) -> usize {
        let patches = self.layers.iter().filter_map(|placed| match &placed.layer.0 {
            Kind::Convolution(layer) => {
                Some(placed.sizes.uses * layer.area() * placed.sizes.input.channels)
            }
            _ => None,
        });
        patches.fold(0, usize::saturating_add)
    }

    fn total(&self, of: impl Fn(&Sizes) -> usize) -> usize {
        self.layers.iter().fold(0, |total, placed| total.saturating_add(of(&placed.sizes)))
    }

    pub(crate) fn uses(&self, activation: Activation) -> bool {
        self.layers.iter().any(|placed| placed.layer.activation() == Some(activation))
    }

    pub(crate) fn require_slopes(&self) -> Result<()> {
        if self.uses(Activation::Threshold) {
            let expected = "a function with a slope, such as `logistic`, to have a gradient";
            return Err(Error::setting("activation", "`threshold`", expected));
        }
        Ok(())
    }
}
