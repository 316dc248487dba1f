//! Pictures, completions, and files that are too long to read at once.

use rstest::rstest;

use crate::Folder;

#[rstest]
#[case("fit tree odd.csv", "x &lt;= 2.5")]
#[case("fit lda odd.csv --test odd.csv", "&lt;b&gt;&amp;")]
#[case("evaluate m odd.csv", "&lt;b&gt;&amp;")]
#[case("fit ridge builtin:diabetes --test builtin:diabetes", "predicted")]
#[case("tune svm builtin:iris --grid c=0.1,1,10 --grid gamma=0.1,1", "gamma=0.1")]
#[case("tune svm builtin:iris --grid kernel=linear,rbf", "kernel=rbf")]
fn pictures_keep_names_as_text(#[case] command: &str, #[case] expected: &str) {
    let folder = Folder::new().with("odd.csv", "x,y\n1,<b>&\n2,<b>&\n3,plain\n4,plain\n");
    folder.run("fit svm odd.csv --out m");
    folder.run(&format!("{command} --plot p.svg"));
    let svg = String::from_utf8(folder.read("p.svg")).unwrap();
    assert!(svg.contains(expected) && !svg.contains("<b>"), "{svg}");
}

#[test]
fn a_picture_that_cannot_be_drawn_is_refused_before_the_fit() {
    Folder::new().refuses("fit svm plants.csv --plot p.svg", "--test");
    Folder::new().refuses("fit tree plants.csv --plot p.png", "ends in .svg");
    Folder::new().refuses("fit tree plants.csv --plot p.svg --out p.svg", "a file of its own");
    Folder::new().refuses("fit tree plants.csv --plot p.svg --out ./p.svg", "a file of its own");
    // Only the fit would refuse this setting.
    let classes = String::from_iter((0..120).map(|row| format!("{row},c{}\n", row / 2)));
    let folder = Folder::new().with("many.csv", format!("x,y\n{classes}"));
    folder.refuses("fit svm many.csv --set c=-1 --test many.csv --plot p.svg", "at most 50");
    folder.refuses("tune svm plants.csv --grid c=-1 --certify grid-union --plot p.svg", "no curve");
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run("completions bash").out.contains("--certify"));
}

#[test]
fn a_long_file_is_fitted_and_predicted_in_parts() {
    let note = "n".repeat(500);
    let rows = format!("1,{note},low\n9,{note},high\n").repeat(10_000);
    let folder = Folder::new().with("long.csv", format!("x,note,y\n{rows}"));
    assert_eq!(folder.json("fit tree long.csv --out m")["rows"], 20_000);
    folder.run("predict m long.csv --out p.csv");
    let expected = format!("prediction\n{}", "low\nhigh\n".repeat(10_000));
    assert!(folder.read("p.csv") == expected.as_bytes());

    let folder = folder.with("bad.csv", format!("x,note,y\n{rows}nine,n,high\n"));
    folder.refuses("predict m bad.csv --out p.csv", "line 20002: column `x` is `nine`");
    assert!(folder.read("p.csv") == expected.as_bytes());
}

#[test]
fn arff_gives_the_model_that_csv_does() {
    let header = "@relation r\n@attribute height real\n@attribute width real\n@attribute kind {low,high}\n@data\n";
    let folder =
        Folder::new().with("a", format!("{header}{}", crate::PLANTS.split_once('\n').unwrap().1));
    folder.run("fit svm a --out from-arff");
    folder.run("fit svm plants.csv --out from-csv");
    assert_eq!(folder.read("from-arff"), folder.read("from-csv"));
}

#[cfg(unix)]
#[rstest]
#[case("cluster kmeans plants.csv --target kind --set n_clusters=2 --out", "new.csv")]
#[case("fit tree plants.csv --plot", "new.svg")]
#[case("infer coin.uai --json --convert", "new.uai")]
fn a_file_is_replaced_and_not_written_in_place(#[case] arguments: &str, #[case] name: &str) {
    let folder = Folder::new().with(name, "before").with("coin.uai", "MARKOV 1 2 1 1 0 2 1 1");
    std::fs::hard_link(folder.path(name), folder.path("old")).unwrap();
    assert!(!folder.run(&format!("{arguments} {name}")).out.is_empty());
    assert!(folder.read("old") == b"before" && folder.read(name) != b"before");
}

#[test]
#[cfg(feature = "evidence")]
fn the_installed_command_advises_itself() {
    let folder = Folder::new();
    let mut reruns = folder.command("reruns svm-usps --data-dir nowhere");
    let printed = reruns.env_remove("LEARNABLE_COMMAND").output().unwrap().stderr;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.contains("learnable reruns --download --data-dir nowhere"), "{printed}");
}

#[test]
fn show_gives_a_trees_rules() {
    let folder = Folder::new();
    folder.run("fit tree plants.csv --out m");
    let shown = folder.run("show m").out;
    let rules =
        "height <= 5 or missing?\n|   yes: low (100% of 3 rows)\n|   no: high (100% of 3 rows)\n";
    assert!(shown.ends_with(rules), "{shown}");
}

#[test]
fn show_says_what_a_hidden_state_means() {
    let folder = Folder::new().with("s.txt", "a b b b a b b b\n");
    folder.run("sequence hmm s.txt --set n_states=1 --save m");
    let shown = folder.run("show m").out;
    let state = Vec::from_iter(shown.lines().last().unwrap().split_whitespace()).join(" ");
    assert_eq!(state, "0 100% 0 (100%) `b` (75%), `a` (25%)");
}
