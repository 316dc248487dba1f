use learnable_core::ndarray::{ArrayView1, Axis, concatenate};
use learnable_selection::Rademacher;

use crate::fixtures::geometry::{gaussian_rows, gaussian_vector, largest, norm, radius};
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "rademacher-calculus",
    title: "The complexity of sets and balls",
    source: "Shalev-Shwartz and Ben-David, 26.6 to 26.11",
    summary: "A set's complexity is how well its best member matches random signs. Shifts and \
        convex combinations leave it alone, Lipschitz maps scale it, and a finite set or a ball of \
        linear functions has a bound in closed form.",
    protocol: "Every complexity is exact, over all 256 sign vectors of length 8. The sets are 20 \
        random ones of 5 vectors, and those that make each bound tight or nearly so: all sign \
        vectors, a plain scaling, and orthonormal rows.",
    checks: &[
        "rademacher-exact",
        "rademacher-affine",
        "rademacher-hull",
        "massart",
        "contraction",
        "rademacher-l2",
        "rademacher-l1",
    ],
    measure,
};

const M: usize = 8;

/// A vector in each row.
type Set = Array2<f64>;

fn complexity(set: &Set) -> Result<f64> {
    Ok(Rademacher::exact().of_vectors(&Features::new(set)?, &Context::new())?.value)
}

/// The other definition in use, which takes the largest |⟨σ,a⟩|.
fn absolute_complexity(set: &Set) -> Result<f64> {
    complexity(&concatenate![Axis(0), *set, -set])
}

fn listed(set: &Set) -> Vec<Vec<f64>> {
    set.outer_iter().map(|vector| vector.to_vec()).collect()
}

fn all_signs() -> Set {
    Array2::from_shape_fn((1 << M, M), |(bits, place)| crate::fixtures::sign(bits >> place & 1))
}

fn measure(run: &Run) -> Result<Findings> {
    let sets = run.draws("sets", 20, |context| Ok(gaussian_rows((5, M), &mut context.random())))?;
    let findings = identities(&sets, run)?.into_iter().fold(Findings::new(), Findings::check);

    let massart = each(sets.iter().chain([&all_signs()]), |set| {
        Ok((complexity(set)?, bounds::massart(&listed(set))?))
    })?;
    let maps: [fn(f64) -> f64; 3] = [|a| 3.0 * a, |a| 3.0 * a.abs(), |a| (3.0 * a).tanh()];
    let contracted = each(sets.iter().flat_map(|set| maps.map(|map| (set, map))), |(set, map)| {
        Ok((complexity(&set.mapv(map))?, bounds::contraction(complexity(set)?, 3.0)?))
    })?;
    let [l2, l1] = balls(&sets)?;
    Ok(findings
        .check(
            Check::new("massart", "Rad ≤ max‖a − ā‖·√(2·ln N)/m", judge::at_most(&massart))
                .control("Without the 2", judge::at_most(&judge::scaled(&massart, 0.5_f64.sqrt()))),
        )
        .check(
            Check::new(
                "contraction",
                "A ρ-Lipschitz map leaves ≤ ρ·Rad",
                judge::at_most(&contracted),
            )
            .control("ρ/2", judge::at_most(&judge::scaled(&contracted, 0.5))),
        )
        .check(l2)
        .check(l1)
        .plot(growth(run)?))
}

fn identities(sets: &[Set], run: &Run) -> Result<[Check; 3]> {
    let mut random = run.context.random();
    let (t, shift) = (-2.5, gaussian_vector(M, &mut random));
    let weights = gaussian_rows((30, 5), &mut random).abs();
    let mixtures = &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1));

    let check =
        |id, statement, image: &dyn Fn(&Set) -> Set, stated: &dyn Fn(&Set) -> Result<f64>| {
            let test = |of: fn(&Set) -> Result<f64>| {
                anyhow::Ok(judge::equal(&each(sets, |set| Ok((of(&image(set))?, stated(set)?)))?))
            };
            let check = Check::new(id, statement, test(complexity)?);
            anyhow::Ok(check.control("|⟨σ,a⟩| for ⟨σ,a⟩", test(absolute_complexity)?))
        };
    Ok([
        check(
            "rademacher-exact",
            "Rad(A) is the mean of the largest ⟨σ,a⟩/m",
            &Set::clone,
            &|set| Ok(bounds::rademacher_exact(&listed(set))?),
        )?,
        check(
            "rademacher-affine",
            "Rad(tA + a₀) = |t|·Rad(A)",
            &|set| t * set + &shift,
            &|set| Ok(bounds::rademacher_affine(complexity(set)?, t)?),
        )?,
        check(
            "rademacher-hull",
            "Adding convex combinations changes nothing",
            &|set| concatenate![Axis(0), *set, mixtures.dot(set)],
            &complexity,
        )?,
    ])
}

/// The complexity of a ball of linear functions on `rows`: the mean `dual` norm of Σσx, over m.
fn of_ball(
    method: Rademacher,
    rows: &Array2<f64>,
    dual: fn(ArrayView1<'_, f64>) -> f64,
    context: &Context,
) -> Result<f64> {
    let supremum = |signs: &[f64], _: &Context| Ok(dual(ArrayView1::from(signs).dot(rows).view()));
    Ok(method.of_supremum(rows.nrows(), context, supremum)?.value)
}

fn l2_case(method: Rademacher, rows: &Array2<f64>, context: &Context) -> Result<Case> {
    let limit = bounds::rademacher_l2(radius(&Features::new(rows)?)?, rows.nrows() as u64)?;
    Ok((of_ball(method, rows, norm, context)?, limit))
}

fn l1_case(method: Rademacher, rows: &Array2<f64>, context: &Context) -> Result<Case> {
    let limit =
        bounds::rademacher_l1(largest(rows.abs()), rows.ncols() as u64, rows.nrows() as u64)?;
    Ok((of_ball(method, rows, |sum| largest(sum.abs()), context)?, limit))
}

fn balls(sets: &[Set]) -> Result<[Check; 2]> {
    let (exact, context) = (Rademacher::exact(), Context::new());
    let with = |extreme: Set| sets.iter().cloned().chain([extreme]).map(Set::reversed_axes);
    let l2 = each(with(Array2::eye(M)), |rows| l2_case(exact, &rows, &context))?;
    let l1 = each(with(all_signs()), |rows| l1_case(exact, &rows, &context))?;
    let on_signs = l1_case(exact, &all_signs().reversed_axes(), &context)?.0;
    Ok([
        Check::new("rademacher-l2", "The unit ℓ2 ball has Rad ≤ R/√m", judge::at_most(&l2))
            .control("0.9 times that", judge::at_most(&judge::scaled(&l2, 0.9))),
        Check::new(
            "rademacher-l1",
            "The unit ℓ1 ball has Rad ≤ R√(2·ln(2d)/m)",
            judge::at_most(&l1),
        )
        .control("No logarithm", judge::at_most(&[(on_signs, (2.0 / M as f64).sqrt())])),
    ])
}

fn growth(run: &Run) -> Result<Plot> {
    let (sizes, method) = ([10, 30, 100, 300, 1000], Rademacher::monte_carlo(200));
    let rows = sizes.map(|m| gaussian_rows((m, 20), &mut run.context.child(m).random()));
    let curves =
        |case: fn(Rademacher, &Set, &Context) -> Result<Case>| -> Result<(Vec<_>, Vec<_>)> {
            Ok(each(&rows, |rows| case(method, rows, &run.context))?.into_iter().unzip())
        };
    let (l2, l1) = (curves(l2_case)?, curves(l1_case)?);
    Ok(growth_plot("Gaussian rows of 20 features, 200 sign vectors", "complexity")
        .line("ℓ2 ball", sizes, l2.0)
        .dashed("rademacher-l2", sizes, l2.1)
        .line("ℓ1 ball", sizes, l1.0)
        .dashed("rademacher-l1", sizes, l1.1))
}
