//! Files that pyAgrum 3.3 wrote, and the marginals that it finds for their networks.

use approx::assert_abs_diff_eq;
use learnable_core::prelude::*;
use learnable_graphical::files::{Format, read};
use learnable_graphical::{Evidence, JunctionTree};

use crate::assert_refused;

const BAYES: &str = include_str!("pyagrum-bayes.uai");
const MARKOV: &str = include_str!("pyagrum-markov.uai");

/// The chance of a variable's first state.
fn chance(text: &str, variable: usize) -> f64 {
    let network = read(text.as_bytes(), Format::Uai).unwrap();
    let tree = JunctionTree::new(network.graph(), &Context::new()).unwrap();
    tree.posterior(&Evidence::none()).unwrap().marginals[variable][0]
}

#[test]
fn its_first_parent_changes_fastest() {
    assert_abs_diff_eq!(chance(BAYES, 3), 0.286_937, epsilon = 1e-5);
    for text in [BAYES.replace(" \n", "\r\n"), BAYES.replace('\n', " \t\n")] {
        assert_abs_diff_eq!(chance(&text, 3), 0.286_937, epsilon = 1e-5);
    }
    // The first parent is surely 0 and the second surely 1, which is the third row.
    let certain = "BAYES\n3\n2 2 2 \n3\n1 0   # A\n3 0 2 1   # C\n1 2   # B\n\n\n2\n  1 0 \n\n\
                   8\n  0.5 0.5 \n  0.2 0.8 \n  0.9 0.1 \n  0.5 0.5 \n\n2\n  0 1 \n";
    assert_abs_diff_eq!(chance(certain, 1), 0.9, epsilon = 1e-12);
}

#[test]
fn other_files_with_comments_keep_the_order_of_the_format() {
    for text in [BAYES.replace("   # ", " # "), BAYES.replace("\n  ", "\n")] {
        assert_abs_diff_eq!(chance(&text, 3), 0.694_257, epsilon = 1e-5);
    }
}

#[test]
fn the_comment_on_a_markov_table_gives_its_order() {
    for (variable, expected) in [0.546_296, 0.212_008, 0.326_390].into_iter().enumerate() {
        assert_abs_diff_eq!(chance(MARKOV, variable), expected, epsilon = 1e-5);
    }
    let unlisted = MARKOV.replace("{2, 1}", "{2, 0}");
    assert_refused(read(unlisted.as_bytes(), Format::Uai), "pyAgrum wrote this file");
}
