use learnable_core::conformance::Battery;
use learnable_tree::{Criterion, MaxFeatures, ObliqueMethod, ObliqueTree, Tree};
use rstest::rstest;

#[rstest]
#[case(Tree::new())]
#[case(Tree::new().criterion(Criterion::Entropy))]
#[case(Tree::new().criterion(Criterion::GainRatio))]
#[case(Tree::new().criterion(Criterion::Twoing))]
#[case(Tree::new().max_features(MaxFeatures::Share(0.6)))]
#[case(Tree::new().lookahead(true))]
#[case(Tree::new().ccp_alpha(0.02).max_leaf_nodes(5))]
fn classifiers(#[case] tree: Tree) {
    Battery::classifier(tree).with_scores().with_probabilities().with_serde().run().unwrap();
}

#[rstest]
#[case(Tree::new())]
#[case(Tree::new().max_depth(4).lookahead(true))]
fn regressors(#[case] tree: Tree) {
    Battery::regressor(tree).with_serde().run().unwrap();
}

#[test]
fn oblique() {
    let battery = |method| {
        Battery::classifier(ObliqueTree::new().method(method)).with_probabilities().with_serde()
    };
    battery(ObliqueMethod::CartLc).run().unwrap();
    battery(ObliqueMethod::Oc1).run().unwrap();
    battery(ObliqueMethod::Logistic).run().unwrap();
}
