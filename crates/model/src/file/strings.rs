//! Writes each name and level once, however many parts of a model keep it.
//!
//! This is CBOR's registered extension *stringref*. Under tag 256, every string that is longer
//! than a reference to it gets the next number, and tag 25 with a number stands for that string.

use std::collections::HashMap;
use std::io::{self, Read};

const NAMESPACE: &[u8] = &[0xd9, 1, 0];
const REFERENCE: &[u8] = &[0xd8, 25];

/// CBOR's major types.
const NUMBER: u8 = 0;
const BYTES: u8 = 2;
const TEXT: u8 = 3;

/// A longer string is never referred to, so that a small file cannot ask for much memory.
const LONGEST_SHARED: usize = 256;

/// The head of a CBOR item, and its content if it is a string. Nesting does not matter here.
struct Token<'a> {
    bytes: &'a [u8],
    major: u8,
    /// A number's value, or a string's length.
    argument: u64,
}

impl<'a> Token<'a> {
    fn take(cbor: &mut &'a [u8]) -> Option<Self> {
        let (major, info) = (cbor.first()? >> 5, cbor.first()? & 31);
        let width = if let 24..28 = info { 1 << (info - 24) } else { 0 };
        let argument = match cbor.get(1..=width)? {
            [] => info.into(),
            digits => digits.iter().fold(0, |number, &digit| number << 8 | u64::from(digit)),
        };
        let content = if let BYTES | TEXT = major { argument.try_into().ok()? } else { 0 };
        Some(Self { bytes: cbor.split_off(..(1 + width).checked_add(content)?)?, major, argument })
    }

    /// Whether this is a string that gets the number `next`.
    fn is_numbered(&self, next: usize) -> bool {
        let least = match next as u64 {
            ..24 => 3,
            24..0x100 => 4,
            0x100..0x1_0000 => 5,
            0x1_0000..0x1_0000_0000 => 7,
            _ => 11,
        };
        matches!(self.major, BYTES | TEXT) && self.argument >= least
    }

    fn may_be_shared(&self) -> bool {
        self.major == TEXT && self.bytes.len() <= LONGEST_SHARED
    }
}

/// Adds `cbor` to `file`, with references in place of repeated texts.
pub(super) fn write_shared(mut cbor: &[u8], file: &mut Vec<u8>) -> io::Result<()> {
    let (mut numbers, mut next) = (HashMap::new(), 0);
    file.extend(NAMESPACE);
    while let Some(token) = Token::take(&mut cbor) {
        if token.may_be_shared() {
            if let Some(number) = numbers.get(token.bytes) {
                file.extend(REFERENCE);
                ciborium::into_writer(number, &mut *file).map_err(io::Error::other)?;
                continue;
            }
            numbers.extend(token.is_numbered(next).then_some((token.bytes, next)));
        }
        next += usize::from(token.is_numbered(next));
        file.extend(token.bytes);
    }
    Ok(())
}

/// Reads a body with every reference replaced by its text.
pub(super) struct Unshared<'a> {
    piece: &'a [u8],
    later: std::vec::IntoIter<&'a [u8]>,
}

impl<'a> Unshared<'a> {
    /// `None` if `body` is not well-formed. It may be plain CBOR, as in formats 1 and 2.
    pub(super) fn new(body: &'a [u8]) -> Option<Self> {
        let (mut pieces, mut strings) = (Vec::new(), Vec::new());
        let Some(mut rest) = body.strip_prefix(NAMESPACE) else {
            return Some(Self { piece: body, later: pieces.into_iter() });
        };
        let mut plain = rest;
        while !rest.is_empty() {
            if let Some(mut after) = rest.strip_prefix(REFERENCE) {
                let number = Token::take(&mut after).filter(|token| token.major == NUMBER)?;
                let text: &Token<'_> = strings.get(usize::try_from(number.argument).ok()?)?;
                let text = text.may_be_shared().then_some(text.bytes)?;
                pieces.extend([&plain[..plain.len() - rest.len()], text]);
                (plain, rest) = (after, after);
            } else {
                let token = Token::take(&mut rest)?;
                strings.extend(token.is_numbered(strings.len()).then_some(token));
            }
        }
        pieces.push(plain);
        Some(Self { piece: &[], later: pieces.into_iter() })
    }
}

impl Read for Unshared<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.is_empty() {
            self.piece = self.later.find(|piece| !piece.is_empty()).unwrap_or_default();
        }
        self.piece.read(buffer)
    }
}
