use learnable_linear::{Halfspace, Intervals};

use crate::fixtures::geometry::gaussian_rows;
use crate::fixtures::{on_a_line, two_classes};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "shattering",
    title: "Shattering and growth",
    source: "Vapnik and Chervonenkis 1971; Sauer 1972",
    summary: "Halfspaces give every labelling to d + 1 affinely independent points, or to d without \
        a bias, and to no more. Past its VC dimension, a class's number of labellings grows only as \
        a polynomial.",
    protocol: "Gaussian points in 1 to 4 dimensions are added until some labelling is infeasible, \
        in exact arithmetic. An interval's labellings are counted by fitting it to each of them, \
        on up to 10 points.",
    checks: &["vc-halfspace-homogeneous", "vc-halfspace", "sauer-growth", "sauer-relaxed"],
    measure,
};

const SIZES: [u64; 8] = [3, 4, 5, 6, 7, 8, 9, 10];

fn gaussian_points(count: u64, width: u64, context: &Context) -> Result<Features> {
    Ok(Features::new(gaussian_rows((count as usize, width as usize), &mut context.random()))?)
}

/// The most of the first points that are shattered.
fn most_shattered(class: &Halfspace, points: &Features) -> Result<f64> {
    let shattered = each(1..=points.n_rows(), |count| {
        Ok(class.shatters(&points.select(&Vec::from_iter(0..count))?)?)
    })?;
    Ok(shattered.into_iter().take_while(|&is_shattered| is_shattered).count() as f64)
}

fn dimension_check(
    id: &str,
    class: &Halfspace,
    dimension: fn(u64) -> bounds::Result<u64>,
    run: &Run,
) -> Result<Check> {
    let cases = each(1..=4, |d| {
        let points = gaussian_points(d + 3, d, &run.context.child(d as usize))?;
        Ok((most_shattered(class, &points)?, dimension(d)? as f64))
    })?;
    let one_more = Vec::from_iter(cases.iter().map(|&(most, stated)| (most, stated + 1.0)));
    let collinear = Features::new(array![[1.0, 1.0], [2.0, 2.0], [3.0, 3.0]])?;
    let in_line = (most_shattered(class, &collinear)?, dimension(2)? as f64);
    Ok(Check::new(id, "Exactly that many points are shattered", judge::equal(&cases))
        .control("One more point", judge::equal(&one_more))
        .control("Collinear points in the plane", judge::equal(&[in_line])))
}

fn interval_labellings(count: u64) -> Result<f64> {
    let points = on_a_line((0..count).map(|place| place as f64))?;
    let fits = each(0..1_usize << count, |bits| {
        let sample = two_classes(&points, (0..count).map(|place| bits >> place & 1).collect())?;
        Ok(f64::from(Intervals::new().fit(&sample)?.predict(&points)? == sample.targets()))
    })?;
    Ok(fits.into_iter().sum())
}

fn measure(run: &Run) -> Result<Findings> {
    let intervals = each(SIZES, interval_labellings)?;
    let planar = each(SIZES, |m| {
        Ok(Halfspace::new().labellings(&gaussian_points(m, 2, &run.context)?)? as f64)
    })?;
    let limits = |bound: fn(u64, u64) -> bounds::Result<f64>, d| each(SIZES, |m| Ok(bound(m, d)?));
    let test = |bound, less: u64| -> Result<Comparison> {
        let of_intervals = intervals.iter().copied().zip(limits(bound, 2 - less)?);
        let of_halfspaces = planar.iter().copied().zip(limits(bound, 3 - less)?);
        Ok(judge::at_most(&Vec::from_iter(of_intervals.chain(of_halfspaces))))
    };
    let attained = Vec::from_iter(intervals.iter().copied().zip(limits(bounds::sauer_growth, 2)?));
    let plot = Plot::new("Halfspaces in the plane, d = 3", "points", "labellings")
        .log_y()
        .line("counted", SIZES, &planar)
        .dashed("sauer-growth", SIZES, limits(bounds::sauer_growth, 3)?)
        .dashed("sauer-relaxed", SIZES, limits(bounds::sauer_relaxed, 3)?);

    let (affine, homogeneous) = (Halfspace::new(), Halfspace::new().fit_intercept(false));
    let id = "vc-halfspace-homogeneous";
    Ok(Findings::new()
        .check(dimension_check(id, &homogeneous, bounds::vc_halfspace_homogeneous, run)?)
        .check(dimension_check("vc-halfspace", &affine, bounds::vc_halfspace, run)?)
        .check(
            Check::new(
                "sauer-growth",
                "Labellings ≤ C(m,0) + … + C(m,d), which intervals attain",
                test(bounds::sauer_growth, 0)?.and(judge::equal(&attained)),
            )
            .control("d − 1", test(bounds::sauer_growth, 1)?),
        )
        .check(
            Check::new("sauer-relaxed", "Labellings ≤ (em/d)^d", test(bounds::sauer_relaxed, 0)?)
                .control("d − 1", test(bounds::sauer_relaxed, 1)?),
        )
        .plot(plot))
}
