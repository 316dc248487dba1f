use learnable_core::ndarray::Axis;
use learnable_kernel::{Kernel, Machine, Svm};

use crate::fixtures::geometry::{self, gaussian_vector, least, norm};
use crate::fixtures::population::Population;
use crate::fixtures::sign;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "gaussian-posterior",
    title: "A Gaussian posterior round an SVM",
    source: "Langford 2005; Ambroladze, Parrado-Hernández and Shawe-Taylor 2006",
    summary: "A separator drawn from a Gaussian centred on an SVM's direction has a training error \
        in closed form, and PAC-Bayes bounds its true error. The SVM itself errs at most twice as \
        often. A prior learned on other rows lowers the price.",
    protocol: "The population is the 1,797 small digits, 0 to 4 against 5 to 9, drawn with \
        replacement so that true errors are exact. An RBF SVM without a bias (γ = 0.25, C = 10) is \
        fitted on 400 rows; the split prior sees the first half. μ and η are whichever of a grid \
        give the least bound. The closed form is held against 4,000 sampled linear separators.",
    checks: &["gaussian-gibbs-loss", "pac-bayes-margin", "pac-bayes-split-prior"],
    measure,
};

const ROWS: usize = 400;
const MUS: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 10.0, 14.0, 20.0, 30.0];
const ETAS: [f64; 4] = [2.0, 5.0, 10.0, 20.0];

/// An RBF SVM, by ⟨w,φ(x)⟩/‖w‖ on every row of the population; ‖φ(x)‖ is 1.
struct Direction {
    machine: Machine,
    cosines: Vec<f64>,
}

impl Direction {
    fn fit(population: &Population, rows: &[usize], gamma: f64, context: &Context) -> Result<Self> {
        let svm = Svm::new().kernel(Kernel::rbf(gamma)).c(10.0).fit_intercept(false);
        let model = svm.fit_with(&population.0.select(rows)?, context)?;
        let machine = model.machines()[0].clone();
        let values = model.decision_values(population.0.features())? * machine.margin();
        Ok(Self { machine, cosines: values.into_iter().collect() })
    }

    fn margins(&self, population: &Population, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        rows.map(|row| sign(population.0.targets()[row]) * self.cosines[row]).collect()
    }

    /// The cosine with `other`, given the `rows` that this one was fitted on.
    fn cosine(&self, rows: &[usize], other: &Self) -> f64 {
        let terms = self.machine.support().iter().zip(self.machine.dual_coefficients());
        let product: f64 = terms.map(|(&row, beta)| beta * other.cosines[rows[row]]).sum();
        (product * self.machine.margin()).clamp(-1.0, 1.0)
    }
}

/// One bound, against the posterior's true error, and doubled against the SVM's.
#[derive(Clone, Copy)]
struct Certified {
    gibbs: Case,
    svm: Case,
}

/// Takes the μ whose `bound` is least, given it and the Gibbs loss on the `scored` margins.
fn certify(
    (scored, all): (&[f64], &[f64]),
    mus: &[f64],
    bound: impl Fn(f64, f64) -> Result<f64>,
) -> Result<Certified> {
    let limits = each(mus, |&mu| Ok((bound(bounds::gaussian_gibbs_loss(mu, scored)?, mu)?, mu)))?;
    let (limit, mu) = limits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let error = all.iter().filter(|&&margin| margin <= 0.0).count() as f64 / all.len() as f64;
    Ok(Certified {
        gibbs: (bounds::gaussian_gibbs_loss(mu, all)?, limit),
        svm: (error, 2.0 * limit),
    })
}

/// The bounds with the prior at the origin, and with the prior learned on half of the rows.
fn draw(digits: &Population, count: usize, context: &Context) -> Result<[Certified; 2]> {
    let rows = digits.draw(count, &context.child(0));
    let w = Direction::fit(digits, &rows, 0.25, context)?;
    let v = Direction::fit(digits, &rows[..count / 2], 0.25, context)?;
    let all = w.margins(digits, 0..digits.0.n_rows());
    let scored = w.margins(digits, rows.iter().copied());
    let (rest, cos, presets) = (&scored[count / 2..], w.cosine(&rows, &v), ETAS.len() as u64);

    let centred = |q, mu| Ok(bounds::pac_bayes_margin(q, mu, count as u64, DELTA)?);
    let split = |q, mu| {
        let n = rest.len() as u64;
        let at = |eta| Ok(bounds::pac_bayes_split_prior(q, mu, eta, cos, presets, n, DELTA)?);
        Ok(least(each(ETAS, at)?))
    };
    Ok([certify((&scored, &all), &MUS, centred)?, certify((rest, &all), &MUS, split)?])
}

/// The same with KL = 0, for a narrow kernel that memorises coin labels.
fn unpriced_draw(coins: &Population, context: &Context) -> Result<[Certified; 2]> {
    let rows = coins.draw(ROWS, &context.child(0));
    let w = Direction::fit(coins, &rows, 10.0, context)?;
    let all = w.margins(coins, 0..coins.0.n_rows());
    let (scored, n) = (w.margins(coins, rows.into_iter()), ROWS as u64);
    let centred = |q, _| Ok(bounds::pac_bayes_margin(q, 0.0, n, DELTA)?);
    let split = |q, mu| Ok(bounds::pac_bayes_split_prior(q, mu, mu, 1.0, 1, n / 2, DELTA)?);
    Ok([
        certify((&scored, &all), &[100.0], centred)?,
        certify((&scored[ROWS / 2..], &all), &[100.0], split)?,
    ])
}

fn test(draws: &[[Certified; 2]], prior: usize) -> Comparison {
    let (gibbs, svm): (Vec<_>, Vec<_>) =
        draws.iter().map(|draw| (draw[prior].gibbs, draw[prior].svm)).unzip();
    judge::rate(&gibbs, DELTA).and(judge::rate(&svm, DELTA))
}

fn measure(run: &Run) -> Result<Findings> {
    let digits = Population::digits()?;
    let coins = digits.with_coin_labels(&run.context.named_child("coins"))?;
    let priced = run.draws("digits", run.rate_draws(), |context| draw(&digits, ROWS, context))?;
    let unpriced = run.draws("coin labels", run.rate_draws(), |c| unpriced_draw(&coins, c))?;
    let check = |id, prior, place| {
        let statement =
            format!("With {prior}, L ≤ the bound for the posterior, and twice it for w");
        Check::new(id, statement, test(&priced, place)).control(
            "KL = 0 and μ = 100, for a narrow kernel on coin labels",
            test(&unpriced, place),
        )
    };

    let sizes = [100, 200, ROWS, 1000, 3000];
    let sweep = each(sizes, |rows| run.draws("sweep", 4, |context| draw(&digits, rows, context)))?;
    let curve = |value: fn(&[Certified; 2]) -> f64| -> Vec<f64> {
        sweep.iter().map(|draws| judge::mean(&Vec::from_iter(draws.iter().map(value)))).collect()
    };
    let plot = growth_plot("Digits, mean of 4 draws", "error")
        .line("posterior", sizes, curve(|draw| draw[0].gibbs.0))
        .line("SVM", sizes, curve(|draw| draw[0].svm.0))
        .dashed("pac-bayes-margin", sizes, curve(|draw| draw[0].gibbs.1))
        .dashed("pac-bayes-split-prior", sizes, curve(|draw| draw[1].gibbs.1));
    Ok(Findings::new()
        .check(gibbs_loss(run)?)
        .check(check("pac-bayes-margin", "the prior at 0", 0))
        .check(check("pac-bayes-split-prior", "a learned prior", 1))
        .plot(plot))
}

fn gibbs_loss(run: &Run) -> Result<Check> {
    let (mu, sample) = (2.0, geometry::overlapping(100, &run.context)?);
    let w = geometry::svm_weights(&geometry::unbiased_svm().fit(&sample)?, sample.n_features())?;
    let (rows, unit) = (geometry::signed_rows(&sample)?, &w / norm(w.view()));
    let errors = run.draws("separators", 4000, |context| {
        let drawn = mu * &unit + gaussian_vector(w.len(), &mut context.random());
        Ok(judge::mean(&rows.dot(&drawn).mapv(|margin| f64::from(margin <= 0.0)).to_vec()))
    })?;
    let test = |margins: Array1<f64>| -> Result<Comparison> {
        Ok(judge::mean_equals(&errors, bounds::gaussian_gibbs_loss(mu, &margins.to_vec())?))
    };
    let statement = "A sampled separator's mean training error is the mean of Φ(−μγ)";
    let cosines = rows.dot(&unit) / rows.map_axis(Axis(1), norm);
    Ok(Check::new("gaussian-gibbs-loss", statement, test(cosines)?)
        .control("γ without its norms, cut to ±1", test(rows.dot(&w).clamp(-1.0, 1.0))?))
}
