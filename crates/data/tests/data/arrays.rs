//! The IDX and `.npy` readers.

use learnable_core::Storage;
use learnable_core::prelude::*;
use learnable_data::read::{Array, Contents, Reader};
use rstest::rstest;

use crate::{assert_refused, gzip};

pub(crate) fn idx(kind: u8, shape: &[u32], values: &[u8]) -> Vec<u8> {
    let axes: Vec<_> = shape.iter().flat_map(|axis| axis.to_be_bytes()).collect();
    [&[0, 0, kind, shape.len() as u8], &axes[..], values].concat()
}

pub(crate) fn npy(kind: &str, fortran: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values]
        .concat()
}

fn read(bytes: &[u8]) -> learnable_data::Result<Array> {
    match Reader::new().read(bytes, "f")? {
        Contents::Array(array) => Ok(array),
        other => panic!("read as {other:?}"),
    }
}

fn stored<const N: usize>(encode: fn(u8) -> [u8; N]) -> Vec<u8> {
    (1..=8).flat_map(encode).collect()
}

#[rstest]
#[case(idx(0x08, &[2, 2, 2], &stored(|v| [v])), Storage::F32)]
#[case(idx(0x0B, &[2, 4], &stored(|v| i16::from(v).to_be_bytes())), Storage::F32)]
#[case(idx(0x0E, &[2, 4], &stored(|v| f64::from(v).to_be_bytes())), Storage::F64)]
#[case(npy("<f4", "False", "(2, 4)", &stored(|v| f32::from(v).to_le_bytes())), Storage::F32)]
#[case(npy("<f2", "False", "(2, 4)", &stored(|v| half::f16::from(v).to_le_bytes())), Storage::F32)]
#[case(npy(">f8", "False", "(2, 4)", &stored(|v| f64::from(v).to_be_bytes())), Storage::F64)]
#[case(npy("<i8", "False", "(2, 2, 2)", &stored(|v| i64::from(v).to_le_bytes())), Storage::F64)]
#[case(npy("|u1", "True", "(2, 4)", &[1, 5, 2, 6, 3, 7, 4, 8]), Storage::F32)]
#[case(npy("|u1", "True", "(2, 2, 2)", &[1, 5, 3, 7, 2, 6, 4, 8]), Storage::F32)]
fn types_and_orders_give_the_same_rows(#[case] bytes: Vec<u8>, #[case] storage: Storage) {
    for bytes in [gzip(&bytes), bytes] {
        let features = read(&bytes).unwrap().into_features().unwrap();
        assert_eq!(features.to_dense().unwrap(), array![[1., 2., 3., 4.], [5., 6., 7., 8.]]);
        assert_eq!(features.storage(), storage);
    }
}

#[test]
fn labels_may_be_numbers_or_text() {
    assert_eq!(
        read(&npy("|i1", "False", "(2, 1)", &[255, 1])).unwrap().labels().unwrap(),
        ["-1", "1"]
    );
    let text: Vec<_> = "noé\0ja\0\0".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    assert_eq!(read(&npy("<U4", "False", "(2,)", &text)).unwrap().labels().unwrap(), ["noé", "ja"]);
    assert_refused(read(&idx(8, &[1, 2], &[0, 1])).unwrap().labels(), "one value in each row");
}

#[rstest]
#[case(idx(8, &[2, 2], &[1, 2, 3]), "cut short")]
#[case(idx(8, &[1, 2], &[1, 2, 3]), "more data than")]
#[case(idx(8, &[u32::MAX; 3], &[]), "more memory than")]
#[case(idx(8, &[10_000, 10_000], &[1]), "cut short")]
#[case(idx(8, &[0, 3], &[]), "no row")]
#[case(gzip(&idx(8, &[1, 2], &[1, 2]))[..28].to_vec(), "cut short")]
#[case(npy("<f4", "False", &"(".repeat(9999), &[]), "too nested")]
#[case(b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "too long")]
#[case(npy("<c8", "False", "(1,)", &[0; 8]), "astype")]
#[case(npy("<f4", "Maybe", "(1,)", &[0; 4]), "header is damaged")]
#[case(npy("<f4", "False", "(1, 1)", &f32::NAN.to_le_bytes()), "f: row 0, column 0 is NaN")]
fn faults_are_named(#[case] bytes: Vec<u8>, #[case] expected: &str) {
    assert_refused(read(&bytes).and_then(Array::into_features), expected);
}
