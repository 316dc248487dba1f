use approx::assert_abs_diff_eq;
use learnable_core::conformance::{Battery, Failures};
use learnable_core::prelude::*;
use learnable_data::generate;
use learnable_manifold::*;
use rstest::rstest;
use serde::{Deserialize, Serialize};

use crate::assert_refused;

/// Shows clusters to the battery as one column.
#[derive(Serialize, Deserialize)]
struct Column<T>(T);

impl Unsupervised for Column<SpectralClustering> {
    type Model = Column<SpectralModel>;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Self::Model> {
        self.0.fit_with(sample, context).map(Column)
    }
}

impl Transform for Column<SpectralModel> {
    fn transform(&self, features: &Features) -> Result<Features> {
        let clusters = self.0.predict(features)?;
        Features::new(Array2::from_shape_fn((clusters.len(), 1), |(row, _)| clusters[row] as f64))
    }
}

#[rstest]
fn each_form_conforms_and_cuts_a_ring_of_cliques_at_its_links(
    #[values(Laplacian::Unnormalized, Laplacian::RandomWalk, Laplacian::Symmetric)] kind: Laplacian,
) -> Result<(), Failures> {
    let cliques = (0..15).flat_map(|a| (a / 5 * 5..a).map(move |b| (a, b, 1.0)));
    let graph = Graph::from_edges(15, cliques.chain([(4, 5, 1.0), (9, 10, 1.0), (14, 0, 1.0)]));
    let spectral = SpectralClustering::new().n_clusters(3).laplacian(kind);
    let found = spectral.partition(&graph.unwrap(), &Context::new()).unwrap();
    assert_eq!(found.clusters(), [[0; 5], [1; 5], [2; 5]].concat());
    assert_abs_diff_eq!(found.ratio_cut(), 3.0 * 2.0 / 5.0, epsilon = 1e-14);
    assert_abs_diff_eq!(found.normalized_cut(), 3.0 * 2.0 / 22.0, epsilon = 1e-14);
    Battery::transform(Column(spectral.n_neighbors(35))).with_serde().run()
}

#[test]
fn new_rows_join_their_moon() {
    let moons = |seed| generate::moons(400, 0.04, &Context::new().seed(seed)).unwrap();
    let model = SpectralClustering::new().n_clusters(2).fit(moons(1).features()).unwrap();
    assert_eq!(model.predict(moons(2).features()).unwrap(), moons(2).targets());
}

#[test]
fn spare_pieces_are_counted_and_spare_clusters_refused() {
    let (graph, context) =
        (Graph::from_edges(6, [(1, 2, 1.0), (3, 4, 1.0)]).unwrap(), Context::new());
    let found = SpectralClustering::new().n_clusters(2).partition(&graph, &context).unwrap();
    assert_eq!(found.connected_components(), 4);
    assert_ne!(found.clusters()[1], found.clusters()[3]);
    assert_refused(SpectralClustering::new().partition(&graph, &context), "`n_clusters`");
}

#[test]
fn spare_pieces_join_the_nearest_cluster() {
    let pieces = [(0.0, 3), (100.0, 6), (10.0, 5), (110.0, 3), (20.0, 3), (90.0, 4)];
    let places =
        pieces.iter().flat_map(|&(at, size)| (0..size).map(move |row| [at + 0.1 * row as f64]));
    let rows = Features::new(Array2::from(Vec::from_iter(places))).unwrap();
    let model = SpectralClustering::new().n_clusters(2).n_neighbors(2).fit(&rows).unwrap();
    let expected = pieces.map(|(at, size)| vec![usize::from(at > 50.0); size]).concat();
    assert_eq!(model.partition().connected_components(), 6);
    assert_eq!(model.partition().clusters(), expected);
}

#[test]
fn auto_counts_curves_and_groups_that_hang_on_by_an_edge() {
    let auto = SpectralClustering::new().set("n_clusters", "auto").unwrap();
    let moons = learnable_data::generate::moons(400, 0.05, &Context::new()).unwrap();
    assert_eq!(auto.fit(moons.features()).unwrap().n_classes(), 2);

    // Four tight groups in a row, and one row midway between each two.
    let place = |row: usize| if row < 160 { (row / 40) as f64 } else { (row - 160) as f64 + 0.5 };
    let noise = |row: usize, at: usize| 0.05 * ((row * (7 + 4 * at)) as f64).sin();
    let cell = |(row, at)| if at == 0 { place(row) } else { 0.0 } + noise(row, at);
    let model = auto.fit(&Features::new(Array2::from_shape_fn((163, 4), cell)).unwrap()).unwrap();
    assert_eq!(model.n_classes(), 4);
    assert!((0..160).all(|row| model.partition().clusters()[row] == row / 40));
}
