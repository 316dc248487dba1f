//! A named source of bytes, unpacked if it is gzipped.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

use super::limits::{FREE_EXPANSION, MOST_EXPANSION};
use crate::{Error, Result};

const GZIP: &[u8] = b"\x1f\x8b";

/// Enough to reach the mark of a tar archive.
const HEAD: u64 = 265;

/// The formats that another library decodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
    /// Or another zip archive.
    Workbook,
}

impl Container {
    fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [b'P', b'A', b'R', b'1', ..] if is_binary(head) => Self::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Self::ArrowFile,
            [0xff, 0xff, 0xff, 0xff, ..] => Self::ArrowStream,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Workbook,
            _ => return None,
        })
    }

    pub(super) fn called(self) -> &'static str {
        match self {
            Self::Parquet => "a Parquet file",
            Self::ArrowFile | Self::ArrowStream => "an Arrow file",
            Self::Workbook => "a workbook or another zip archive",
        }
    }
}

/// A table's first column may well be called `PAR1`.
fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// What the file that starts with `head` is, and the way out, if it is of a kind that is not read.
fn foreign(head: &[u8]) -> Option<&'static str> {
    let is_tar = matches!(head.get(257..), Some(b"ustar\x0000" | b"ustar  \0"));
    Some(match head {
        [b'F', b'E', b'A', b'1', ..] if is_binary(head) => {
            "Feather's version 1; save it as version 2"
        }
        [b'P', b'A', b'R', b'E', ..] if is_binary(head) => {
            "an encrypted Parquet file; save it without a key"
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => "compressed with bzip2; unpack it first",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "compressed with xz; unpack it first",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "compressed with zstd; unpack it first",
        _ if is_tar => "a tar archive, such as .tgz; unpack it, and name one of its files",
        _ => return None,
    })
}

pub(super) struct Stream<'a> {
    name: &'a str,
    /// The first bytes, which `bytes` will still yield.
    head: Vec<u8>,
    is_gzipped: bool,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Stream<'a> {
    /// Of text or an array.
    pub(super) fn new(input: impl Read + 'a, name: &'a str) -> Result<Self> {
        let stream = Self::any(input, name)?;
        match stream.container().map(Container::called) {
            Some(what) => {
                Err(Error::in_file(name, format!("this is {what}, which is not read here")))
            }
            None => Ok(stream),
        }
    }

    /// Of any format that is read.
    pub(super) fn any(input: impl Read + 'a, name: &'a str) -> Result<Self> {
        let mut stream = Self::peeked(Box::new(input), name)?;
        if stream.head.starts_with(GZIP) {
            stream = Self::peeked(Box::new(Unpacked::new(stream.bytes)), name)?;
            stream.is_gzipped = true;
        }
        match foreign(&stream.head) {
            Some(what) => Err(Error::in_file(name, format!("this is {what}"))),
            None => Ok(stream),
        }
    }

    fn peeked(mut bytes: Box<dyn Read + 'a>, name: &'a str) -> Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD).read_to_end(&mut head).map_err(|cause| failure(name, cause))?;
        let bytes = Box::new(Cursor::new(head.clone()).chain(BufReader::new(bytes)));
        Ok(Self { name, head, is_gzipped: false, bytes })
    }

    pub(super) fn name(&self) -> &'a str {
        self.name
    }

    pub(super) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(super) fn container(&self) -> Option<Container> {
        Container::of(&self.head)
    }

    pub(super) fn is_gzipped(&self) -> bool {
        self.is_gzipped
    }

    #[cfg(any(feature = "arrow", feature = "excel"))]
    pub(super) fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.bytes.read_to_end(&mut bytes).map_err(|cause| failure(self.name, cause))?;
        Ok(bytes)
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
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

/// Unpacks gzip, and stops at a file that was made to fill the memory.
struct Unpacked<R> {
    /// That of the current member. The limit that is left tells how much has been read.
    decoder: Option<GzDecoder<BufReader<io::Take<R>>>>,
    produced: u64,
}

impl<R: Read> Unpacked<R> {
    fn new(packed: R) -> Self {
        Self { decoder: Some(GzDecoder::new(BufReader::new(packed.take(u64::MAX)))), produced: 0 }
    }

    /// Starts on the next member, if any follows the zeros with which tapes and `tar` pad a file.
    fn advance(&mut self) -> io::Result<()> {
        let Some(mut rest) = self.decoder.take().map(GzDecoder::into_inner) else { return Ok(()) };
        while !rest.fill_buf()?.is_empty() {
            match rest.buffer().iter().take_while(|&&byte| byte == 0).count() {
                0 => {
                    self.decoder = Some(GzDecoder::new(rest));
                    break;
                }
                zeros => rest.consume(zeros),
            }
        }
        Ok(())
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = self.decoder.as_mut().filter(|_| !buffer.is_empty()) {
            let consumed = u64::MAX - decoder.get_ref().get_ref().limit();
            if self.produced > FREE_EXPANSION.max(consumed.saturating_mul(MOST_EXPANSION)) {
                return Err(io::Error::other(format!(
                    "it unpacks to over {MOST_EXPANSION} times its size; if that is right, unpack it first"
                )));
            }
            match decoder.read(buffer)? {
                0 => self.advance()?,
                count => {
                    self.produced += count as u64;
                    return Ok(count);
                }
            }
        }
        Ok(0)
    }
}

pub(super) fn failure(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::in_file(name, "the file is cut short"),
        _ => Error::io(name, cause),
    }
}
