//! Hold-out with a learner that suits the set better than an SVM on its raw columns.

#[path = "../../../certify/examples/mnist/gradients.rs"]
mod gradients;

use learnable_certify::HoldOut;
use learnable_core::prelude::*;
use learnable_kernel::{Kernel, Svm};
use learnable_linear::Logistic;
use learnable_model::Plan;
use learnable_selection::{Pipeline, Search, StandardScaler, loss};

use crate::Task;
use gradients::Gradients;

/// Raises every value to a power. It learns nothing, so it is its own model.
#[derive(Clone, Copy)]
struct Power(f64);

impl Unsupervised for Power {
    type Model = Self;

    fn fit_with(&self, _: &Sample<()>, _: &Context) -> Result<Self> {
        Ok(*self)
    }
}

impl Transform for Power {
    fn transform(&self, features: &Features) -> Result<Features> {
        Features::new(features.to_dense()?.powf(self.0))
    }
}

/// Prints the table for wdbc and the small digits.
pub(crate) fn print_table(wdbc: &Task, digits: &[Task], context: &Context) -> Result<()> {
    let logistic =
        |power, c| Pipeline::new(Power(power), StandardScaler::new()).then(Logistic::new().c(c));
    let grid = [1.0, 0.5].map(|power| [0.1, 0.3, 1.0, 3.0].map(|c| logistic(power, c)));
    let search = Search::new(grid.into_iter().flatten().collect(), loss::log_loss);
    let svm = Svm::new().kernel(Kernel::rbf(2.0)).c(10.0);
    let edges = Pipeline::new(Gradients { side: 8, cells: 5 }, svm);

    println!(
        "| Set | SVM on all rows | Suited, on all rows | Suited, held out | Bound over the SVM's \
         error | Over its own |\n|---|---|---|---|---|---|"
    );
    print_row(wdbc, &search, context)?;
    digits.iter().try_for_each(|task| print_row(task, &edges, context))
}

fn print_row(
    task: &Task,
    learner: &impl Learner<usize, Model: Classifier>,
    context: &Context,
) -> Result<()> {
    let mut sums = [0.0; 3];
    for (number, (train, test)) in task.splits.iter().enumerate() {
        let context = context.child(number);
        let certified = HoldOut::new().certify_with(learner, train, &context)?;
        sums[0] += loss::error_rate(&learner.fit_with(train, &context)?, test)?;
        sums[1] += loss::error_rate(&certified, test)?;
        sums[2] += certified.certificate().bound();
    }
    let [own, error, bound] = sums.map(|sum| 100.0 * sum / task.splits.len() as f64);
    let plain = task.measure(|task, _| Some(Plan::new(task.svm(1.0))), context)?;
    let [svm, _] = plain.expect("an SVM applies to every task");
    let (name, over_svm, over_own) = (&task.name, bound / svm, bound / own);
    println!(
        "| {name} | {svm:.2} | {own:.2} | {error:.2} / {bound:.2} | {over_svm:.2} | {over_own:.2} |"
    );
    Ok(())
}
