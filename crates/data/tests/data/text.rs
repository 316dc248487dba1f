//! Bags of words.

use learnable_core::Storage;
use learnable_core::prelude::*;
use learnable_data::BagOfWords;
use rstest::rstest;

const DOCUMENTS: [&str; 3] = ["Tea, tea; TEA or café?", "a café or x_1\r\n", "or 42"];

#[rstest]
#[case(BagOfWords::new(), &["42", "café", "or", "tea", "x_1"])]
#[case(BagOfWords::new().ascii(true).min_df(2), &["caf", "or"])]
#[case(BagOfWords::new().max_features(1), &["or"])]
#[case(BagOfWords::new().drop_commonest(1).max_features(3), &["42", "café", "tea"])]
fn words_are_chosen_by_their_counts(#[case] settings: BagOfWords, #[case] expected: &[&str]) {
    assert_eq!(settings.fit(&DOCUMENTS).unwrap().words(), expected);
}

#[test]
fn counts_are_sparse_and_an_empty_vocabulary_is_refused() {
    let counts = BagOfWords::new().fit(&DOCUMENTS).unwrap().transform(&[DOCUMENTS[0], ""]).unwrap();
    assert_eq!(counts.storage(), Storage::Sparse);
    assert_eq!(counts.to_dense().unwrap(), array![[0.0, 1.0, 1.0, 3.0, 0.0], [0.0; 5]]);
    assert!(BagOfWords::new().drop_commonest(5).fit(&DOCUMENTS).is_err());
}
