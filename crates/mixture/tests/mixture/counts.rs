//! The silhouette, and the number of clusters that `auto` chooses.

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_data::bundled::iris;
use learnable_mixture::{ClusterCount, GaussianMixture, KMeans, Silhouette, VariationalMixture};

/// Rows around `count` points on a circle, in turn.
fn blobs(n_rows: usize, count: usize) -> Features {
    let mut random = Context::new().random();
    let cell = |(row, at): (usize, usize)| {
        let (sine, cosine) =
            (std::f64::consts::TAU * (row % count) as f64 / count as f64).sin_cos();
        30.0 * [sine, cosine][at] + (0..12).map(|_| random.random::<f64>()).sum::<f64>()
    };
    Features::new(Array2::from_shape_fn((n_rows, 2), cell)).unwrap()
}

fn silhouette(rows: &Features, clusters: &[usize]) -> Option<Silhouette> {
    Silhouette::of(rows, clusters, &Context::new()).unwrap()
}

#[test]
fn the_silhouette_of_the_species_of_iris_is_scikit_learn_s() {
    let iris = iris().sample();
    let found = silhouette(iris.features(), iris.targets()).unwrap();
    let all = found.of_clusters.iter().flatten().chain([&found.mean]);
    for (found, wanted) in all.zip([0.789_381_24, 0.409_084_64, 0.311_966_44, 0.503_477_44]) {
        assert!((found - wanted).abs() < 1e-7, "{found}");
    }
}

#[test]
fn a_row_alone_has_zero_and_one_cluster_has_no_silhouette() {
    let rows = Features::new(array![[0.0], [2.0], [8.0]]).unwrap();
    let found = silhouette(&rows, &[0, 0, 2]).unwrap();
    assert_eq!(found.of_clusters, [Some((0.75 + 4.0 / 6.0) / 2.0), None, Some(0.0)]);
    assert_eq!(silhouette(&rows, &[1, 1, 1]), None);
    assert!(Silhouette::of(&rows, &[0, 1], &Context::new()).is_err());
}

#[test]
fn many_rows_are_judged_by_a_sample() {
    let (many, few) = (blobs(12_000, 3), blobs(3000, 3));
    let model = KMeans::new().n_clusters(ClusterCount::Auto).fit(&many).unwrap();
    let of = |rows: &Features| silhouette(rows, &model.predict(rows).unwrap()).unwrap();
    assert_eq!((model.n_classes(), of(&many).rows), (3, Silhouette::MOST_ROWS));
    assert!((of(&many).mean - of(&few).mean).abs() < 0.002);
    // Each of two coordinates has variance 1, so the inertia is that of all rows.
    assert!((model.inertia() / 24_000.0 - 1.0).abs() < 0.05);
}

#[test]
fn auto_finds_as_many_clusters_as_were_planted() {
    for count in [1, 2, 5, 12] {
        let (rows, auto) = (blobs(60 * count, count), ClusterCount::Auto);
        assert_eq!(GaussianMixture::new().n_clusters(auto).fit(&rows).unwrap().n_classes(), count);
        let bayes = VariationalMixture::new().known_variance(1.0).mean_precision_prior(1e-3);
        assert_eq!(bayes.n_clusters(auto).fit(&rows).unwrap().n_classes(), count);
        let found = KMeans::new().n_clusters(auto).fit(&rows).unwrap().n_classes();
        assert!(found == count || count == 1, "{found} for {count}");
    }
}

#[test]
fn auto_stops_at_the_distinct_rows_and_is_stored_as_a_word() {
    let rows = Features::new(array![[0.0], [0.0], [5.0], [5.0], [9.0], [9.0]]).unwrap();
    let auto = KMeans::new().set("n_clusters", "auto").unwrap();
    assert_eq!(auto.fit(&rows).unwrap().n_classes(), 3);
    let read = |text| serde_json::from_str::<KMeans>(text).unwrap();
    assert_eq!(read(r#"{"n_clusters": "auto"}"#), auto);
    assert_eq!(read(r#"{"n_clusters": 3}"#), KMeans::new().n_clusters(3));
    assert_eq!(serde_json::to_value(KMeans::new()).unwrap()["n_clusters"], 8);
}
