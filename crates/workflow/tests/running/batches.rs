//! Many rows through the running form.

use learnable_workflow::prelude::*;
use learnable_workflow::{Answers, AnyClusterer, Scale};

use crate::orders::orders;
use crate::{MODELS, assert_alike, expected, workflow};

/// A certified threshold may sit on a tie, so these models must not differ even in rounding.
pub(crate) fn tolerance(model: &Model) -> f64 {
    match model.name() {
        "mlp" | "autoencoder" | "auto" => 1e-9,
        "svm" | "svr" | "kernel-perceptron" | "kernel-pca" | "pca" => 1e-12,
        _ => 0.0,
    }
}

#[test]
fn the_running_form_answers_as_the_fitted_stages_do() {
    let rows = orders(600, true);
    for (name, model) in MODELS.iter() {
        let (features, expected) = expected(model, &rows);
        let found = model.answers(&features, !expected[0].probabilities.is_empty()).unwrap();
        assert_eq!(found.n_rows(), expected.len());
        found.iter().zip(&expected).for_each(|(a, b)| assert_alike(&a, b, tolerance(model), name));
    }
}

#[test]
fn the_models_have_all_that_the_tests_are_about() {
    let rows = orders(300, true);
    let answers = Vec::from_iter(MODELS.iter().flat_map(|(_, model)| expected(model, &rows).1));
    assert!(answers.iter().any(|it| it.class.is_none() && !it.probabilities.is_empty()));
    assert!(answers.iter().any(|it| it.set.as_ref().is_some_and(|set| set.len() > 1)));
    assert!(MODELS.iter().any(|it| it.1.spread().is_some_and(|it| it.columns().count() > 1)));
    let treatments = Vec::from_iter(MODELS.iter().flat_map(|(_, model)| model.treatments()));
    for phrase in ["day of year", "hour", "weekday", "effect", "one-hot"] {
        assert!(treatments.iter().any(|it| it.treatment.contains(phrase)), "{phrase}");
    }
}

#[test]
fn dates_have_their_parts_on_every_day_of_four_centuries() {
    const DAY: f64 = 86_400.0;
    // The target is the day of the year, or nearly, so a deep tree tells all days apart.
    let train =
        (0..9000).map(|it| (f64::from(it) * 17.0 - 70_000.0) * DAY + f64::from(it % 24) * 3600.0);
    let season = train
        .clone()
        .map(|seconds| (seconds / DAY).rem_euclid(365.2425) + (seconds / DAY).rem_euclid(7.0));
    let frame =
        Frame::new([Series::times("day", train), Series::numbers("season", season)]).unwrap();
    let model = workflow("tree").time(learnable_workflow::Time::None).fit(&frame).unwrap().model;
    assert!(model.treatments()[0].treatment.contains("day of year"));

    let all = Series::times(
        "day",
        (-73_000..74_000).map(|day| f64::from(day) * DAY - f64::from(day % 3) / 2.0),
    );
    let features = model.inputs().rows(&Frame::new([all]).unwrap(), &mut drop).unwrap().features;
    let [found, expected]: [Answers; 2] =
        [Model::answers, Model::answers_by_stages].map(|it| it(&model, &features, false).unwrap());
    assert!(found == expected);
}

#[test]
fn near_centres_are_told_apart_beside_a_far_one() {
    let cell = |row: usize| if row < 30 { 999_999_999.0 } else { (row % 3 * 2 + 1) as f64 };
    let frame = Frame::new([Series::numbers("reading", (0..120).map(cell))]).unwrap();
    let new =
        Frame::new([Series::numbers("reading", (0..60).map(|it| f64::from(it) / 10.0 + 0.05))])
            .unwrap();
    // The seed decides which centre comes first.
    for seed in 0..8 {
        let kmeans = AnyClusterer::named("kmeans").unwrap().set("n_clusters", 4).unwrap();
        let workflow = Workflow::cluster(kmeans).scale(Scale::None);
        let model = workflow.fit_with(&frame, &Context::new().seed(seed)).unwrap().model;
        let found =
            Vec::from_iter(model.predict(&new).unwrap().answers.iter().map(|it| it.cluster));
        assert!(found.chunk_by(PartialEq::eq).map(<[_]>::len).eq([20; 3]), "{found:?}");
    }
}
