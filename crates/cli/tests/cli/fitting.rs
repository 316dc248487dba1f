//! What `fit` and `models` do and report.

use serde_json::json;

use crate::{Folder, assert_near};

#[test]
fn the_svm_reports_the_solution_that_scikit_learn_finds() {
    // `SVC(C=10, tol=1e-6)` after `StandardScaler`.
    let report = Folder::new().json("fit svm builtin:wdbc --set c=10 --test builtin:wdbc");
    assert_eq!((&report["model"], &report["converged"]), (&json!("svm"), &json!(true)));
    assert_eq!((&report["rows"], &report["features"]), (&json!(569), &json!(30)));
    assert_eq!(report["classes"], json!(["benign", "malignant"]));
    assert_near(&report["details"]["support_vectors"], 93.0, 1.0);
    assert_near(&report["details"]["dual_objective"], 197.7513, 0.01);
    assert_near(&report["details"]["duality_gap"], 0.0, 0.5);
    assert_near(&report["test"]["error"], 5.0 / 569.0, 0.0);
    assert!(report["details"]["iterations"].as_u64() > Some(0));
    assert!(report["fit_seconds"].is_f64() && report["test"]["predict_seconds"].is_f64());
}

#[test]
fn least_squares_reports_the_error_that_scikit_learn_finds() {
    let report = Folder::new().json("fit least-squares builtin:diabetes --test builtin:diabetes");
    assert_near(&report["test"]["rmse"], 53.476129, 1e-5);
    assert_near(&report["test"]["r_squared"], 0.517748, 1e-5);
    assert!(report.get("classes").is_none() && report["test"].get("error").is_none());
}

#[test]
fn the_summary_is_aligned_and_nothing_else_is_printed() {
    let printed = Folder::new().run("fit lda builtin:iris --test builtin:iris");
    // Fisher's flowers have three that the discriminant gets wrong.
    assert!(printed.out.contains("\ntest error    2.00% (3 wrong)\n"), "{}", printed.out);
    assert!(printed.out.starts_with("model         lda\n"));
    let warning = "warning: builtin:iris: about 100% of these rows are training rows of the model";
    assert!(printed.err.starts_with(warning) && printed.err.lines().count() == 1);
}

#[test]
fn scaling_suits_the_model_and_the_format() {
    // Two points at distance d have the margin d/2.
    let folder = Folder::new().with("two.csv", "x,y\n0,a\n10,b\n").with("two.svm", "0\n1 1:10\n");
    for (arguments, scale, margin) in [
        ("two.csv", "standard", 1.0),
        ("two.csv --scale none", "none", 5.0),
        ("two.csv --scale minmax", "minmax", 0.5),
        ("two.svm", "none", 5.0),
        ("two.svm --scale standard", "standard", 1.0),
        ("two.svm --scale minmax", "maxabs", 0.5),
    ] {
        let report = folder.json(&format!("fit svm {arguments} --set kernel=linear --set c=inf"));
        assert_eq!(report["scale"], scale);
        assert_near(&report["details"]["margin"], margin, 1e-9);
    }
    assert_eq!(folder.json("fit lda plants.csv")["scale"], "none");
}

#[test]
fn the_task_follows_the_target_and_is_said() {
    let folder = Folder::new();
    assert!(folder.run("fit knn builtin:diabetes").err.contains("regressing"));
    assert!(folder.run("fit knn builtin:digits").err.contains("classifying"));
    for (arguments, task) in [
        ("--target kind", "classify"),
        ("--drop kind --target width", "classify"),
        ("--drop kind --target height", "regress"),
        ("--drop kind --target height --task classify", "classify"),
        ("--drop kind --task regress", "regress"),
    ] {
        assert_eq!(folder.json(&format!("fit knn plants.csv {arguments}"))["task"], task);
    }
}

#[test]
fn a_row_of_weight_0_with_a_huge_target_has_no_effect() {
    let rows = "x,site,y,w\n0,a,1,1\n1,a,3,2\n2,b,6,1\n";
    let folder = Folder::new().with("a.csv", rows).with("b.csv", format!("{rows}50,c,1e300,0\n"));
    for model in ["ridge", "least-squares", "svr"] {
        let [without, with] = ["a.csv", "b.csv"].map(|file| {
            folder.run(&format!("fit {model} {file} --weights w --group site --out m"));
            folder.predict("m a.csv")
        });
        assert_eq!(without, with, "{model}");
    }
}

#[test]
fn a_fit_that_stops_at_its_cap_says_so() {
    let printed = Folder::new().run("fit logistic builtin:wine --set max_iter=1 --json");
    assert!(printed.out.contains("\"converged\": false") && printed.err.contains("max_iter"));
}

#[test]
fn a_seed_fixes_the_model_file_at_any_thread_count() {
    let folder = Folder::new();
    let fit = |options| {
        folder.run(&format!("fit perceptron builtin:iris --out m {options}"));
        folder.read("m")
    };
    assert_eq!(fit("--seed 1 --threads 1"), fit("--seed 1 --threads 3"));
    assert_ne!(fit("--seed 1"), fit("--seed 2"));
}

#[test]
fn show_prints_what_was_learned() {
    let folder =
        Folder::new().with("line.csv", "age,noise,cost\n1,7,12\n2,3,14\n3,9,16\n5,2,20\n8,5,26\n");
    folder.run("fit least-squares line.csv --target cost --out line.model");
    let shown = folder.json("show line.model");
    assert_near(&shown["coefficients"]["cost"]["age"], 2.0, 1e-9);
    assert_near(&shown["intercepts"]["cost"], 10.0, 1e-9);
    let text = folder.run("show line.model").out;
    assert!(text.contains("\ncoefficients  cost\nage           2"), "{text}");

    folder.run("fit tree builtin:iris --set max_depth=1 --out stump.model");
    let shares = folder.json("show stump.model")["importances"].take();
    let shares = shares.as_object().unwrap().values();
    assert_eq!(shares.filter(|&share| share == 1.0).count(), 1);
}

#[test]
fn models_lists_names_and_defaults() {
    let folder = Folder::new();
    let all = folder.run("models").out;
    for name in ["svm", "svr", "linear-svm", "logistic", "ridge", "perceptron", "lda", "knn"] {
        assert!(all.contains(&format!("\n{name} ")), "{all}");
    }
    let listed = folder.run("models svm").out;
    assert!(listed.contains("\ngamma = scale    (`scale`, `auto` or a number)\n  The scale of"));
    assert_eq!(folder.json("models ridge")["settings"]["alpha"], 1.0);
    assert_eq!(folder.json("models")["models"][0]["tasks"], json!(["classify"]));
}
