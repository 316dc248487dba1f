use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_tree::{ObliqueMethod, ObliqueTree, Test, Tree};
use rstest::rstest;

use crate::table;

/// Rows on either side of x + y = 0, with a gap, then moved and stretched.
fn diagonal(offset: f64, stretch: f64) -> Sample<usize> {
    let mut random = Context::new().random();
    let points = std::iter::repeat_with(|| [(); 2].map(|()| random.random_range(-2.0..2.0)));
    let points: Vec<[f64; 2]> = points.filter(|[x, y]| f64::abs(x + y) > 0.2).take(300).collect();
    let labels = points.iter().map(|[x, y]| usize::from(x + y > 0.0)).collect();
    let rows: Vec<_> = points.iter().map(|[x, y]| [x + offset, y * stretch]).collect();
    Sample::new(Array2::from(rows), labels).unwrap()
}

#[rstest]
#[case(ObliqueMethod::Oc1, diagonal(0.0, 1.0))]
#[case(ObliqueMethod::Oc1, diagonal(1e6, 1e-9))]
#[case(ObliqueMethod::CartLc, diagonal(1e6, 1e-9))]
#[case(ObliqueMethod::Logistic, diagonal(0.0, 1.0))]
#[case(ObliqueMethod::Logistic, diagonal(1e6, 1e-9))]
fn one_hyperplane_replaces_a_staircase(
    #[case] method: ObliqueMethod,
    #[case] sample: Sample<usize>,
) {
    let model = ObliqueTree::new().method(method).fit(&sample).unwrap();
    assert!(model.structure().root().test().and_then(Test::weights).is_some());
    assert_eq!(model.structure().n_leaves(), 2);
    assert_eq!(model.predict(sample.features()).unwrap(), sample.targets());
    assert!(Tree::new().fit(&sample).unwrap().structure().n_leaves() > 8);
}

#[rstest]
fn a_hyperplane_never_gains_less_than_the_best_column(
    #[values(ObliqueMethod::CartLc, ObliqueMethod::Oc1, ObliqueMethod::Logistic)]
    method: ObliqueMethod,
) {
    let sample = learnable_data::bundled::wine().sample();
    let left_over = |model: learnable_tree::TreeClassifier| -> f64 {
        model.structure().nodes().skip(1).map(|leaf| leaf.weight() * leaf.impurity()).sum()
    };
    let oblique = ObliqueTree::new().method(method).max_depth(1).fit(&sample).unwrap();
    assert!(left_over(oblique) < left_over(Tree::stump().fit(&sample).unwrap()));
}

#[test]
fn a_missing_cell_is_refused_at_prediction() {
    let model = ObliqueTree::new().fit(&diagonal(0.0, 1.0)).unwrap();
    let holed = table([Column::numeric("x"), Column::numeric("y")], array![[1.0, f64::NAN]]);
    assert!(model.predict(&holed).unwrap_err().to_string().contains("column `y` is missing"));
}
