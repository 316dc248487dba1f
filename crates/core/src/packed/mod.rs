//! The stored form of long lists of numbers: `#[serde(with = "learnable_core::packed")]`.
//!
//! A binary format such as CBOR gets one byte string, and a text format such as JSON gets a plain
//! list. Either is read back exactly. Model formats 1 and 2 had plain lists in CBOR too, and this
//! is where those are read.
//!
//! ```
//! #[derive(serde::Serialize)]
//! struct Weights(#[serde(with = "learnable_core::packed")] Vec<f64>);
//!
//! assert_eq!(serde_json::to_string(&Weights(vec![0.5, 2.0])).unwrap(), "[0.5,2.0]");
//! ```

mod arrays;
mod bytes;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, value::SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;
pub use arrays::serialize_view;

/// What the lists are made of.
pub trait Number: Copy + Serialize + DeserializeOwned {
    /// The byte string of `numbers`.
    fn pack(numbers: &[Self]) -> Vec<u8>;

    /// The numbers of a byte string, if it is a sound one of this type. They are never more than
    /// its bytes.
    fn unpack(bytes: &[u8]) -> Option<Vec<Self>>;
}

/// A list, an array or a sparse matrix of [`Number`]s.
pub trait Packable: Sized {
    /// Writes it.
    fn write<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error>;

    /// Reads it, and checks its shape.
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error>;
}

/// For `serde(with)`.
pub fn serialize<S: Serializer>(numbers: &impl Packable, to: S) -> Result<S::Ok, S::Error> {
    numbers.write(to)
}

/// For `serde(with)`.
pub fn deserialize<'de, P: Packable, D: Deserializer<'de>>(from: D) -> Result<P, D::Error> {
    P::read(from)
}

/// Packs `P` where no attribute can stand, as inside another list.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent, bound = "P: Packable")]
pub struct Packed<P>(#[serde(with = "self")] pub P);

/// Numbers that are written from where they lie.
pub struct Slice<'a, N>(pub &'a [N]);

impl<N: Number> Serialize for Slice<'_, N> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            self.0.serialize(to)
        } else {
            to.serialize_bytes(&N::pack(self.0))
        }
    }
}

impl<N: Number> Packable for Vec<N> {
    fn write<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Slice(self).serialize(to)
    }

    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let either = BytesOrList(PhantomData);
        if from.is_human_readable() {
            // Serde calls its own buffer for flattened fields readable, though it may hold bytes.
            from.deserialize_any(either)
        } else {
            // A format that describes itself hands over a list, if that is what it finds.
            from.deserialize_byte_buf(either)
        }
    }
}

struct BytesOrList<N>(PhantomData<N>);

impl<'de, N: Number> de::Visitor<'de> for BytesOrList<N> {
    type Value = Vec<N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<N>, E> {
        N::unpack(bytes).ok_or_else(|| E::custom(Error::damaged("a list of numbers is garbled")))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Vec<N>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }
}
