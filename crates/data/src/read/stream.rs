//! A named source of bytes, unpacked if it is gzipped.

use std::io::{self, BufReader, Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

const GZIP: &[u8] = b"\x1f\x8b";

/// Files that people bring and that are not read, each with the way out.
const FOREIGN: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "a zip archive, such as .xlsx or .npz; save it as CSV or .npy, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"PAR1", "a Parquet file; save it as CSV"),
    (b"BZh9", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
];

pub(super) struct Stream<'a> {
    name: &'a str,
    /// The first bytes, which `bytes` will still yield.
    head: Vec<u8>,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(input: impl Read + 'a, name: &'a str) -> Result<Self> {
        let mut stream = Self::peeked(Box::new(input), name)?;
        if stream.head.starts_with(GZIP) {
            stream = Self::peeked(Box::new(MultiGzDecoder::new(stream.bytes)), name)?;
        }
        match FOREIGN.iter().find(|(magic, _)| stream.head.starts_with(magic)) {
            Some((_, what)) => Err(Error::in_file(name, format!("this is {what}"))),
            None => Ok(stream),
        }
    }

    fn peeked(mut bytes: Box<dyn Read + 'a>, name: &'a str) -> Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(16).read_to_end(&mut head).map_err(|cause| failure(name, cause))?;
        let bytes = Box::new(Cursor::new(head.clone()).chain(BufReader::new(bytes)));
        Ok(Self { name, head, bytes })
    }

    pub(super) fn name(&self) -> &'a str {
        self.name
    }

    pub(super) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.bytes.read_exact(buffer).map_err(|cause| failure(self.name, cause))
    }

    /// Reading to the end is also what makes gzip compare its checksum.
    pub(super) fn require_end(&mut self) -> Result<()> {
        match self.bytes.read(&mut [0]).map_err(|cause| failure(self.name, cause))? {
            0 => Ok(()),
            _ => Err(Error::in_file(self.name, "there is more data than the header announces")),
        }
    }

    /// All of the stream as text whose lines end in `\n`.
    pub(super) fn into_text(self, encoding: Option<&str>) -> Result<String> {
        let known = |label: &str| {
            let expected = "the name of an encoding, such as `windows-1252` or `utf-16le`";
            Encoding::for_label(label.as_bytes())
                .ok_or_else(|| learnable_core::Error::setting("encoding", label, expected))
        };
        let mut bytes = Vec::new();
        DecodeReaderBytesBuilder::new()
            .encoding(encoding.map(known).transpose()?)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(self.bytes)
            .read_to_end(&mut bytes)
            .map_err(|cause| failure(self.name, cause))?;

        let not_text = |before: &[u8], fault: &str| {
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            let reason = format!("{fault}; save the file as UTF-8, or set the option `encoding`");
            Error::on_line(self.name, line, reason)
        };
        let text = String::from_utf8(bytes).map_err(|error| {
            not_text(
                &error.as_bytes()[..error.utf8_error().valid_up_to()],
                "this is not UTF-8 text, but perhaps `windows-1252`",
            )
        })?;
        if let Some(at) = text.find('\0') {
            return Err(not_text(
                &text.as_bytes()[..at],
                "there is a NUL byte, as in `utf-16le` text",
            ));
        }
        Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

fn failure(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::in_file(name, "the file is cut short"),
        _ => Error::io(name, cause),
    }
}
