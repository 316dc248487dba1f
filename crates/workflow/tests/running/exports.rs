//! Exported models in ONNX Runtime.

use learnable_workflow::prelude::*;
use learnable_workflow::{Answer, AnyClusterer, Inputs};

use crate::judge::{Case, Cells, Tensor, Verdict, judge};
use crate::orders::{fitted, orders};
use crate::{MODELS, assert_alike, expected, workflow};

/// `model` with the inputs for the rows of `features`.
fn case(name: &str, model: &Model, features: &Features) -> Case {
    let cells = features.cells().to_dense();
    let input = |(at, column): (usize, &learnable_core::Column)| {
        let cells = cells.column(at).to_vec().into_iter();
        let tensor = match column.levels() {
            Some(all) => {
                Tensor::of_texts(cells.map(|it| if it.is_nan() { "" } else { &all[it as usize] }))
            }
            None => Tensor::of_numbers(1, cells),
        };
        (column.name().to_owned(), tensor)
    };
    let inputs = match features.schema() {
        Some(schema) => schema.columns().iter().enumerate().map(input).collect(),
        None => vec![("x".into(), Tensor::of_numbers(cells.ncols(), cells.iter().copied()))],
    };
    Case { name: name.into(), model: model.to_onnx().unwrap(), inputs }
}

/// What ONNX Runtime says of a `row`, in our terms.
fn answer(Verdict { outputs, metadata, .. }: &Verdict, row: usize) -> Answer {
    let classes: Vec<String> =
        metadata.get("classes").map_or(Vec::new(), |it| serde_json::from_str(it).unwrap());
    let numbers = |name: &str| {
        let tensor = outputs.get(name)?;
        tensor.numbers().chunks(tensor.shape[1..].iter().product()).nth(row)
    };
    let mut answer = Answer::default();
    match (&outputs["prediction"].cells, outputs["prediction"].shape.len()) {
        (Cells::Texts(names), _) => {
            answer.class = Some(names[row].clone()).filter(|it| !it.is_empty())
        }
        (Cells::Places(clusters), _) => answer.cluster = Some(clusters[row] as usize),
        (_, 1) => answer.number = Some(numbers("prediction").unwrap()[0]),
        _ => answer.coordinates = numbers("prediction").unwrap().into(),
    }
    let shares = numbers("probabilities").unwrap_or_default().iter().copied();
    answer.probabilities = classes.iter().cloned().zip(shares).collect();
    answer.interval =
        numbers("lower").zip(numbers("upper")).map(|(lower, upper)| (lower[0], upper[0]));
    if let Some(Cells::Flags(flags)) = outputs.get("set").map(|it| &it.cells) {
        let members = classes.iter().zip(&flags[row * classes.len()..]).filter(|it| *it.1);
        answer.set = Some(members.map(|it| it.0.clone()).collect());
    }
    answer
}

#[test]
fn onnx_runtime_gives_our_labels_and_numbers() {
    let rows = orders(400, true);
    let with_answers = |(name, model): &(String, Model)| {
        let (features, answers) = expected(model, &rows);
        (case(name, model, &features), answers)
    };
    let (cases, expected): (Vec<_>, Vec<_>) = MODELS.iter().map(with_answers).unzip();
    for ((verdict, expected), (name, model)) in
        judge(&cases).iter().flatten().zip(expected).zip(&*MODELS)
    {
        for (row, expected) in expected.iter().enumerate() {
            assert_alike(&answer(verdict, row), expected, 1e-6, name);
        }
        let certificate =
            verdict.metadata.get("certificate").map(|it| serde_json::from_str(it).unwrap());
        assert_eq!(certificate, model.certificate().map(|it| it.to_json()), "{name}");
    }
}

#[test]
fn a_model_of_arrays_has_one_input_and_thresholds_that_f32_cannot_tell_apart() {
    let rows =
        Features::new(Array2::from_shape_fn((40, 2), |(row, _)| 1e9 + row as f64 / 8.0)).unwrap();
    let targets = Vec::from_iter((0..40).map(f64::from));
    let tree = learnable_workflow::AnyLearner::named("tree").unwrap();
    let tree = tree.fit(&Sample::new(&rows, targets.clone()).unwrap()).unwrap();
    let model = Model::regressor(Inputs::array(2), tree).unwrap();
    for verdict in judge(&[case("tree", &model, &rows)]).iter().flatten() {
        assert_eq!(verdict.inputs, ["x"]);
        assert_eq!(verdict.outputs["prediction"].numbers(), targets);
    }
}

#[test]
fn what_cannot_be_exported_exactly_is_refused_by_name() {
    let refusal = |workflow: Workflow, target| {
        fitted(workflow, target).unwrap().to_onnx().unwrap_err().to_string()
    };
    assert!(refusal(workflow("knn"), Some("tier")).starts_with("`knn` cannot be exported"));
    assert!(refusal(workflow("perceptron rule=voted"), Some("late")).contains("the voted rule"));
    let mixture = Workflow::cluster(AnyClusterer::named("gmm").unwrap());
    assert!(refusal(mixture, None).starts_with("`gmm` cannot be exported"));

    let review = |row: usize| {
        format!("On visit {row} the {} was as it had been before", ["soup", "tea"][row % 2])
    };
    let stars = Series::numbers("stars", (0..200).map(|row| f64::from(row % 2) + 0.5));
    let reviews = Frame::new([Series::strings("review", (0..200).map(review)), stars]).unwrap();
    for name in ["ridge", "forest"] {
        let model =
            workflow(name).task(learnable_workflow::Task::Regress).fit(&reviews).unwrap().model;
        assert!(model.to_onnx().unwrap_err().to_string().ends_with("without `review`"));
    }
}

#[test]
fn a_row_with_a_gap_gets_no_class_from_a_model_that_takes_none() {
    let iris = learnable_data::bundled::iris();
    let rows = Features::new(iris.sample().features().to_dense().unwrap()).unwrap();
    let sample = iris.sample().with_features(&rows).unwrap();
    let with_gap = |name: &str| {
        let fitted = learnable_workflow::AnyLearner::named(name).unwrap().fit(&sample).unwrap();
        let model = Model::classifier(Inputs::array(4), fitted, iris.classes().clone()).unwrap();
        let inputs = vec![("x".into(), Tensor::of_numbers(4, [5.0, f64::NAN, 1.4, 0.2]))];
        Case { inputs, ..case(name, &model, &rows) }
    };
    for verdict in judge(&["svm", "linear-svm", "logistic", "mlp", "oblique-tree"].map(with_gap))
        .iter()
        .flatten()
    {
        assert_eq!(verdict.outputs["prediction"].texts(), [""], "{}", verdict.metadata["model"]);
    }
}
