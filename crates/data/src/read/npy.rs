//! NumPy's `.npy`.

use ndarray_npy::npy::header::Header;

use super::array::{Array, Element, Layout};
use super::stream::Stream;
use crate::error::quoted;
use crate::{Error, Result};

const LONGEST_TEXT: usize = 1 << 16;

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\x93NUMPY")
}

pub(super) fn read(mut stream: Stream<'_>) -> Result<Array> {
    let name = stream.name();
    let header = Header::from_reader(&mut stream)
        .map_err(|error| Error::in_file(name, format!("its .npy header is damaged: {error}")))?;
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    let element = descriptor.get(1..).and_then(element).ok_or_else(|| {
        let found = quoted(&header.type_descriptor.to_string());
        let way_out = "convert it with `astype` to float32, float64, an integer type or str";
        Error::in_file(name, format!("values of type {found} are not read; {way_out}"))
    })?;
    let layout = Layout {
        element,
        big_endian: descriptor.starts_with('>'),
        column_major: header.layout.is_fortran(),
        shape: header.shape,
    };
    Array::read(stream, &layout)
}

fn element(code: &str) -> Option<Element> {
    Some(match code {
        "b1" | "u1" => Element::U8,
        "i1" => Element::I8,
        "u2" => Element::U16,
        "i2" => Element::I16,
        "u4" => Element::U32,
        "i4" => Element::I32,
        "u8" => Element::U64,
        "i8" => Element::I64,
        "f4" => Element::F32,
        "f8" => Element::F64,
        _ => {
            let length = code.strip_prefix('U')?.parse().ok();
            Element::Text(length.filter(|length| (1..=LONGEST_TEXT).contains(length))?)
        }
    })
}
