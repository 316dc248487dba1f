//! A stream as text, a few whole lines at a time.

use std::io::Read;

use encoding_rs::{Encoding, GB18030, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::limits::LONGEST_LINE;
use super::stream::{Stream, failure};
use crate::{Error, Result};

pub(super) struct Lines<'a> {
    name: &'a str,
    decoded: Box<dyn Read + 'a>,
    /// `None` is UTF-8, whose bytes are passed on as they are, and checked here.
    encoding: Option<&'static Encoding>,
    /// The start of a line whose end has not been read.
    unfinished: Vec<u8>,
    /// The number of the next line, from 1.
    line: usize,
    has_ended: bool,
}

/// Lines that end in `\n`, but perhaps for the file's last.
pub(super) struct Passage {
    pub(super) text: String,
    pub(super) first_line: usize,
    pub(super) is_last: bool,
}

impl Passage {
    /// Adds the lines that come `next`.
    pub(super) fn extend(&mut self, next: Self) {
        self.text.push_str(&next.text);
        self.is_last = next.is_last;
    }

    /// Drops the lines in the first `length` bytes.
    pub(super) fn consume(&mut self, length: usize) {
        self.first_line += count_lines(&self.text.as_bytes()[..length]);
        self.text.drain(..length);
    }
}

impl<'a> Lines<'a> {
    pub(super) fn new(stream: Stream<'a>, encoding: Option<&str>) -> Result<Self> {
        let known = |label: &str| {
            let expected = "the name of an encoding, such as `windows-1252` or `utf-16le`";
            Encoding::for_label(label.as_bytes())
                .ok_or_else(|| learnable_core::Error::setting("encoding", label, expected))
        };
        let name = stream.name();
        let marked = Encoding::for_bom(stream.head()).map(|(encoding, _)| encoding);
        let encoding = marked.or(encoding.map(known).transpose()?).filter(|&it| it != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(stream);
        Ok(Self {
            name,
            decoded: Box::new(decoded),
            encoding,
            unfinished: Vec::new(),
            line: 1,
            has_ended: false,
        })
    }

    /// The whole lines in about `size` more bytes, and at least one if the file has one.
    pub(super) fn next(&mut self, size: usize) -> Result<Passage> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        while !self.has_ended {
            let start = bytes.len().saturating_sub(1);
            bytes.reserve(size.min(LONGEST_LINE));
            let read = self.decoded.by_ref().take(size as u64).read_to_end(&mut bytes);
            self.has_ended = read.map_err(|cause| failure(self.name, cause))? < size;
            // The last byte is left, since a `\r` there may have a `\n` to come.
            let searched = &bytes[start..bytes.len().saturating_sub(1)];
            match searched.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
                _ if self.has_ended => {}
                Some(at) => {
                    let is_pair = bytes[start + at..].starts_with(b"\r\n");
                    self.unfinished = bytes.split_off(start + at + 1 + usize::from(is_pair));
                    break;
                }
                None if bytes.len() > LONGEST_LINE => return Err(too_long(self.name, self.line)),
                None => {}
            }
        }
        let (text, first_line) = (self.checked(bytes)?, self.line);
        let is_too_long = |line: &str| line.len() > LONGEST_LINE;
        if is_too_long(&text)
            && let Some(place) = text.lines().position(is_too_long)
        {
            return Err(too_long(self.name, first_line + place));
        }
        self.line += count_lines(text.as_bytes());
        Ok(Passage { text, first_line, is_last: self.has_ended })
    }

    /// `passage` with all the lines after it.
    pub(super) fn finish(&mut self, mut passage: Passage) -> Result<Passage> {
        while !passage.is_last {
            passage.extend(self.next(super::PART_SIZE)?);
        }
        Ok(passage)
    }

    fn checked(&self, bytes: Vec<u8>) -> Result<String> {
        let not_text = |before: &[u8], fault: &str| {
            let reason = format!("{fault}; save the file as UTF-8, or set the option `encoding`");
            Error::on_line(self.name, self.line + count_lines(before), reason)
        };
        let text = String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            not_text(before, "this is not UTF-8 text, but perhaps `windows-1252`")
        })?;
        // One pass that vectorises spares most files the three below.
        let is_plain = |byte: u8| byte.is_ascii() & (byte != 0) & (byte != b'\r');
        if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            return Ok(text);
        }
        if let Some(at) = text.find('\0') {
            let fault = "there is a NUL byte, as in `utf-16le` text";
            return Err(not_text(&text.as_bytes()[..at], fault));
        }
        // The decoder puts one character for all bad bytes, which would make different names one.
        // Encodings of all Unicode can hold that character in its own right.
        if let Some(encoding) = self.encoding
            && ![UTF_16LE, UTF_16BE, GB18030].contains(&encoding)
            && let Some(at) = text.find(char::REPLACEMENT_CHARACTER)
        {
            let fault = format!("this is not {} text", encoding.name());
            return Err(not_text(&text.as_bytes()[..at], &fault));
        }
        // Systems differ in whether they save an accent apart from its letter.
        let text = if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() };
        Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
    }
}

fn count_lines(bytes: &[u8]) -> usize {
    // Counts that fit a byte vectorise far better.
    let count =
        |block: &[u8]| block.iter().map(|&byte| u8::from(byte == b'\n')).fold(0, u8::wrapping_add);
    bytes.chunks(128).map(|block| usize::from(count(block))).sum()
}

pub(super) fn too_long(file: &str, line: usize) -> Error {
    let reason =
        format!("the row is longer than {} MiB, or a quote is not closed", LONGEST_LINE >> 20);
    Error::on_line(file, line, reason)
}
