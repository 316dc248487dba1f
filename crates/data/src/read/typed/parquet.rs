//! One Parquet file, whose columns are decoded side by side.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Compression, Encoding, Type};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::Length;
use rayon::prelude::*;

use super::store::Store;
use super::{Batch, Batches, Pick, least_share, require_likely_size, rows_in_part};
use crate::read::damage::{damaged, decoding};
use crate::{Error, Result};

/// Columns differ in their cost, so there are more decoders than threads.
const DECODERS_A_THREAD: usize = 4;

pub(super) struct ParquetFile {
    name: String,
    store: Store,
    footer: ArrowReaderMetadata,
    /// The types as they are read.
    pub(super) schema: SchemaRef,
    /// For each field, the first of the file's columns that belong to it.
    leaves: Vec<usize>,
    pub(super) n_rows: usize,
}

/// The rows that are left.
struct Groups {
    file: ParquetFile,
    /// Those that are wanted, ascending.
    fields: Vec<usize>,
    part_size: usize,
    next_group: usize,
    /// Of `n` decoders of the current group of rows, each has every `n`th field.
    decoders: Vec<ParquetRecordBatchReader>,
    rows_left: usize,
    batch_rows: usize,
}

impl ParquetFile {
    pub(super) fn open(store: Store, name: &str) -> Result<Self> {
        if !store.ends_with(b"PAR1") {
            return Err(damaged(name, "it does not end as a Parquet file does"));
        }
        let footer =
            decoding(name, || ArrowReaderMetadata::load(&store, ArrowReaderOptions::new()))?;
        let (groups, columns) = (footer.metadata().row_groups(), footer.parquet_schema());
        let mut counts = groups.iter().map(|group| usize::try_from(group.num_rows()).ok());
        let n_rows = (counts.try_fold(0usize, |sum, count| sum.checked_add(count?)))
            .filter(|&sum| usize::try_from(footer.metadata().file_metadata().num_rows()) == Ok(sum))
            .ok_or_else(|| damaged(name, "its counts of rows differ"))?;
        require_likely_size(name, n_rows, columns.num_columns(), store.len())?;

        let mut leaves = vec![usize::MAX; footer.schema().fields().len()];
        for leaf in (0..columns.num_columns()).rev() {
            let field = leaves.get_mut(columns.get_column_root_idx(leaf));
            *field.ok_or_else(|| damaged(name, "a column has no name"))? = leaf;
        }
        let retyped = footer.schema().fields().iter().zip(&leaves).map(|(field, &leaf)| {
            let physical = columns.columns().get(leaf).map(|column| column.physical_type());
            Field::clone(field).with_data_type(type_to_read(field.data_type(), physical))
        });
        let schema =
            Schema::new_with_metadata(Vec::from_iter(retyped), footer.schema().metadata().clone());
        Ok(Self { name: name.into(), schema: schema.into(), store, footer, leaves, n_rows })
    }

    /// The cells of the `picks`, which ascend.
    pub(super) fn batches(mut self, picks: &[Pick], part_size: usize) -> Result<Batches<'static>> {
        let mut fields = Vec::from_iter(self.schema.fields().iter().map(|it| Field::clone(it)));
        for &Pick { field, is_kept } in picks {
            self.require_readable(field)?;
            // Each distinct text is then looked at once, and not in every row.
            if !is_kept && is_string(fields[field].data_type()) && self.chunks(field).all(is_coded)
            {
                fields[field].set_data_type(coded_strings());
            }
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        let metadata = self.footer.metadata().clone();
        self.footer = decoding(&self.name, || ArrowReaderMetadata::try_new(metadata, options))?;
        let fields = picks.iter().map(|pick| pick.field).collect();
        let (next_group, decoders, rows_left, batch_rows) = Default::default();
        let mut groups =
            Groups { file: self, fields, part_size, next_group, decoders, rows_left, batch_rows };
        Ok(Box::new(std::iter::from_fn(move || groups.next().transpose())))
    }

    fn chunks(&self, field: usize) -> impl Iterator<Item = &ColumnChunkMetaData> {
        let groups = self.footer.metadata().row_groups().iter();
        groups.filter_map(move |group| group.columns().get(self.leaves[field]))
    }

    fn require_readable(&self, field: usize) -> Result<()> {
        let codec = self.chunks(field).find_map(|chunk| match chunk.compression() {
            Compression::BROTLI(_) => Some("Brotli"),
            Compression::LZO => Some("LZO"),
            _ => None,
        });
        codec.map_or(Ok(()), |codec| {
            let reason =
                format!("{codec} is not read; save it with Snappy, Zstandard, gzip or LZ4");
            Err(Error::in_file(&self.name, reason))
        })
    }
}

impl Groups {
    fn next(&mut self) -> Result<Option<Batch>> {
        while self.rows_left == 0 {
            if self.next_group == self.file.footer.metadata().num_row_groups() {
                return Ok(None);
            }
            self.start_group()?;
        }
        let (name, n_rows) = (&self.file.name, self.batch_rows.min(self.rows_left));
        let decode = |decoder: &mut ParquetRecordBatchReader| {
            let batch = decoding(name, || decoder.next().transpose())?;
            (batch.filter(|batch| batch.num_rows() == n_rows))
                .ok_or_else(|| damaged(name, "a column has another number of rows than it claims"))
        };
        let share = least_share(n_rows * self.fields.len());
        let batches =
            Vec::from_par_iter(self.decoders.par_iter_mut().with_min_len(share).map(decode));
        let batches = batches.into_iter().collect::<Result<Vec<_>>>()?;
        let array =
            |at: usize| batches[at % batches.len()].columns().get(at / batches.len()).cloned();
        let arrays = (0..self.fields.len()).map(array).collect::<Option<_>>();
        self.rows_left -= n_rows;
        Ok(Some(Batch {
            n_rows,
            arrays: arrays.ok_or_else(|| damaged(name, "a column is absent"))?,
        }))
    }

    fn start_group(&mut self) -> Result<()> {
        let ParquetFile { name, store, footer, leaves, .. } = &self.file;
        let (index, group) = (self.next_group, footer.metadata().row_group(self.next_group));
        let chunks = self.fields.iter().filter_map(|&field| group.columns().get(leaves[field]));
        let size =
            chunks.fold(0usize, |sum, it| sum.saturating_add(it.uncompressed_size() as usize));
        self.next_group += 1;
        self.rows_left = group.num_rows() as usize;
        self.batch_rows =
            rows_in_part(self.part_size, self.fields.len(), size / self.rows_left.max(1));

        let is_small = least_share(self.rows_left.saturating_mul(self.fields.len())) > 1;
        let most = if is_small { 1 } else { DECODERS_A_THREAD * rayon::current_num_threads() };
        let count = most.min(self.fields.len());
        let decoder = |first: usize| {
            let fields = self.fields[first..].iter().step_by(count).copied();
            ParquetRecordBatchReaderBuilder::new_with_metadata(store.clone(), footer.clone())
                .with_projection(ProjectionMask::roots(footer.parquet_schema(), fields))
                .with_row_groups(vec![index])
                .with_batch_size(self.batch_rows)
                .build()
        };
        self.decoders = decoding(name, || (0..count).map(decoder).collect())?;
        Ok(())
    }
}

fn type_to_read(stored: &DataType, physical: Option<Type>) -> DataType {
    match stored {
        // In nanoseconds, Spark's `9999-12-31` would overflow.
        DataType::Timestamp(_, zone) if physical == Some(Type::INT96) => {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        DataType::Dictionary(_, values) if is_string(values) => coded_strings(),
        DataType::Dictionary(_, values) => DataType::clone(values),
        other => other.clone(),
    }
}

fn is_string(kind: &DataType) -> bool {
    matches!(kind, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

fn coded_strings() -> DataType {
    DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
}

/// Whether all the cells of `chunk` are places in a dictionary, as far as its writer has said.
fn is_coded(chunk: &ColumnChunkMetaData) -> bool {
    let codes = [Encoding::RLE_DICTIONARY, Encoding::PLAIN_DICTIONARY];
    match chunk.page_encoding_stats_mask() {
        Some(pages) => codes.into_iter().any(|code| pages.is_only(code)),
        None => chunk.encodings().any(|encoding| codes.contains(&encoding)),
    }
}
