//! Choosing and changing by name.

use learnable_model::{AnyLearner, AnyStep};
use rstest::rstest;

#[rstest]
#[case("svm", "c", "inf", "c=inf")]
#[case("svm", " C", "10 ", "c=10.0")]
#[case("svm", "gamma", "1", "gamma=1.0")]
#[case("svm", "gamma", ".5", "gamma=0.5")]
#[case("svm", "gamma", "auto", "gamma=auto")]
#[case("SVM", "kernel", "Poly", "kernel=poly")]
#[case("svm", "max-iter", "1e6", "max_iter=1000000")]
#[case("svm", "max_iter", "None", "max_iter=none")]
#[case("svm", "probability", "True", "probability=true")]
#[case("svm", "class_weight", "1,2.5", "class_weight=[1.0,2.5]")]
#[case("logistic", "class_weight", "[1, 3]", "class_weight=[1.0,3.0]")]
#[case("logistic", "class_weight", "balanced", "class_weight=balanced")]
#[case("logistic", "c", "10", "c=10.0")]
#[case("linear_svm", "loss", "squared_hinge", "loss=squared-hinge")]
#[case("lda", "n_components", "1", "n_components=1")]
#[case("svm", "max_iter", "2.5e3", "max_iter=2500")]
#[case("svm", "kernel", "\"linear\"", "kernel=linear")]
#[case("mlp", "epochs", "100.0", "epochs=100")]
#[case("mlp", "epochs", "18446744073709551615", "epochs=18446744073709551615")]
#[case("mlp", "hidden", "64", "hidden=[64]")]
#[case("mlp", "hidden", "(1e2, 50,)", "hidden=[100,50]")]
#[case("mlp", "hidden", "", "hidden=[]")]
#[case("convnet", "design", "LeCun_1989", "design=lecun-1989")]
#[case("convnet", "design", r#"{"layers": []}"#, r#"design={"layers":[]}"#)]
#[case("forest", "max_features", "1", "max_features=1")]
#[case("forest", "max_features", "1.0", "max_features=1.0")]
#[case("gradient-boosting", "early_stopping", "False", "early_stopping=false")]
fn values_are_read_as_people_type_them(
    #[case] model: &str,
    #[case] name: &str,
    #[case] value: &str,
    #[case] expected: &str,
) {
    let default = AnyLearner::named(model).unwrap();
    let changed = default.clone().set(name, value).unwrap();
    let (name, value) = expected.split_once('=').unwrap();
    let mut wanted = default.settings();
    wanted.iter_mut().find(|(known, _)| known == name).unwrap().1 = value.into();
    assert_eq!(changed.settings(), wanted);
}

#[rstest]
#[case("smv", "c", "1", "there is no model `smv`; ")]
#[case("logistic-regression", "c", "1", "did you mean `logistic`?")]
#[case("svm", "gama", "1", "svm has no setting `gama`; did you mean `gamma`?")]
#[case("ridge", "c", "1", "there are: alpha, ")]
#[case("rectangle", "c", "1", "it has none")]
#[case("svm", "c", "1,5", "setting `c` is `1,5`, but must be a number")]
#[case("ridge", "alpha", "", "setting `alpha` is ``, but must be a number")]
#[case("svm", "degree", "2.5", "must be a whole number")]
#[case("ridge", "max_iter", "-1", "must be a whole number")]
#[case("svm", "probability", "1", "must be `true` or `false`")]
#[case("ridge", "fit_intercept", "maybe", "must be `true` or `false`")]
#[case("svm", "kernel", "gauss", "must be one of `linear`, `poly`, `rbf`")]
#[case("svm", "kernel", "1", "must be one of `linear`, `poly`, `rbf`")]
#[case("mlp", "hidden", "8,2.5", "must be a list, each item a whole number")]
#[case("mlp", "epochs", "none", "must be a whole number")]
#[case("mlp", "epochs", &"9".repeat(99), "99…`, but must be a whole number")]
#[case("svm", "gamma", "big", "but must be `scale`, `auto` or a number")]
#[case("svm", "class_weight", "a,b", "must be `uniform`, `balanced` or a list")]
fn mistakes_are_explained(
    #[case] model: &str,
    #[case] name: &str,
    #[case] value: &str,
    #[case] expected: &str,
) {
    let error = AnyLearner::named(model).and_then(|it| it.set(name, value)).unwrap_err();
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn every_listed_default_can_be_set() {
    for learner in AnyLearner::all() {
        for (name, value) in learner.settings() {
            assert_eq!(learner.clone().set(&name, &value).unwrap().settings(), learner.settings());
        }
    }
    for step in AnyStep::all() {
        for (name, value) in step.settings() {
            assert_eq!(step.clone().set(&name, &value).unwrap().settings(), step.settings());
        }
    }
}
