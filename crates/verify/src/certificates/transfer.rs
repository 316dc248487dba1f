use learnable_linear::Lda;

use crate::fixtures::population::Population;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "refit",
    title: "Passing a certificate to a refitted model",
    source: "The triangle inequality",
    summary: "A model refitted on all rows has no rows left to be scored on. It errs no more than \
        the held-out model does, plus how often the two differ, which unlabelled rows can measure.",
    protocol: "The population is the 1,797 small digits, 0 to 4 against 5 to 9, drawn with \
        replacement so that true errors are exact. Linear discriminant analysis is fitted on half \
        of 600 rows and then on all, and the two fits are compared on 1,000 fresh rows.",
    checks: &["disagreement-transfer"],
    measure,
};

const ROWS: usize = 600;
const FRESH: usize = 1000;

/// The refitted model against its bound, and a model of coin labels against the bound for j = 0.
fn draw(digits: &Population, rows: usize, context: &Context) -> Result<(Case, Case)> {
    let drawn = digits.draw(rows + FRESH, &context.child(0));
    let (labelled, fresh) = drawn.split_at(rows);
    let (train, held_out) = labelled.split_at(rows / 2);
    let answers = |population: &Population, rows: &[usize]| {
        Lda::new().fit_with(&population.0.select(rows)?, context)?.predict(digits.0.features())
    };
    let (first, refitted) = (answers(digits, train)?, answers(digits, labelled)?);
    let unrelated = answers(&digits.with_coin_labels(&context.child(1))?, train)?;

    let differences = |rows: &[usize], other: &[usize]| {
        rows.iter().filter(|&&row| first[row] != other[row]).count() as u64
    };
    let (k, n) = (differences(held_out, digits.0.targets()), held_out.len() as u64);
    let bound = |j| bounds::disagreement_transfer(k, n, j, FRESH as u64, DELTA);
    Ok((
        (digits.error(&refitted)?, bound(differences(fresh, &refitted))?),
        (digits.error(&unrelated)?, bound(0)?),
    ))
}

fn measure(run: &Run) -> Result<Findings> {
    let digits = Population::digits()?;
    let draws = |rows, count| run.draws(&format!("{rows} rows"), count, |c| draw(&digits, rows, c));
    let (refitted, unrelated): (Vec<_>, Vec<_>) =
        draws(ROWS, run.rate_draws())?.into_iter().unzip();

    let sizes = [200, ROWS, 2000, 6000];
    let curves = each(sizes, |rows| {
        let (errors, limits): (Vec<_>, Vec<_>) = draws(rows, 10)?.iter().map(|draw| draw.0).unzip();
        Ok((judge::mean(&errors), judge::mean(&limits)))
    })?;
    let (errors, limits): (Vec<_>, Vec<_>) = curves.into_iter().unzip();
    let plot = growth_plot("The refitted model, mean of 10 draws", "error")
        .line("true", sizes, errors)
        .dashed("disagreement-transfer", sizes, limits);
    let statement = "The refitted model has L ≤ U(k,n,δ/2) + U(j,u,δ/2)";
    Ok(Findings::new()
        .check(
            Check::new("disagreement-transfer", statement, judge::rate(&refitted, DELTA))
                .control("j = 0, for an unrelated model", judge::rate(&unrelated, DELTA)),
        )
        .plot(plot))
}
