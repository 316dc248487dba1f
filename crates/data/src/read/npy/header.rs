//! What the header of a `.npy` file says.

use ndarray_npy::npy::header::Header;

use crate::read::array::{Element, Layout};
use crate::read::limits::{LONGEST_NPY_TEXT, MOST_NPY_BRACKETS};
use crate::read::stream::Stream;
use crate::{Error, Result, quoted};

pub(in crate::read) fn layout(stream: &mut Stream<'_>) -> Result<Layout> {
    let name = stream.name();
    let header = Header::from_reader(&mut &header_bytes(stream)?[..])
        .map_err(|error| Error::in_file(name, format!("its .npy header is damaged: {error}")))?;
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    let element = descriptor.get(1..).and_then(element).ok_or_else(|| {
        let found = quoted(&header.type_descriptor.to_string());
        let way_out = "convert it with `astype` to float32, float64, an integer type or str";
        Error::in_file(name, format!("values of type {found} are not read; {way_out}"))
    })?;
    Ok(Layout {
        element,
        big_endian: descriptor.starts_with('>'),
        column_major: header.layout.is_fortran(),
        shape: header.shape,
    })
}

/// The header with all before it, once it is known to be small and flat enough for its parser.
fn header_bytes(stream: &mut Stream<'_>) -> Result<Vec<u8>> {
    let start = if stream.head().get(6) == Some(&1) { 10 } else { 12 };
    let mut bytes = vec![0; start];
    stream.fill(&mut bytes)?;
    let length = bytes[8..].iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    if length <= LONGEST_NPY_TEXT {
        bytes.resize(start + length, 0);
        stream.fill(&mut bytes[start..])?;
    }
    let brackets = bytes[start..].iter().filter(|byte| b"([{".contains(byte)).count();
    if length > LONGEST_NPY_TEXT || brackets > MOST_NPY_BRACKETS {
        let reason = "its .npy header is too long or too nested for an array of plain numbers";
        return Err(Error::in_file(stream.name(), reason));
    }
    Ok(bytes)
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
        "f2" => Element::F16,
        "f4" => Element::F32,
        "f8" => Element::F64,
        _ => {
            let length = code.strip_prefix('U')?.parse().ok();
            Element::Text(length.filter(|length| (1..=LONGEST_NPY_TEXT).contains(length))?)
        }
    })
}
