//! A table that is saved as a folder of Parquet files, as Spark, Dask and Arrow do.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use learnable_core::quoted;

use super::parquet::ParquetFile;
use super::store::Store;
use crate::read::limits::DEEPEST_FOLDER;
use crate::read::stream::{Container, Stream};
use crate::{Error, Result};

/// Hive's name for the folder of the rows that have no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// The logs of table formats that leave their deleted rows in the folder.
const LOGS: [(&str, &str); 2] = [("_delta_log", "Delta"), (".hoodie", "Hudi")];

/// The columns that folders such as `year=2024` give to the files in them.
pub(super) type Keys = Vec<(String, Option<String>)>;

pub(super) struct Member {
    pub(super) path: PathBuf,
    pub(super) keys: Keys,
}

impl Member {
    pub(super) fn open(&self) -> Result<ParquetFile> {
        let name = self.path.to_string_lossy();
        let file = File::open(&self.path).map_err(|cause| Error::io(&name, cause))?;
        let is_parquet = Stream::any(&file, &name)?.container() == Some(Container::Parquet);
        if !is_parquet {
            let reason =
                "this is not a Parquet file, and a folder is read only if it holds nothing else";
            return Err(Error::in_file(name, reason));
        }
        ParquetFile::open(Store::of_file(file).map_err(|cause| Error::io(&name, cause))?, &name)
    }
}

/// The files under `folder`, in which `part-2` comes before `part-10`.
pub(super) fn members(folder: &Path) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    add_members(folder, &Keys::new(), DEEPEST_FOLDER, &mut members)?;
    Ok(members)
}

fn add_members(folder: &Path, keys: &Keys, depth: usize, members: &mut Vec<Member>) -> Result<()> {
    let refusal = |reason: String| Error::in_file(folder.display(), reason);
    let too_deep = || refusal(format!("folders are nested more than {DEEPEST_FOLDER} deep"));
    let depth = depth.checked_sub(1).ok_or_else(too_deep)?;
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|cause| Error::io(folder.display(), cause))?;
    entries.sort_by_cached_key(|it| (natural_order(&it.file_name().to_string_lossy()), it.path()));
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if let Some((_, format)) = LOGS.iter().find(|(log, _)| *log == name) {
            return Err(refusal(format!(
                "this is a {format} table, whose files may hold deleted rows; export it as Parquet"
            )));
        }
        let key = name.split_once('=').filter(|_| path.is_dir());
        if name.starts_with('.') || name.starts_with('_') && key.is_none() {
            continue;
        }
        let mut keys = keys.clone();
        keys.extend(
            key.map(|(key, value)| (unescaped(key), (value != NO_VALUE).then(|| unescaped(value)))),
        );
        if path.is_dir() {
            add_members(&path, &keys, depth, members)?;
        } else if path.is_file() {
            members.push(Member { path, keys });
        } else {
            return Err(refusal(format!("{} is neither a file nor a folder", quoted(&name))));
        }
    }
    Ok(())
}

/// A key by which the numbers within names compare by their value.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            (digits.len(), digits.to_vec())
        }
        false => (usize::MAX, run.to_vec()),
    };
    runs.map(key).collect()
}

/// `a%2Fb` is `a/b`.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|code| u8::from_str_radix(code, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
