//! Prints how tight each certificate is, as the Markdown tables of `docs/tightness.md`.
//!
//! `cargo run --release -p learnable-model --example tightness [SEED] [WORD]`, with the data in
//! `LEARNABLE_DATA`. With a word, only the methods whose names contain it are run. The second
//! table is named `suited`.
#![expect(clippy::print_stdout, reason = "a program for the terminal")]

mod suited;

use learnable_certify::{Compression, HoldOut, Margin, PickToLearn, Transfer, Voting};
use learnable_core::prelude::*;
use learnable_core::{Splitter, ndarray};
use learnable_data::{DataFolder, TrainTest, bundled};
use learnable_ensemble::Forest;
use learnable_kernel::{Kernel, Svm};
use learnable_model::{AnyLearner, AnyStep, Certifier, Chain, Inputs, Plan, Recipe};
use learnable_selection::{CrossValidation, StandardScaler, loss};

const C_FACTORS: [f64; 3] = [1.0, 0.1, 10.0];

struct Task {
    name: String,
    /// Rows to train on, and rows to test on.
    splits: Vec<(Sample<usize>, Sample<usize>)>,
    steps: Vec<AnyStep>,
    gamma: f64,
    c: f64,
}

impl Task {
    fn svm(&self, c_factor: f64) -> Recipe {
        let svm = Svm::new().kernel(Kernel::rbf(self.gamma)).c(c_factor * self.c).cache_mb(2000.0);
        Recipe::new(Chain::new(self.steps.clone()), AnyLearner::from(svm))
    }

    fn certified(&self, certifier: Certifier) -> Option<Plan> {
        Some(Plan::new(self.svm(1.0)).certifier(certifier))
    }

    fn is_binary(&self) -> bool {
        self.splits[0].0.n_classes() == 2
    }

    /// The mean test error and the mean bound of a method, if it applies.
    fn measure(&self, method: Method, context: &Context) -> Result<Option<[f64; 2]>> {
        let mut means = [0.0; 2];
        for (number, (train, test)) in self.splits.iter().enumerate() {
            let Some(plan) = method(self, test.features()) else { return Ok(None) };
            let names = Vec::from_iter((0..train.n_classes()).map(|class| class.to_string()));
            let (inputs, context) = (Inputs::array(train.n_features()), context.child(number));
            let model = plan.classify(inputs, Classes::new(&names), train, &context)?.model;
            let (classifier, _) = model.as_classifier().expect("the plan classifies");
            means[0] += loss::error_rate(classifier, test)?;
            means[1] += model.certificate().map_or(1.0, |certificate| certificate.bound());
        }
        Ok(Some(means.map(|sum| 100.0 * sum / self.splits.len() as f64)))
    }
}

fn forest(max_samples: f64) -> Plan {
    Plan::new(Recipe::new(Chain::new([]), Forest::new().max_samples(max_samples).into()))
}

fn voted(method: Voting) -> Option<Plan> {
    Some(forest(0.5).certifier(Certifier::Voting(method)))
}

/// The features are those of the test rows, which `transfer` takes as its unlabelled ones.
type Method = fn(&Task, &Features) -> Option<Plan>;

/// A learner on all rows, and its certified forms.
type Family = (&'static str, Method, &'static [(&'static str, Method)]);

const FAMILIES: &[Family] = &[
    (
        "SVM on all rows",
        |task, _| Some(Plan::new(task.svm(1.0))),
        &[
            ("hold-out", |task, _| task.certified(Certifier::HoldOut(HoldOut::new()))),
            ("grid-union", |task, _| {
                let grid = C_FACTORS.iter().map(|&factor| task.svm(factor)).collect();
                let plan = Plan::search(grid, CrossValidation::new());
                Some(plan.certifier(Certifier::GridUnion(HoldOut::new())))
            }),
            ("pick-to-learn", |task, _| task.certified(Certifier::PickToLearn(PickToLearn::new()))),
            ("transfer", |task, rows| {
                task.certified(Certifier::Transfer(Transfer::new(), rows.clone()))
            }),
            ("compression", |task, _| task.certified(Certifier::Compression(Compression::new()))),
            ("margin", |task, _| {
                task.certified(Certifier::Margin(Margin::new())).filter(|_| task.is_binary())
            }),
        ],
    ),
    (
        "Forest on all rows",
        |_, _| Some(forest(1.0)),
        &[
            ("forest, held out", |_, _| {
                Some(forest(1.0).certifier(Certifier::HoldOut(HoldOut::new())))
            }),
            ("forest, first-order", |_, _| voted(Voting::first_order())),
            ("forest, tandem", |_, _| voted(Voting::tandem())),
            ("forest, cantelli", |_, _| voted(Voting::cantelli())),
        ],
    ),
];

fn tasks(context: &Context) -> Result<Vec<Task>> {
    let task = |name: &str, all: &Sample<usize>, (rows, count): (usize, usize), gamma, c| {
        let (share, context) =
            (1.0 - rows as f64 / all.n_rows() as f64, context.named_child("splits"));
        let split =
            |number| all.split(&Splitter::new(all).hold_out(share, &context.child(number))?);
        let splits = (0..count).map(split).collect::<Result<_>>()?;
        Ok::<_, Error>(Task { name: name.into(), splits, steps: Vec::new(), gamma, c })
    };
    let halves = |all: &Sample<usize>| {
        all.with_targets(all.targets().iter().map(|digit| digit / 5).collect())
    };

    let wdbc = task("wdbc", &bundled::wdbc().sample(), (398, 20), 1.0 / 60.0, 3.0)?;
    let digits = bundled::digits().sample();
    let digits = digits.with_features(digits.features().to_dense()? / 16.0)?;
    let usps = pooled(&DataFolder::from_env().usps()?)?;
    let mnist = DataFolder::from_env().mnist()?;
    let splits = vec![(mnist.train, mnist.test)];
    Ok(vec![
        Task { steps: vec![StandardScaler::new().into()], ..wdbc },
        task("Digits, 2", &halves(&digits)?, (1257, 10), 0.25, 10.0)?,
        task("Digits, 10", &digits, (1257, 10), 0.25, 10.0)?,
        task("USPS, 2", &halves(&usps)?, (7291, 8), 1.0 / 128.0, 10.0)?,
        task("USPS, 10", &usps, (7291, 8), 1.0 / 128.0, 10.0)?,
        Task { name: "MNIST".into(), splits, steps: Vec::new(), gamma: 0.03, c: 10.0 },
    ])
}

/// The test file of USPS is not drawn like its training file, so the two are mixed.
fn pooled(TrainTest { train, test, .. }: &TrainTest) -> Result<Sample<usize>> {
    let [first, second] = [train.features().to_dense()?, test.features().to_dense()?];
    let features = ndarray::concatenate![ndarray::Axis(0), first, second];
    Sample::new(features, [train.targets(), test.targets()].concat())
}

fn print_methods(tasks: &[Task], word: &str, context: &Context) -> Result<()> {
    let row =
        |method| tasks.iter().map(|task| task.measure(method, context)).collect::<Result<Vec<_>>>();
    let print = |name: &str, cells: Vec<String>| println!("| {name} | {} |", cells.join(" | "));

    print("Method", tasks.iter().map(|task| task.name.clone()).collect());
    println!("|---{}|", "|---".repeat(tasks.len()));
    for &(name, plain, methods) in FAMILIES {
        let methods: Vec<_> = methods.iter().filter(|(name, _)| name.contains(word)).collect();
        if methods.is_empty() {
            continue;
        }
        let errors: Vec<_> = row(plain)?.into_iter().flatten().map(|[error, _]| error).collect();
        print(name, errors.iter().map(|error| format!("{error:.2}")).collect());
        for &(name, method) in methods {
            let cell = |(means, least): (Option<[f64; 2]>, &f64)| match means {
                Some([error, bound]) => format!("{error:.2} / {bound:.2} ({:.2})", bound / least),
                None => String::new(),
            };
            print(name, row(method)?.into_iter().zip(&errors).map(cell).collect());
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse()).map_err(Error::other)?;
    let (word, context) = (arguments.next().unwrap_or_default(), Context::new().seed(seed));
    let tasks = tasks(&context)?;
    if word != "suited" {
        print_methods(&tasks, &word, &context)?;
        println!();
    }
    if "suited".contains(&word) {
        suited::print_table(&tasks[0], &tasks[1..3], &context)?;
    }
    Ok(())
}
