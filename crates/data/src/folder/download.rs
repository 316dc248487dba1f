//! Fills the data folder from the sets' public addresses.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use learnable_core::Context;
use sha2::{Digest, Sha256};
use tempfile::Builder;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

use super::catalogue::{Check, Conversion, Source};
use super::sets::usps_part;
use super::{DataFolder, LargeSet};
use crate::read::Reader;
use crate::{Dataset, Error, Result};

/// Several times the largest file, so that a server cannot fill the memory.
const MOST_BYTES: u64 = 64 << 20;

/// How long a server may be silent.
const PATIENCE: Duration = Duration::from_secs(60);

fn configuration(patience: Duration) -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, but these files are public")]
    let provider = rustls::crypto::ring::default_provider().into();
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        // It holds for each redirect too.
        .https_only(true)
        // If another crate turns on ureq's `gzip`, a `.gz` file could arrive unpacked, and fail its hash.
        .accept_encoding("identity")
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_global(Some(Duration::from_secs(30 * 60)))
}

impl DataFolder {
    /// Downloads those files of `set` that are not here yet, reporting bytes to the observer.
    ///
    /// A file appears only once it is whole and has passed its check: a SHA-256 hash or, for USPS,
    /// which has no published hash, its shape and class counts.
    ///
    /// Requests and their redirects use HTTPS only, and trust Mozilla's root certificates, which
    /// are compiled in, and not the system's. The first of `ALL_PROXY`, `HTTPS_PROXY` and
    /// `HTTP_PROXY` that is set names an HTTP proxy, and `NO_PROXY` the exceptions. A download
    /// fails after a minute of silence or half an hour in all, and is not resumed.
    ///
    /// # Errors
    /// If a request, a check or a write fails. Files that were finished before stay.
    pub fn download(&self, set: LargeSet, context: &Context) -> Result<()> {
        let agent = configuration(PATIENCE).build().into();
        set.sources().iter().try_for_each(|source| self.fetch(&agent, source, context))
    }

    fn fetch(&self, agent: &Agent, source: &Source, context: &Context) -> Result<()> {
        let path = self.root.join(source.path);
        if path.exists() {
            return Ok(());
        }
        let bytes = receive(agent, source, context)?;
        source.check.apply(&bytes).map_err(|reason| source.failure(reason))?;
        store(&path, &source.conversion, &bytes).map_err(|cause| Error::io(path.display(), cause))
    }
}

impl Source {
    fn failure(&self, reason: impl ToString) -> Error {
        Error::Download { url: self.url.into(), reason: reason.to_string() }
    }
}

fn receive(agent: &Agent, source: &Source, context: &Context) -> Result<Vec<u8>> {
    let body = agent.get(source.url).call().map_err(|error| source.failure(error))?.into_body();
    let total = body.content_length().map(|length| length as usize);
    let mut reader = body.into_with_config().limit(MOST_BYTES).reader();
    let task = format!("bytes of {}", source.path);
    let mut bytes = Vec::new();
    loop {
        context.report(&task, bytes.len(), total)?;
        let piece = reader.by_ref().take(1 << 16).read_to_end(&mut bytes);
        if piece.map_err(|error| source.failure(error))? == 0 {
            return Ok(bytes);
        }
    }
}

impl Check {
    fn apply(&self, bytes: &[u8]) -> Result<(), String> {
        match self {
            Self::Sha256(expected) => match format!("{:x}", Sha256::digest(bytes)) {
                found if found == *expected => Ok(()),
                found => Err(format!("its SHA-256 is {found}, but should be {expected}")),
            },
            Self::UspsCounts(counts) => {
                let (features, labels) = (Reader::new().table(bytes, "the file"))
                    .and_then(|table| usps_part(&table))
                    .map_err(|error| error.to_string())?;
                let set =
                    Dataset::labelled(features, &labels).map_err(|error| error.to_string())?;
                let found = (set.sample().n_features(), set.sample().class_totals());
                if found == (256, counts.map(|count| count as f64).to_vec()) {
                    return Ok(());
                }
                Err(format!("its width and class counts are {found:?}, not (256, {counts:?})"))
            }
        }
    }
}

/// Writes beside `path` and then renames, so that no reader meets half a file.
fn store(path: &Path, conversion: &Conversion, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    match conversion {
        Conversion::None => file.write_all(bytes)?,
        Conversion::Gzip => {
            let mut packer = GzEncoder::new(&mut file, Compression::default());
            packer.write_all(bytes)?;
            packer.finish()?;
        }
        Conversion::LabelLast(header) => {
            let text = String::from_utf8_lossy(bytes);
            let rows = text.lines().filter_map(|line| line.split_once(','));
            let rows: String = rows.map(|(label, rest)| format!("{rest},{label}\n")).collect();
            write!(file, "{header}\n{rows}")?;
        }
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests;
