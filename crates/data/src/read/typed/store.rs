//! Bytes that several threads read at once, each at its own place.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

#[derive(Clone)]
pub(in crate::read) enum Store {
    /// With its length.
    File(Arc<File>, u64),
    /// What came through a pipe, since these formats are read from their end.
    Memory(Bytes),
}

/// A place in a [`Store`].
pub(in crate::read) struct Cursor {
    store: Store,
    place: u64,
}

impl Store {
    pub(in crate::read) fn of_file(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self::File(file.into(), length))
    }

    pub(super) fn at(&self, place: u64) -> Cursor {
        Cursor { store: self.clone(), place }
    }

    pub(super) fn ends_with(&self, mark: &[u8]) -> bool {
        let start = self.len().saturating_sub(mark.len() as u64);
        self.get_bytes(start, mark.len()).is_ok_and(|end| end == mark)
    }
}

impl Length for Store {
    fn len(&self) -> u64 {
        match self {
            Self::File(_, length) => *length,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }
}

impl ChunkReader for Store {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part lies beyond the end".into()));
        }
        if let Self::Memory(bytes) = self {
            return bytes.get_bytes(start, length);
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.store {
            #[cfg(unix)]
            Store::File(file, _) => {
                std::os::unix::fs::FileExt::read_at(&**file, buffer, self.place)
            }
            #[cfg(windows)]
            Store::File(file, _) => {
                std::os::windows::fs::FileExt::seek_read(&**file, buffer, self.place)
            }
            Store::Memory(bytes) => {
                bytes.get(self.place as usize..).unwrap_or_default().read(buffer)
            }
        }?;
        self.place += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let place = match to {
            SeekFrom::Start(place) => Some(place),
            SeekFrom::End(step) => self.store.len().checked_add_signed(step),
            SeekFrom::Current(step) => self.place.checked_add_signed(step),
        };
        self.place = place.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.place)
    }
}
