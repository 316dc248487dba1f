//! A file that is read without its model gets the answers that it would with it, or is refused.

use learnable_workflow::prelude::*;
use learnable_workflow::{Notice, Quality, Reader, Score};
use rstest::rstest;

use crate::{assert_refused, classes, read, read_with, tree, with_file, workflow};

#[track_caller]
fn as_the_model_reads(model: &Model, text: &str) -> Vec<String> {
    classes(&model.predict(&with_file(text, |path| model.read(path)).unwrap()).unwrap().answers)
}

#[rstest]
#[case::leading_zeros("k,y\n007,a\n07,b\n7,c\nX,d\nY,d\nZ,d\n", "k\n7\n007\n07\n", "cab")]
#[case::end_zeros("k,y\n1.10,a\n1.1,b\nX,c\nY,c\n", "k\n1.1\n1.10\n", "ba")]
#[case::long_codes(
    "k,y\n90071992547409931,a\n90071992547409932,b\nX,c\nY,c\n",
    "k\n90071992547409932\n90071992547409931\n",
    "ba"
)]
#[case::commas_in_levels("k;y\n1,5;a\n2,5;b\nX;c\nY;c\n", "n;k\nu;2,5\nv;1,5\n", "ba")]
#[case::a_level_that_is_a_gap_among_numbers("k,y\nNone,a\nX,b\n,c\n", "k,n\nNone,1\n,2\n", "ac")]
#[case::other_decimal_mark("x;y\n1,5;a\n8,5;b\n", "n,x\nu,8.25\nv,1.25\n", "ba")]
#[case::currency("x,y\n$1.50,a\n$8.50,b\n", "x\n$9\n2\n", "ba")]
#[case::no_header("1.5,2.5,0\n8.5,2.5,1\n1.5,3.5,0\n", "9.5,2.5,0\n1.5,2.5,0\n", "10")]
fn the_answers_are_the_same(#[case] training: &str, #[case] new: &str, #[case] expected: &str) {
    let model = tree(training);
    assert_eq!(classes(&model.predict(&read(new)).unwrap().answers).concat(), expected);
    assert_eq!(as_the_model_reads(&model, new).concat(), expected);
}

#[rstest]
#[case::na_is_a_level("", "k,y\nNA,a\nEU,b\n,c\n", "k,n\nEU,1\nNA,2\n,3\n", "bac")]
#[case::a_code("-999", "x,y\n1,a\n8,b\n-999,c\n", "x\n-999.0\n-5\n", "ca")]
#[case::a_word("tbd", "x,y\n1,a\n8,b\ntbd,c\n", "x\n8\n1\ntbd\n", "bac")]
#[case::only_that_word("tbd", "x,y\n1,a\n8,b\ntbd,c\n", "x\ntbd\n", "c")]
fn the_words_for_a_gap_are_those_of_training(
    #[case] word: &str,
    #[case] training: &str,
    #[case] new: &str,
    #[case] expected: &str,
) {
    let model = workflow("tree").fit(&read_with(training, &Reader::new().missing([word])));
    let model = model.unwrap().model;
    assert_eq!(classes(&model.predict(&read(new)).unwrap().answers).concat(), expected);
    assert_eq!(as_the_model_reads(&model, new).concat(), expected);
}

#[rstest]
#[case::decimal_mark("x\ty\n1,5\ta\n3000,5\tb\n", "n\tx\nu\t4.098\n", "decimal mark", "b")]
#[case::no_header("x,y\n1,a\n8,b\n", "9\n1\n", "may be the header", "ba")]
#[case::cut_at_its_commas(
    "1,5;0\n8,5;1\n2,5;0\n",
    "9,5\n1,5\n",
    "not laid out as in training",
    "10"
)]
#[case::a_level_called_total(
    "k,x,y\nTotal,3,a\nShell,1,b\nAral,2,b\nTotal,1,a\n",
    "k,x\nShell,1\nAral,2\nAral,2\nTotal,5\n",
    "`Total` is a level",
    "bbba"
)]
fn what_the_model_would_read_otherwise_is_refused(
    #[case] training: &str,
    #[case] new: &str,
    #[case] reason: &str,
    #[case] expected: &str,
) {
    let model = tree(training);
    assert_refused(model.predict(&read(new)), reason);
    assert_eq!(as_the_model_reads(&model, new).concat(), expected);
}

#[rstest]
#[case(
    "x,y\n$1,a\n$8,b\n",
    "x\n€5\n",
    "line 2: column `x` is `€5`, but the numbers in training have `$`"
)]
#[case("x,y\n1%,a\n8%,b\n", "x\n0.05\n", "the numbers in training have `%`")]
#[case("x,y\n1,a\n8000,b\n", "x\n4.098\n", "a decimal mark or a thousands mark")]
#[case("x,y\n1,a\n8,b\n", "x\n1\n2\nmany\n", "line 4: column `x` is `many`")]
#[case("x,y\n1,a\n8,b\n", "z\n1\n", "the model needs `x`, but the columns are `z`")]
fn what_the_model_refuses_is_refused(
    #[case] training: &str,
    #[case] new: &str,
    #[case] reason: &str,
) {
    let model = tree(training);
    assert_refused(model.predict(&read(new)), reason);
    assert_refused(with_file(new, |path| model.read(path)), reason);
}

#[test]
fn measurements_are_not_turned_back_into_levels() {
    // Each of many columns keeps only a few spellings.
    let line =
        |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..1000).map(cell)).join(",") + "\n";
    let rows =
        (0..200).map(|row| line(&|at| if at == 0 { format!("{row}.10") } else { "1".into() }));
    let new = line(&|at| format!("k{at}")) + &String::from_iter(rows);
    let model = tree("k0,y\n199.10,a\n199.1,b\nX,b\nY,b\n");
    assert_refused(model.predict(&read(&new)), "declared `categorical`");
    let declared = read_with(&new, &Reader::new().categorical(["k0"]));
    assert_eq!(classes(&model.predict(&declared).unwrap().answers)[199], "a");
}

#[test]
fn columns_in_memory_are_found_by_name() {
    let model = tree("x,k,y\n1,1,a\n8,1,b\n1,X,c\n8,X,c\n1,Y,c\n");
    let columns = [Series::numbers("k", [1.0, 1.0, 2.0]), Series::numbers("x", [9.0, 0.0, 0.0])];
    let predictions = model.predict(&Frame::new(columns).unwrap()).unwrap();
    assert_eq!(classes(&predictions.answers)[..2], ["b", "a"]);
    let [Notice::UnseenLevels { column, levels, .. }] = &predictions.notices[..] else { panic!() };
    assert_eq!((&**column, &levels[..]), ("k", &["2".to_owned()][..]));
}

#[test]
fn a_score_takes_its_targets_as_training_did() {
    let training = read_with("x,y\n1,1.5\n8,8.5\n", &Reader::new().missing(["-999"]));
    let model = workflow("least-squares").fit(&training).unwrap().model;
    let (score, notices) = Score::of(&model, &read("y,x\n3.5,2\n-999,4\n")).unwrap();
    assert!(matches!(score.quality, Quality::Numbers { mae, .. } if (mae - 1.0).abs() < 1e-9));
    assert!(matches!(notices[..], [Notice::RowsWithoutTarget { rows: 1, .. }]));
    assert_refused(Score::of(&model, &read("x\n2\n")), "rows.csv has no targets");
}
