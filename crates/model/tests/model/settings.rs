//! Choosing and changing by name.

use learnable_core::setting::{Settings, Value};
use learnable_model::AnyLearner;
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
#[case("forest", "max_features", "None", "max_features=all")]
#[case("mlp", "hidden_layer_sizes", "8,4", "hidden=[8,4]")]
#[case("gradient-boosting", "max_iter", "7", "n_estimators=7")]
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
    for (old, new) in default.settings().into_iter().zip(changed.settings()) {
        let wanted = if new.name == name { value.into() } else { old.value.to_string() };
        assert_eq!(new.value.to_string(), wanted);
    }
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
#[case("svm", "kernel", "gauss", "must be `linear`, `poly`, `rbf`")]
#[case("svm", "kernel", "1", "must be `linear`, `poly`, `rbf`")]
#[case("mlp", "hidden", "8,2.5", "must be a list of whole numbers")]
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
fn values_keep_their_rust_types() {
    let drawn = |forest: AnyLearner| forest.setting("max_features").unwrap().value;
    let forest = || AnyLearner::named("forest").unwrap();
    assert_eq!(drawn(forest().set("max_features", 1).unwrap()), Value::Whole(1));
    assert_eq!(drawn(forest().set("max_features", 1.0).unwrap()), Value::Number(1.0));
    assert!(forest().set("oob_score", true).is_ok() && forest().set("oob_score", 1).is_err());
}

#[test]
fn a_word_is_spelled_as_serde_spells_it() {
    let mixture = learnable_model::AnyClusterer::named("variational-gmm").unwrap();
    assert!(mixture.set("init_params", "kmeans").is_ok());
}
