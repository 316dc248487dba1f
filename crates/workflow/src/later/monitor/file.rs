//! The state file: a line that names it, a version, the state as CBOR, and a CRC-32 of all that.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use learnable_core::prelude::*;
use learnable_model::Refusal;
use learnable_model::internal::{plain_file, replace_file};

use super::{Batch, Monitor, MonitorStatus, State};
use crate::Notify;

const MAGIC: &[u8] = b"\x89LEARNABLE MONITOR\r\n";
const VERSION: u32 = 1;
/// Far above any state. A data file that was named by mistake may be huge.
const MOST_BYTES: u64 = 1 << 24;
/// Each try that fails means that another run has ended.
const MOST_TRIES: usize = 10_000;

impl Monitor {
    /// What its state file holds, which every later release opens.
    ///
    /// # Errors
    /// If the state cannot be encoded.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Some(state) = &self.0 else { return Ok(Vec::new()) };
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()].concat();
        ciborium::into_writer(state, &mut bytes).map_err(Error::other)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The monitor whose state these are. No bytes at all are those of a new one.
    ///
    /// # Errors
    /// If they are something else, are damaged, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::new());
        }
        let damaged =
            || Error::data("the state is damaged or cut short; remove it to start afresh");
        let foreign = || Error::data("this is not a monitor's state, and was left as it is");
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (body, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum)
        {
            return Err(damaged());
        }
        if u32::from_le_bytes(*version) > VERSION {
            return Err(Error::data("a later release wrote the state; upgrade this one"));
        }
        ciborium::from_reader::<State, _>(body)
            .map(|state| Self(Some(state)))
            .map_err(|_| damaged())
    }

    /// Lets the monitor whose state is at `path` [`take`](Self::take) a batch, or a new one if there
    /// is no such file. Runs on one file take turns, and one that fails or is killed changes nothing.
    ///
    /// # Errors
    /// As `take` and [`from_bytes`](Self::from_bytes), or if the file cannot be written.
    pub fn take_at(
        path: impl AsRef<Path>,
        batch: &Batch,
        context: &Context,
        notify: Notify<'_>,
    ) -> Result<MonitorStatus> {
        let path = path.as_ref();
        let mut update = || {
            // A bad option should not leave a file behind.
            State::new(batch)?;
            let (_lock, bytes) = locked(path).map_err(Error::other)?;
            let mut monitor = Self::from_bytes(&bytes)?;
            let status = monitor.take(batch, context, notify)?;
            let bytes = monitor.to_bytes()?;
            replace_file(path, |file| file.write_all(&bytes)).map_err(Error::other)?;
            Ok(status)
        };
        update().map_err(|error| match Refusal::of(&error) {
            Some(_) => error,
            None => Error::data(format!("{}: {error}", path.display())),
        })
    }
}

/// The file at `path`, which no other run can lock while it is open, and its contents.
fn locked(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let path = plain_file(path)?.ok_or_else(|| io::Error::other("a state must be a plain file"))?;
    for _ in 0..MOST_TRIES {
        let file = File::options().read(true).append(true).create(true).open(&path)?;
        file.lock()?;
        let mut bytes = Vec::new();
        (&file).take(MOST_BYTES).read_to_end(&mut bytes)?;
        // The run that had the lock has put another file in this one's place, and no two states are equal.
        let is_foreign = !bytes.is_empty() && !bytes.starts_with(MAGIC);
        if is_foreign || bytes.len() as u64 == MOST_BYTES || fs::read(&path)? == bytes {
            return Ok((file, bytes));
        }
    }
    Err(io::Error::other("other runs keep changing it"))
}
