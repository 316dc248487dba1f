use learnable_core::prelude::*;
use learnable_data::generate;
use learnable_neighbors::Knn;
use learnable_semi_supervised::CoTraining;

use crate::assert_refused;

fn views() -> CoTraining<Knn, Knn> {
    let nearest = || Knn::new().n_neighbors(1);
    CoTraining::new((nearest(), 0..1), (nearest(), 1..2))
}

#[test]
fn each_view_teaches_the_other_a_value_that_it_never_saw() {
    // Each view shows class 0 as 0 or 30, and class 1 as 10 or 40. Only 0 and 10 have labels.
    let rows = array![[0.0, 0.0], [10.0, 10.0], [0.0, 30.0], [10.0, 40.0]];
    let sample = Sample::new(rows, vec![Some(0), Some(1), None, None]).unwrap();
    let second_view = |rounds| {
        let model = views().max_iter(rounds).fit(&sample).unwrap();
        model.models().1.predict(&Features::new(array![[30.0], [40.0]]).unwrap()).unwrap()
    };
    assert_eq!((second_view(0), second_view(5)), (vec![1, 1], vec![0, 1]));
}

#[test]
fn rounds_keep_the_proportions_of_the_given_labels() {
    let centres = array![[0.0, 0.0], [9.0, 9.0]];
    let blobs = generate::blobs(400, centres.view(), 1.0, &Context::new()).unwrap();
    let sample = blobs.partly_labelled(&[0, 1, 2, 4]).unwrap();
    let model = views().max_iter(5).fit(&sample).unwrap();
    assert!(model.labels().iter().all(|&(row, label)| blobs.targets()[row] == label));
    let ones = model.labels().iter().filter(|pair| pair.1 == 1).count();
    assert_eq!((model.labels().len(), ones), (24, 6));

    assert_refused(views().picks([1]).fit(&sample), "`picks`");
    assert_refused(CoTraining::new((Knn::new(), 0..1), (Knn::new(), 1..3)).fit(&sample), "1..3");
}
