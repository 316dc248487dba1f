//! A step and a learner of the user's own, which is all that certification asks for.

use learnable_core::prelude::*;
use learnable_kernel::{Svm, SvmModel};

use crate::image::{self, PIXELS};

/// Takes the slant out of each digit. It learns nothing, so it is its own model.
pub(crate) struct Straighten;

impl Unsupervised for Straighten {
    type Model = Self;

    fn fit_with(&self, _: &Sample<()>, _: &Context) -> Result<Self> {
        Ok(Self)
    }
}

impl Transform for Straighten {
    fn transform(&self, features: &Features) -> Result<Features> {
        features.require_width(PIXELS)?;
        images(features.rows()?.iter().flat_map(image::straightened).collect())
    }
}

/// Fits an SVM, and then again on its support vectors and their eight shifts by one pixel.
pub(crate) struct VirtualVectors(pub(crate) Svm);

impl Learner<usize> for VirtualVectors {
    type Model = SvmModel;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<SvmModel> {
        sample.refuse_weights("VirtualVectors")?;
        let support = sample.select(self.0.fit_with(sample, &context.child(0))?.support())?;
        let (rows, steps) = (support.features().rows()?, [-1.0, 0.0, 1.0]);
        let shifts = steps.map(|right| steps.map(|down| (right, down))).concat();
        let moved = |&shift| rows.iter().flat_map(move |row| image::shifted(row, shift));
        let features = images(shifts.iter().flat_map(moved).collect())?;
        let all = Sample::new(features, support.targets().repeat(shifts.len()))?;
        self.0.fit_with(&all.with_n_classes(sample.n_classes())?, &context.child(1))
    }
}

fn images(pixels: Vec<f32>) -> Result<Features> {
    let shape = (pixels.len() / PIXELS, PIXELS);
    Features::new(Array2::from_shape_vec(shape, pixels).map_err(Error::other)?)
}
