use learnable_linear::{Halfspace, LeastSquares};

use crate::fixtures::geometry::{self, gaussian_rows, gaussian_vector, least, norm};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "separation",
    title: "Margins and distances",
    source: "Shalev-Shwartz and Ben-David, 9.1 and 15.1",
    summary: "Any separator can be stretched until every margin is 1, so separability is a linear \
        program. Divided by ‖w‖, a margin is a distance.",
    protocol: "The halfspace program is solved on random separable sets; a set that it refuses \
        counts as margin 0. A point's distance to a plane is the length of the shortest step onto \
        it, which least squares finds.",
    checks: &["separable-rescale", "plane-distance"],
    measure,
};

fn least_margin(sample: &Sample<usize>) -> Result<Case> {
    let margin = match Halfspace::new().fit(sample) {
        Ok(model) => {
            least(geometry::margins(sample, model.weights().row(0), model.intercepts()[0])?)
        }
        Err(Error::Data(_)) => 0.0,
        Err(error) => return Err(error.into()),
    };
    Ok((margin, 1.0))
}

fn measure(run: &Run) -> Result<Findings> {
    let separable = run.draws("sets", run.mean_draws(), |context| {
        least_margin(&geometry::separable((40, 4), 0.01, context)?)
    })?;
    let xor = least_margin(&learnable_data::generate::xor(4, 0.0, &run.context)?)?;

    let planes = run.draws("planes", run.mean_draws(), |context| {
        let mut random = context.random();
        let (normal, x) = (gaussian_rows((1, 5), &mut random), gaussian_vector(5, &mut random));
        let (w, b) = (normal.row(0), random.random_range(-2.0..2.0));
        let score = w.dot(&x) + b;
        let step =
            LeastSquares::new().fit_intercept(false).fit(&Sample::new(&normal, vec![-score])?)?;
        let (measured, stated) =
            (norm(step.weights()), bounds::plane_distance(&w.to_vec(), b, &x.to_vec())?);
        Ok(((measured, stated), (measured, score.abs())))
    })?;
    let (distances, undivided): (Vec<_>, Vec<_>) = planes.into_iter().unzip();
    Ok(Findings::new()
        .check(
            Check::new(
                "separable-rescale",
                "On a separable set, some w gives every row a margin of 1",
                judge::at_least(&separable),
            )
            .control("The same of XOR", judge::at_least(&[xor])),
        )
        .check(
            Check::new(
                "plane-distance",
                "The distance is |⟨w,x⟩ + b|/‖w‖",
                judge::equal(&distances),
            )
            .control("No division", judge::equal(&undivided)),
        ))
}
