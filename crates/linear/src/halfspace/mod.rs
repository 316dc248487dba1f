//! The class of halfspaces: its consistent learner, and what it can shatter.

mod exact;
mod program;
mod shatter;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::{Learned, Tags};
use serde::{Deserialize, Serialize};

use crate::hyperplanes::{Contrasts, Hyperplanes, linear_classifier, side};

/// The hypothesis class sign(⟨w, x⟩ + b), learned by linear programming (Shalev-Shwartz and
/// Ben-David, 2014, section 9.1).
///
/// Fitting finds w and b with y(⟨w, x⟩ + b) ≥ 1 on every row, by the simplex method, or fails if
/// there are none. More than two classes are fitted each against the rest. It suits up to some
/// thousands of rows. On all but small samples, a gap below about 1e-8 of a column's range counts as
/// none. Row weights are refused.
///
/// [`separates`](Self::separates), [`labellings`](Self::labellings) and
/// [`shatters`](Self::shatters) work in exact integer arithmetic, with no tolerance and no cap on ‖w‖.
///
/// ```
/// # use learnable_core::prelude::*;
/// let halfspaces = learnable_linear::Halfspace::new();
/// let square = Features::new(array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])?;
/// assert!(halfspaces.shatters(&square.select(&[0, 1, 2])?)?);
/// assert_eq!(halfspaces.labellings(&square)?, 14);
///
/// let and = Sample::new(&square, vec![0, 0, 0, 1])?;
/// assert_eq!(halfspaces.fit(&and)?.predict(&square)?, and.targets());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct Halfspace {
    /// Whether there is a b, or every boundary passes through the origin.
    #[setting(default = true)]
    fit_intercept: bool,
}

impl Estimator for Halfspace {
    fn tags(&self) -> Tags {
        Tags::new().unscaled()
    }
}

impl Learner<usize> for Halfspace {
    type Model = HalfspaceModel;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<HalfspaceModel> {
        context.install(|| {
            sample.refuse_weights("the halfspace program")?;
            let rows = sample.features().rows()?;
            // The simplex method keeps some dozens of numbers for each weight.
            context.allow_table(
                (64, sample.n_features()),
                "the linear program",
                "use a linear SVM",
            )?;
            let contrasts = Contrasts::new(sample.targets(), sample, context)?.by_sign_alone();
            let separate = |(done, &class): (usize, &usize)| {
                context.report("hyperplanes", done, Some(contrasts.positives.len()))?;
                let sides: Vec<_> =
                    sample.targets().iter().map(|&label| side(label, class)).collect();
                program::separator(rows, &sides, self.fit_intercept)?.ok_or_else(|| {
                    Error::data(format!(
                        "no hyperplane separates class {class} from the rest; \
                         a linear SVM or logistic regression allows mistakes"
                    ))
                })
            };
            let planes: Vec<_> =
                contrasts.positives.iter().enumerate().map(separate).collect::<Result<_>>()?;
            Ok(HalfspaceModel { planes: contrasts.assemble_each(&planes)? })
        })
    }
}

/// A fitted [`Halfspace`], scaled so that the least margin y(⟨w, x⟩ + b) in training is 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HalfspaceModel {
    planes: Hyperplanes,
}

linear_classifier!(HalfspaceModel, planes);

impl Fitted for HalfspaceModel {
    fn learned(&self) -> Option<Learned> {
        Some(self.planes.map().coefficients())
    }

    fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        self.planes.lower(builder, rows, false)
    }
}
