//! Bad arguments and input end with status 2 and a message that names the cause.

use learnable_core::ndarray::array;
use ndarray_npy::write_npy;
use rstest::rstest;

use crate::{Folder, PLANTS};

#[rstest]
#[case("fit svn plants.csv", "did you mean `svm`?")]
#[case("fit smv plants.csv", "did you mean `svm`?")]
#[case("fit kmeans plants.csv", "another command: learnable cluster kmeans DATA")]
#[case("embed ridge plants.csv", "another command: learnable fit ridge DATA")]
#[case("models forrest", "there is no model `forrest`")]
#[case("fit svm plants.csv --set gama=1", "did you mean `gamma`?")]
#[case("fit svm plants.csv --set c", "NAME=VALUE")]
#[case("fit svm plants.csv --set c=-1", "setting `c` is -1")]
#[case("fit svm plants.csv --set gamma=nan", "setting `gamma` is NaN")]
#[case("fit svm plants.csv --threads 0", "--threads")]
#[case("fit svm absent.csv", "absent.csv: ")]
#[case("fit svm builtin:irises", "there are: diabetes, digits, iris")]
#[case("fit svm - --test -", "only one file can come from standard input")]
#[case("fit svm plants.csv --target size", "no column `size`; it has `height`, `width`, `kind`")]
#[case("fit svm plants.csv --target kind --drop 3", "the target `kind` is also named")]
#[case("fit svm plants.csv --drop 1 --drop 2", "no column is left")]
#[case("fit svm plants.csv --categorical size", "no column `size`")]
#[case("fit ridge plants.csv", "regression needs numbers: plants.csv, line 2: column `kind`")]
#[case("fit ridge plants.csv --task classify", "ridge does not classify; these do: svm")]
#[case("fit perceptron plants.csv --weights width", "cannot use row weights")]
#[case("fit svm builtin:diabetes --target bmi", "do not look like classes")]
#[case("fit svm plants.csv --test builtin:iris", "the model needs `height`, `width`, but")]
#[case("fit svm plants.csv --out absent/m", "a folder that does not exist")]
#[case("fit svm plants.csv --out .", "is a folder")]
#[case("fit svm x.npy", "x.npy has no targets; name a file of them with --labels")]
#[case("fit svm x.npy --labels plants.csv", "7 targets, but there are 2 rows")]
#[case("fit svm x.npy --target 1", "x.npy is not a table")]
#[case("fit svm plants.csv --test x.npy", "x.npy: the model was fitted on 2 features")]
#[case("predict plants.csv plants.csv", "this is not a learnable model file")]
fn command_lines(#[case] arguments: &str, #[case] message: &str) {
    let folder = Folder::new();
    write_npy(folder.path("x.npy"), &array![[1.0], [2.0]]).unwrap();
    folder.refuses(arguments, message);
}

#[rstest]
#[case("", "there is no row of data")]
#[case("x,y\n", "bad.csv")]
#[case("x,y\n1,a\n2,a\n", "the target `y` is `a` in every row")]
#[case("x,y\n1,\n2,\n", "the target `y` is missing in every row")]
#[case("x,y\n1,a\n2,b\n3O,b\n", "line 4: column `x` is `3O`")]
#[case("x,y\n1,a\n2,b\ninf,b\n", "line 4: column `x` is `inf`")]
#[case("x,y\n1,a\n2,b,7\n3,b\n", "line 3: the row that begins with `2` has 3 cells")]
#[case("1 1:1\n2 1:x\n", "line 2: `1:x` needs a finite number")]
fn training_files(#[case] text: &str, #[case] message: &str) {
    Folder::new().with("bad.csv", text).refuses("fit svm bad.csv", message);
}

#[test]
fn rows_that_do_not_suit_the_model() {
    let folder = Folder::new().with("a.csv", "height,width\n1,2\n").with("b.csv", "1,2,3,4\n");
    folder.run("fit svm plants.csv --out m");
    folder.refuses("evaluate m a.csv", "a.csv has no targets");
    folder.refuses("predict m b.csv", "the model takes 2 features, but there are 4 columns");
    folder.refuses("predict m a.csv --drop width", "needs the column `width`");
    folder.refuses("predict m a.csv --proba", "fit it with `probability` set to true");
}

#[test]
fn a_damaged_model_file() {
    let folder = Folder::new();
    folder.run("fit svm plants.csv --out m");
    let mut bytes = folder.read("m");
    let folder = folder.with("cut", &bytes[..bytes.len() / 2]);
    bytes[100] ^= 1;
    let folder = folder.with("flipped", bytes);
    folder.refuses("predict cut plants.csv", "cannot load a model from cut: the file is cut short");
    folder.refuses("evaluate flipped plants.csv", "the file is damaged");
}

#[test]
fn no_file_is_lost_to_a_mistake() {
    let folder = Folder::new();
    folder.run("fit svm plants.csv --out m");
    let model = folder.read("m");
    folder.refuses("fit svm plants.csv --out ./plants.csv", "would replace an input");
    folder.refuses("predict m plants.csv --out m", "would replace an input");
    folder.refuses("fit svm plants.csv --set c=0 --out m", "setting `c`");
    assert_eq!((folder.read("m"), folder.read("plants.csv")), (model, PLANTS.into()));
}
