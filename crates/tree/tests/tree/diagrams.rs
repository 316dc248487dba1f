use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_tree::{Tree, TreeClassifier};

use crate::{column, table};

fn model(name: &str, level: &str) -> TreeClassifier {
    let columns = [Column::categorical(name, [level, "b"]), Column::numeric("size")];
    let cells = array![[0.0, 1.0], [0.0, 9.0], [1.0, 0.1], [1.0, 0.2], [1.0, 9.0]];
    Tree::new().fit(&Sample::new(table(columns, cells), vec![0, 0, 1, 1, 2]).unwrap()).unwrap()
}

#[test]
fn text_names_columns_levels_and_classes() {
    let model = model("kind", "a");
    let expected = "if size <= 0.6:\n  one (100% of 2 rows)\nelse:\n  if kind in {b}:\n    2 (100% of 1 row)\n  else, or a new level:\n    zero (100% of 2 rows)\n";
    let other = "if kind in {a}:\n  zero (100% of 2 rows)\nelse, or a new level:\n  if size <= 4.6 or missing:\n    one (100% of 2 rows)\n  else:\n    2 (100% of 1 row)\n";
    // The two roots gain alike.
    let text = model.diagram().class_names(["zero", "one"]).text();
    assert!(text == expected || text == other, "{text}");
    assert_eq!(model.diagram().max_depth(0).text(), "0 (40% of 5 rows, split further)\n");
}

#[test]
fn users_text_stays_text() {
    let model = model("x\"];\nevil [label=\"\\N&amp;", "\u{1b}[2J");
    let graph = model.diagram().graphviz();
    assert!(graph.contains(r#"[label="x\"]; evil [label=\"\\N&amp;amp; in {"#), "{graph}");
    assert!(!model.diagram().text().contains('\u{1b}'));
}

#[test]
fn a_node_of_another_tree_is_described_in_its_own_columns() {
    let columns = [Column::numeric("size"), Column::categorical("kind", ["a", "b"])];
    let cells = array![[0.0, 0.0], [0.0, 1.0], [0.0, 1.0]];
    let wide =
        Tree::new().fit(&Sample::new(table(columns, cells), vec![0, 1, 1]).unwrap()).unwrap();
    let one_row = table([Column::numeric("age")], array![[1.0]]);
    let narrow = Tree::new().fit(&Sample::new(one_row, vec![0]).unwrap()).unwrap();
    assert_eq!(narrow.diagram().question(wide.structure().root()).unwrap(), "kind in {a}");
}

#[test]
fn a_shown_threshold_parts_the_rows_as_the_tree_does() {
    let cases = [
        (20_240_301.0, 20_240_302.0, "20240301.5"),
        (0.1, 0.7, "0.4"),
        (-0.3, 0.31, "0.005"),
        (1.7e15, 1.7e15 + 1.0, "1700000000000000.5"),
        (1.0f64.next_up(), 1.0f64.next_up().next_up(), "1.0000000000000002"),
    ];
    for (low, high, shown) in cases {
        let model =
            Tree::new().fit(&Sample::new(column(&[low, high]), vec![0, 1]).unwrap()).unwrap();
        let question = model.diagram().question(model.structure().root()).unwrap();
        assert_eq!(question, format!("x0 <= {shown} or missing"));
        let rows = Features::new(column(&[low, shown.parse().unwrap(), high])).unwrap();
        assert_eq!(model.predict(&rows).unwrap(), [0, 0, 1]);
    }
}
