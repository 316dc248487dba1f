use learnable_ensemble::GradientBoosting;
use learnable_workflow::prelude::*;

fn main() -> Result<()> {
    let frame = Frame::read("churn.csv")?;
    let workflow = Workflow::new(GradientBoosting::new()).target("churn").certify(HoldOut::new());
    let outcome = workflow.fit(&frame)?;
    for notice in &outcome.notices {
        eprintln!("{notice}");
    }
    if let Some(certificate) = outcome.model.certificate() {
        println!("{certificate}");
    }
    outcome.model.save("churn.model")?;
    Ok(())
}
