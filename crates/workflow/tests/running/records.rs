//! One record at a time.

use learnable_workflow::prelude::*;

use crate::batches::tolerance;
use crate::orders::{FEATURES, fitted, orders};
use crate::{MODELS, assert_alike, expected, workflow};

fn fields(row: &[String; 11]) -> impl DoubleEndedIterator<Item = (&str, &String)> {
    FEATURES.into_iter().zip(row)
}

#[test]
fn a_record_is_answered_as_its_row_in_a_file_and_without_allocating() {
    let mut rows = orders(200, true);
    for (at, row) in rows.iter_mut().enumerate().step_by(3) {
        row[2] = [" PLUS ", "ProMax", "Étoile", "?"][at % 4].into();
        row[0] = ["$31", "40.0"][at % 2].into();
        row[5] = ["25/03/2020", "2020-03-25T10:00:30.5+01:00", "31 Dec 2019"][at / 3 % 3].into();
        row[6] = ["1.0", "2.50", "1e1"][at / 3 % 3].into();
    }
    for (name, model) in MODELS.iter() {
        let mut predictor = Predictor::new(model);
        predictor.predict(fields(&rows[0])).unwrap();
        for (at, (row, expected)) in rows.iter().zip(expected(model, &rows).1).enumerate() {
            let counts = allocation_counter::measure(|| {
                let found = match at % 5 {
                    0 => predictor.predict(fields(row).rev()),
                    _ => predictor.predict(fields(row)),
                };
                allocation_counter::opt_out(|| {
                    assert_alike(found.as_ref().unwrap(), &expected, tolerance(model), name)
                });
            });
            assert_eq!(counts.count_total, 0, "{name}, {row:?}");
        }
    }
}

#[test]
fn a_predictor_forgets_the_record_before() {
    let model = fitted(workflow("logistic"), Some("tier")).unwrap();
    let (mut predictor, mut row) =
        (Predictor::new(std::sync::Arc::new(model.clone())), orders(1, false).remove(0));
    let plain = model.predict_record(fields(&row)).unwrap();
    assert_eq!((plain.unseen.len(), plain.probabilities.len()), (0, 3));

    let known = std::mem::replace(&mut row[2], "gold".into());
    assert_eq!(predictor.predict(fields(&row)).unwrap().unseen, [("plan".into(), "gold".into())]);
    let faulty = |fields: Vec<(&str, Cell<'_>)>, predictor: &mut Predictor<_>| {
        predictor.predict(fields).unwrap_err().to_string()
    };
    let all = || Vec::from_iter(fields(&row).map(|(name, cell)| (name, Cell::from(cell))));
    assert!(faulty(all().split_off(1), &mut predictor).contains("age"));
    assert!(faulty([all(), all()].concat(), &mut predictor).contains("age"));
    for value in [Cell::from("old"), Cell::from(f64::INFINITY)] {
        assert!(
            faulty([vec![("age", value)], all().split_off(1)].concat(), &mut predictor)
                .contains("age")
        );
    }

    row[2] = known;
    assert_eq!(*predictor.predict(fields(&row)).unwrap(), plain);
    let shouted = fields(&row).map(|(name, cell)| (name.to_uppercase(), cell));
    assert_eq!(*predictor.predict(shouted).unwrap(), plain);
}

#[test]
fn a_model_without_a_running_form_answers_all_the_same() {
    let (model, rows) = (fitted(workflow("knn"), Some("tier")).unwrap(), orders(5, true));
    let mut predictor = Predictor::new(&model);
    for (row, expected) in rows.iter().zip(expected(&model, &rows).1) {
        assert_alike(predictor.predict(fields(row)).unwrap(), &expected, 1e-12, "knn");
    }
}

#[test]
fn a_row_of_an_array_is_answered_without_allocating() {
    let iris = learnable_data::bundled::iris();
    let (sample, inputs) = (iris.sample(), learnable_workflow::Inputs::array(4));
    let rows = sample.features().to_dense().unwrap();
    let sample = sample.with_features(Features::new(rows.clone()).unwrap()).unwrap();
    let forest = learnable_ensemble::Forest::new().fit(&sample).unwrap();
    let expected = forest.probabilities(sample.features()).unwrap();
    let mut predictor =
        Predictor::new(Model::classifier(inputs, forest, iris.classes().clone()).unwrap());
    predictor.predict_row(&[0.0; 4]).unwrap();
    let counts = allocation_counter::measure(|| {
        for (row, expected) in rows.outer_iter().zip(expected.outer_iter()) {
            let found = &predictor.predict_row(row.as_slice().unwrap()).unwrap().probabilities;
            assert!(found.iter().map(|it| &it.1).eq(expected));
        }
    });
    assert_eq!(counts.count_total, 0);
    assert!(
        predictor.predict_row(&[0.0; 3]).is_err() && predictor.predict_row(&[f64::NAN; 4]).is_err()
    );
}
