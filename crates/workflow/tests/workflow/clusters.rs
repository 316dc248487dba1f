//! What is said of clusters.

use learnable_workflow::prelude::*;
use learnable_workflow::{AnyClusterer, Clusters, Difference};

#[test]
fn a_cluster_is_told_by_its_size_and_by_its_columns_in_their_own_units() {
    const DAY: f64 = 86_400.0;
    let each =
        |first: f64, other: f64| (0..90).map(move |row| if row < 30 { first } else { other });
    let noise = || (0..90).map(|row| f64::from(row % 3 - 1));
    let plans = (0..90).map(|row| if row < 27 { "gold" } else { "basic" });
    let frame = Frame::new([
        Series::numbers(
            "income",
            each(90_000.0, 30_000.0).zip(noise()).map(|(it, noise)| it + noise),
        ),
        Series::numbers("age", each(60.0, 25.0).zip(noise()).map(|(it, noise)| it + 5.0 * noise)),
        Series::numbers("constant", each(0.1, 0.1)),
        Series::categories("plan", plans),
        Series::times(
            "joined",
            each(0.0, 365.0 * DAY).zip(0..).map(|(it, row)| it + f64::from(row % 30) * 3.0 * DAY),
        ),
    ])
    .unwrap();
    let method = AnyClusterer::named("kmeans").unwrap().set("n_clusters", 2).unwrap();
    let outcome = Workflow::cluster(method.set("n_init", 10).unwrap()).fit(&frame).unwrap();
    let found = Clusters::of(&outcome.model, &outcome.found.unwrap(), &Context::new());
    let Clusters { silhouette, silhouette_rows, mut clusters, .. } = found.unwrap().unwrap();
    assert!(silhouette > Some(0.2) && silhouette_rows == 90);

    clusters.sort_by_key(|cluster| cluster.size);
    assert_eq!([clusters[0].size, clusters[1].size], [30, 60]);
    let differences = clusters[0].columns.iter().map(|it| (&*it.column, it.difference.clone()));
    assert_eq!(
        Vec::from_iter(differences),
        [
            ("income", Difference::Number { mean: 90_000.0, elsewhere: 30_000.0 }),
            (
                "joined",
                Difference::Time { mean: "1970-02-13".into(), elsewhere: "1971-02-13".into() }
            ),
            ("age", Difference::Number { mean: 60.0, elsewhere: 25.0 }),
            ("plan", Difference::Level { level: "gold".into(), share: 0.9, elsewhere: 0.0 }),
        ]
    );
}

#[test]
fn a_text_sets_a_cluster_apart_by_its_words() {
    let method = AnyClusterer::named("kmeans").unwrap().set("n_clusters", "auto").unwrap();
    let outcome =
        Workflow::cluster(method).drop("day").drop("stars").fit(&crate::reviews()).unwrap();
    let found = Clusters::of(&outcome.model, &outcome.found.unwrap(), &Context::new());
    let told =
        found.unwrap().unwrap().clusters.into_iter().map(|mut it| it.columns.remove(0).difference);
    let words = |all: [&str; 4]| Difference::Words { words: all.map(String::from).into() };
    let told = Vec::from_iter(told);
    assert!(
        told.len() == 2 && told.contains(&words(["bread", "fresh", "soup", "warm"])),
        "{told:?}"
    );
    assert!(told.contains(&words(["dim", "laptop", "screen", "slow"])), "{told:?}");
}

#[test]
fn an_option_that_needs_targets_is_refused_by_name() {
    let plain = || Workflow::cluster(AnyClusterer::named("kmeans").unwrap());
    let asked = [
        ("positive", plain().positive("5")),
        ("certify", plain().certify(HoldOut::new())),
        ("require", plain().require("recall=0.9".parse().unwrap())),
        ("by", plain().by("stars")),
    ];
    for (option, workflow) in asked {
        let error = workflow.fit(&crate::reviews()).unwrap_err().to_string();
        assert!(error.contains(&format!("only a supervised learner takes `{option}`")), "{error}");
    }
}
