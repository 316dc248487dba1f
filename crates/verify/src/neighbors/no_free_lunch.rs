use learnable_neighbors::Knn;

use crate::fixtures::population::Population;
use crate::fixtures::two_classes;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "no-free-lunch",
    title: "Unseen points cannot be guessed",
    source: "Shalev-Shwartz and Ben-David, 19.4 and section 10.1",
    summary: "If any labelling of some points is possible, every rule errs on half of those that it \
        has not seen. A Lipschitz constant c allows any labelling of a grid of (c+1)^d points, which \
        is the curse of dimension. And a class of infinite VC dimension has no weak learner.",
    protocol: "The points of a grid are labelled by coins, anew for each draw, and are equally \
        likely. The nearest-neighbour rule's true error is exact. The grid has c = 3 and d = 3, or \
        is a line of 5,000 points with m = 50.",
    checks: &["nn-curse", "weak-needs-vc"],
    measure,
};

/// The true errors on a grid of `side` points along each of `width` axes.
fn errors(run: &Run, (side, width): (usize, u32), rows: usize) -> Result<Vec<f64>> {
    let count = side.pow(width);
    let place = |(point, axis): (usize, usize)| (point / side.pow(axis as u32) % side) as f64;
    let points = Array2::from_shape_fn((count, width as usize), place) / (side - 1) as f64;
    let grid = Population(two_classes(points, vec![0; count])?);
    run.draws(&format!("{rows} of {count}"), run.mean_draws(), |context| {
        let labelled = grid.with_coin_labels(&context.child(0))?;
        let sample = labelled.0.select(&labelled.draw(rows, &context.child(1)))?;
        let model = Knn::new().n_neighbors(1).fit_with(&sample, context)?;
        labelled.error(&model.predict(labelled.0.features())?)
    })
}

fn measure(run: &Run) -> Result<Findings> {
    let most = bounds::nn_curse(3, 3)? as usize;
    let cursed = |rows| anyhow::Ok(judge::mean_at_least(&errors(run, (4, 3), rows)?, 0.25));
    let level = bounds::weak_needs_vc(50, 5000)?;
    let weak = |points| anyhow::Ok(judge::mean_at_least(&errors(run, (points, 1), 50)?, level));

    let sizes = [2, 4, 8, 16, 32, 48, 64];
    let means = each(sizes, |rows| Ok(judge::mean(&errors(run, (4, 3), rows)?)))?;
    let floors = each(sizes, |rows| Ok(bounds::weak_needs_vc(rows as u64, 64)?))?;
    let plot = Plot::new("A grid of 64 points", "rows", "mean error")
        .line("nearest neighbour", sizes, means)
        .dashed("weak-needs-vc", sizes, floors)
        .dashed("nn-curse", [sizes[0], most], [0.25; 2]);
    Ok(Findings::new()
        .check(
            Check::new("nn-curse", "With ⌊(c+1)^d/2⌋ rows, E L ≥ ¼", cursed(most)?)
                .control("Eight times as many", cursed(8 * most)?),
        )
        .check(
            Check::new("weak-needs-vc", "On d points, E L ≥ ½(1 − m/d)", weak(5000)?)
                .control("The same level on 5 points", weak(5)?),
        )
        .plot(plot))
}
