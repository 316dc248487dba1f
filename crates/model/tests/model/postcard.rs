//! Fitted models in a serde format that does not describe itself, and so cannot skip a field.

use learnable_certify::{Certified, HoldOut};
use learnable_core::prelude::*;
use learnable_linear::{Lda, LdaModel};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::kinds::kinds;
use crate::stored::answers;

fn read_back<T: Serialize + DeserializeOwned>(value: &T) -> postcard::Result<T> {
    postcard::from_bytes(&postcard::to_extend(value, Vec::new())?)
}

#[test]
fn a_certified_model_is_read_back() {
    let iris = learnable_data::bundled::iris().sample();
    let certified: Certified<LdaModel> = HoldOut::new().certify(&Lda::new(), &iris).unwrap();
    let copy = read_back(&certified).unwrap();
    assert_eq!(copy.certificate(), certified.certificate());
    assert_eq!(copy.predict(iris.features()).unwrap(), certified.predict(iris.features()).unwrap());
}

#[test]
fn a_model_of_every_kind_is_read_back_and_answers_alike() {
    let mut lost = kinds();
    lost.retain(|_, model| {
        !read_back(model).is_ok_and(|copy| answers(&copy).unwrap() == answers(model).unwrap())
    });
    assert!(lost.is_empty(), "{:?}", lost.keys());
}
