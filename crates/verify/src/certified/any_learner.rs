use learnable_certify::{HoldOut, PickToLearn, Transfer};
use learnable_core::Split;
use learnable_kernel::{Kernel, Svm};
use learnable_selection::{Search, loss};

use super::trials::{Trials, case};
use super::voiding::{shifted, target_encoded, tripled};
use crate::fixtures::population::Population;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "any-learner",
    title: "Certificates for any learner",
    source: "Langford 2005; Paccagnan, Campi and Garatti 2023",
    summary: "Each method is given a file and a learner, and returns a model with a bound that may \
        be false in a share δ of files. The controls are the mistakes that silently void one.",
    protocol: "The population is the 1,797 small digits, 0 to 4 against 5 to 9, drawn with \
        replacement so that true errors are exact. A file has 200 rows, as drawn or sorted by \
        class, and the learner is an RBF SVM (γ = 0.25, C = 10). Tuning chooses among 64 rules that \
        each read one pixel, on labels tossed by a coin.",
    checks: &[
        "certify-hold-out",
        "certify-groups",
        "certify-tuned",
        "certify-grid-union",
        "certify-transfer",
        "certify-pick-to-learn",
    ],
    measure,
};

const ROWS: usize = 200;

fn svm() -> Svm {
    Svm::new().kernel(Kernel::rbf(0.25)).c(10.0)
}

/// Says class 1 where one pixel is dark. It learns nothing.
#[derive(Clone)]
pub(super) struct Pixel(pub(super) usize);

impl Learner<usize> for Pixel {
    type Model = Self;

    fn fit_with(&self, _: &Sample<usize>, _: &Context) -> learnable_core::Result<Self> {
        Ok(self.clone())
    }
}

impl Classifier for Pixel {
    fn n_classes(&self) -> usize {
        2
    }

    fn predict(&self, features: &Features) -> learnable_core::Result<Vec<usize>> {
        Ok(features.rows()?.iter().map(|row| usize::from(row.get(self.0) > 0.5)).collect())
    }
}

fn measure(run: &Run) -> Result<Findings> {
    let digits = Population::digits()?;
    let coins = digits.with_coin_labels(&run.context.named_child("coins"))?;
    let trials = Trials { run, population: &digits.0, rows: ROWS };
    let [tuned, union] = tuning(Trials { population: &coins.0, ..trials })?;
    let checks =
        [hold_out(trials)?, groups(trials)?, tuned, union, transfer(trials)?, picking(trials)?];
    Ok(checks.into_iter().fold(Findings::new(), Findings::check).plot(growth(trials)?))
}

fn hold_out(trials: Trials<'_, usize>) -> Result<Check> {
    let (all, method) = (trials.population, HoldOut::new());
    let certify =
        |file: &_, truth: &_, context: &_| case(method.certify_with(&svm(), file, context)?, truth);
    let leaked = trials.rate(|file, context| {
        let [file, truth] = target_encoded(file, all)?;
        case(method.certify_with(&svm(), &file, context)?, &truth)
    })?;
    let refitted = trials.rate(|file, context| {
        let (_, held_out) = file.split(&method.split(file, context)?)?;
        case(method.certify_model(svm().fit(file)?, &held_out)?, all)
    })?;
    let unshuffled = trials.sorted_rate(|file, _| {
        let is_late: Vec<_> = (0..ROWS).map(|row| row >= 7 * ROWS / 10).collect();
        let (train, last) = file.split(&Split::from_mask(&is_late)?)?;
        // Weights that favour the scored class show what a split in file order hides.
        let lopsided =
            svm().c(0.1).class_weight(learnable_core::ClassWeight::PerClass(vec![1.0, 10.0]));
        case(method.certify_model(lopsided.fit(&train)?, &last)?, all)
    })?;
    let moved = shifted(all)?;
    let valid = trials.in_both_orders(|file, context| certify(file, all, context))?;
    Ok(Check::new("certify-hold-out", "The hold-out model has L ≤ its bound", valid)
        .control("An encoding that was fitted on all rows", leaked)
        .control("Scoring the model that was refitted on all rows", refitted)
        .control("Scoring the end of a sorted file", unshuffled)
        .control(
            "New rows that are shifted by a pixel",
            trials.rate(|file, context| certify(file, &moved, context))?,
        ))
}

fn groups(trials: Trials<'_, usize>) -> Result<Check> {
    let (all, method) = (trials.population, HoldOut::new());
    let marked = trials.in_both_orders(|file, context| {
        let [_, grouped] = tripled(file)?;
        case(method.certify_with(&svm(), &grouped, context)?, all)
    })?;
    let by_hand = trials.rate(|file, context| {
        let [copies, _] = tripled(file)?;
        let (train, held_out) = copies.split(&method.split(&copies, context)?)?;
        case(method.certify_model(svm().fit(&train)?, &held_out)?, all)
    })?;
    let statement = "With each row tripled and marked as a group, L ≤ the bound";
    Ok(Check::new("certify-groups", statement, marked)
        .control("The copies are split by hand, and the scored ones called unseen", by_hand))
}

fn tuning(trials: Trials<'_, usize>) -> Result<[Check; 2]> {
    let (all, method) = (trials.population, HoldOut::new());
    let search = Search::new((0..64).map(Pixel).collect(), loss::error_rate);
    let searched = trials
        .in_both_orders(|file, context| case(method.certify_with(&search, file, context)?, all))?;
    let validated = trials.rate(|file, context| {
        let tuned = search.fit_with(file, context)?;
        let mistakes = (tuned.losses()[tuned.best_index()].mean() * ROWS as f64).round() as u64;
        Ok((loss::error_rate(&tuned, all)?, bounds::binomial_upper(mistakes, ROWS as u64, DELTA)?))
    })?;
    let best = |method: HoldOut| {
        let candidates = search.candidates();
        move |file: &Sample<usize>, context: &Context| {
            case(method.certify_best(candidates, file, context)?, all)
        }
    };
    let unpaid = trials.rate(|file, context| {
        let certified = method.certify_best(search.candidates(), file, context)?;
        let evidence = certified.certificate().evidence();
        let (k, n) = (evidence.mistakes.unwrap_or(0) as u64, evidence.scored_rows as u64);
        Ok((case(certified, all)?.0, bounds::binomial_upper(k, n, DELTA)?))
    })?;
    let union = trials.in_both_orders(best(method.clone()))?;
    Ok([
        Check::new("certify-tuned", "A search's winner has L ≤ its hold-out bound", searched)
            .control("The winner's cross-validated mistakes, taken as binomial", validated),
        Check::new("certify-grid-union", "The best of 64 has L ≤ its bound", union)
            .control("The winner gets all of δ", unpaid),
    ])
}

fn transfer(trials: Trials<'_, usize>) -> Result<Check> {
    let all = trials.population;
    let valid = trials.in_both_orders(|file, context| {
        let fresh = Trials { rows: 500, ..trials }.file(false, &context.child(0))?;
        case(Transfer::new().certify_with(&svm(), file, fresh.features(), context)?, all)
    })?;
    let reused = trials.rate(|file, context| {
        let [copies, _] = tripled(file)?;
        case(Transfer::new().certify_with(&svm(), &copies, copies.features(), context)?, all)
    })?;
    Ok(Check::new("certify-transfer", "The model of all rows has L ≤ its bound", valid)
        .control("Tripled rows, which also stand in for the unlabelled ones", reused))
}

fn picking(trials: Trials<'_, usize>) -> Result<Check> {
    let certify =
        |file: &_, context: &_| PickToLearn::new().certify_worst_first(&svm(), file, context);
    let valid =
        trials.in_both_orders(|file, context| case(certify(file, context)?, trials.population))?;
    let unpaid = trials.rate(|file, context| {
        let certified = certify(file, context)?;
        let evidence = certified.certificate().evidence();
        let rest = (evidence.scored_rows - evidence.chosen_rows.unwrap_or(0)) as u64;
        Ok((case(certified, trials.population)?.0, bounds::binomial_upper(0, rest, DELTA)?))
    })?;
    Ok(Check::new("certify-pick-to-learn", "The last model has L ≤ its bound", valid)
        .control("The rows that were not picked, taken as unseen", unpaid))
}

fn growth(trials: Trials<'_, usize>) -> Result<Plot> {
    let sizes = [100, ROWS, 400, 800];
    let means = each(sizes, |rows| {
        let cases = trials.run.draws("growth", 10, |context| {
            let file = Trials { rows, ..trials }.file(false, context)?;
            case(HoldOut::new().certify_with(&svm(), &file, context)?, trials.population)
        })?;
        let (errors, limits): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        Ok((judge::mean(&errors), judge::mean(&limits)))
    })?;
    let (errors, limits): (Vec<_>, Vec<_>) = means.into_iter().unzip();
    Ok(growth_plot("Hold-out, mean of 10 draws", "error")
        .line("true", sizes, errors)
        .dashed("bound", sizes, limits))
}
