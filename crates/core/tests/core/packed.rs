//! Lists of numbers as byte strings.

use learnable_core::packed::{Number, Packed};
use learnable_core::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;
use serde::de::DeserializeOwned;

fn through_cbor<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).ok()
}

#[test]
fn the_bytes_are_those_of_the_manual() {
    assert_eq!(u32::pack(&[5, 300]), [0, 5, 0xac, 2]);
    assert_eq!(u64::pack(&[u64::MAX - 1]), [1, 254, 255, 255, 255, 255, 255, 255, 255]);
    assert_eq!(f64::pack(&[1.0, -2.0]), [4, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0]);
    assert_eq!(f64::pack(&[0.1]), [8, 0, 0x9a, 0x99, 0x99, 0x99, 0x99, 0x99, 0xb9, 0x3f]);
    assert_eq!(
        f32::pack(&[1.0, 1.0, -2.0, 1.0, 1.0]),
        [4, 1, 5, 0, 0, 255, 0, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0]
    );
}

#[test]
fn a_pixel_takes_about_a_byte() {
    let pixels = Vec::from_iter((0..100_000_u32).map(|at| f64::from(at * 7 % 251) / 255.0));
    let bytes = f64::pack(&pixels);
    assert!(bytes.len() < 110_000, "{}", bytes.len());
    assert_eq!(f64::unpack(&bytes), Some(pixels));
}

#[test]
fn arrays_are_read_as_ndarray_writes_them_and_in_any_memory_order() {
    let array = array![[1.0, 2.5, 0.1], [4.0, 5.0, 6.0]].reversed_axes();
    assert_eq!(through_cbor::<Packed<Array2<f64>>>(&array).unwrap().0, array);
    assert_eq!(through_cbor::<Packed<Array2<f64>>>(&Packed(array.clone())).unwrap().0, array);
    let text = serde_json::to_string(&array).unwrap();
    assert_eq!(serde_json::to_string(&Packed(array.clone())).unwrap(), text);
    assert_eq!(serde_json::from_str::<Packed<Array2<f64>>>(&text).unwrap().0, array);
}

#[test]
fn numbers_of_another_type_are_refused() {
    assert_eq!(u32::unpack(&u64::pack(&[1 << 32])), None);
    assert_eq!(u32::unpack(&f64::pack(&[1.0])), None);
    assert_eq!(f32::unpack(&f64::pack(&[0.1])), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn floats_keep_every_bit(
        bits in vec(prop_oneof![any::<u64>(), (0..400_u64).prop_map(|it| it << 55)], 0..2000),
    ) {
        let floats = Vec::from_iter(bits.iter().map(|&bits| f64::from_bits(bits)));
        let read = f64::unpack(&f64::pack(&floats)).unwrap();
        prop_assert_eq!(Vec::from_iter(read.into_iter().map(f64::to_bits)), bits);
    }

    #[test]
    fn whole_numbers_are_read_back(numbers in vec(any::<u64>(), 0..50), shift in 0..64) {
        let numbers = Vec::from_iter(numbers.into_iter().map(|number| number >> shift));
        prop_assert_eq!(u64::unpack(&u64::pack(&numbers)), Some(numbers));
    }

    #[test]
    fn no_bytes_give_more_numbers_than_they_are(
        bytes in vec(prop_oneof![0..9_u8, any::<u8>()], 0..40),
    ) {
        let counts = [f64::unpack(&bytes).map(|it| it.len()), u64::unpack(&bytes).map(|it| it.len())];
        prop_assert!(counts.into_iter().flatten().all(|count| count <= bytes.len()));
    }
}
