//! IDX: two zero bytes, a type, the number of axes, their lengths, and the values, all big-endian.

use super::array::{Element, Layout};
use super::stream::Stream;
use crate::{Error, Result};

pub(super) fn recognises(head: &[u8]) -> bool {
    element(head).is_some()
}

pub(super) fn layout(stream: &mut Stream<'_>) -> Result<Layout> {
    let element = element(stream.head())
        .ok_or_else(|| Error::in_file(stream.name(), "this is not an IDX file"))?;
    let mut word = [0; 4];
    stream.fill(&mut word)?;
    let axes = word[3];
    let shape = (0..axes)
        .map(|_| stream.fill(&mut word).map(|()| u32::from_be_bytes(word) as usize))
        .collect::<Result<_>>()?;
    Ok(Layout { shape, element, big_endian: true, column_major: false })
}

fn element(head: &[u8]) -> Option<Element> {
    match head {
        [0, 0, 0x08, ..] => Some(Element::U8),
        [0, 0, 0x09, ..] => Some(Element::I8),
        [0, 0, 0x0B, ..] => Some(Element::I16),
        [0, 0, 0x0C, ..] => Some(Element::I32),
        [0, 0, 0x0D, ..] => Some(Element::F32),
        [0, 0, 0x0E, ..] => Some(Element::F64),
        _ => None,
    }
}
