use learnable_workflow::prelude::*;

fn main() -> Result<()> {
    let model = Model::load("churn.model")?;
    let answer = model.predict_record([("age", "45"), ("plan", "plus")])?;
    println!("{:?}, with probability {:?}", answer.class, answer.probability);

    let answer =
        model.predict_record([("age", Cell::from(23.0)), ("plan", Cell::from("trial"))])?;
    for (column, level) in &answer.unseen {
        println!("training never saw {level} in {column}");
    }
    Ok(())
}
