//! Parquet files, through their Arrow reader.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use itertools::Itertools;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::arrow::{ArrowTable, EXTENSION, UUID, batch_rows};
use super::format::Format;
use super::frame::Projection;
use crate::diagnostics::Refusal;
use crate::table::Limits;

pub fn open(bytes: Vec<u8>, limits: Limits, wanted: &Projection) -> Result<ArrowTable, Refusal> {
    let broken = |error| Format::Parquet.damaged(&error);
    let bytes = Bytes::from(bytes);
    // A writer's Arrow schema may hold a type that is unknown here, while the Parquet one will do.
    let load =
        |skips: bool| ArrowReaderMetadata::load(&bytes, ArrowReaderOptions::new().with_skip_arrow_metadata(skips));
    let declared = load(false).or_else(|_| load(true)).map_err(broken)?;
    let metadata = declared.metadata();
    check_stated_sizes(metadata, limits)?;

    let columns = metadata.file_metadata().schema().get_fields();
    let marked = |(field, column): (&Arc<Field>, &TypePtr)| match column.get_basic_info().logical_type_ref() {
        Some(LogicalType::Uuid) => Field::clone(field).with_metadata([(EXTENSION.to_owned(), UUID.to_owned())]),
        _ => Field::clone(field),
    };
    let fields = declared.schema().fields().iter().zip(columns).map(marked).collect_vec();
    let notes = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    let pandas = notes.filter(|note| note.key == "pandas").find_map(|note| note.value.clone());

    let read = columns.iter().positions(|column| wanted.has(column.name())).collect_vec();
    let builder =
        ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, physical_metadata(metadata).map_err(broken)?);
    let rows = batch_rows(read.len());
    let projection = ProjectionMask::roots(builder.parquet_schema(), read);
    let batches = builder.with_projection(projection).with_batch_size(rows).build().map_err(broken)?;
    Ok(ArrowTable { fields, pandas, batches: Box::new(batches) })
}

fn check_stated_sizes(metadata: &ParquetMetaData, limits: Limits) -> Result<(), Refusal> {
    let sum = |sizes: &mut dyn Iterator<Item = i64>| {
        sizes.fold(0, |sum: usize, size| sum.saturating_add(size.unsigned_abs() as usize))
    };
    let groups = metadata.row_groups();
    limits.check_columns(metadata.file_metadata().schema().get_fields().len())?;
    limits.check_rows(sum(&mut groups.iter().map(|group| group.num_rows())))?;
    limits.check_unpacked(sum(&mut groups
        .iter()
        .flat_map(|group| group.columns())
        .map(|chunk| chunk.uncompressed_size())))
}

/// Strips the logical types that the Arrow reader handles badly, so that it returns the raw values. It would drop an
/// interval's months, not say where text is invalid, and overflow on Spark's timestamps past the year 2262.
fn physical_metadata(metadata: &ParquetMetaData) -> Result<ArrowReaderMetadata, ParquetError> {
    let file = metadata.file_metadata();
    let without_logical_type = |column: &TypePtr| match &**column {
        Type::PrimitiveType { basic_info, physical_type, type_length, .. }
            if matches!(basic_info.converted_type(), ConvertedType::INTERVAL | ConvertedType::UTF8) =>
        {
            let bare = Type::primitive_type_builder(column.name(), *physical_type).with_length(*type_length);
            bare.with_repetition(basic_info.repetition()).build().map(Arc::new)
        }
        _ => Ok(Arc::clone(column)),
    };
    let columns: Vec<TypePtr> = file.schema().get_fields().iter().map(without_logical_type).try_collect()?;
    let root = Type::group_type_builder(file.schema().name()).with_fields(columns.clone()).build()?;
    let descriptor = Arc::new(SchemaDescriptor::new(Arc::new(root)));
    let bare = FileMetaData::new(file.version(), file.num_rows(), None, None, descriptor, None);
    let bare = Arc::new(ParquetMetaData::new(bare, metadata.row_groups().to_vec()));

    let inferred = ArrowReaderMetadata::try_new(Arc::clone(&bare), ArrowReaderOptions::new())?;
    let coarser = |(field, column): (&Arc<Field>, &TypePtr)| match field.data_type() {
        DataType::Timestamp(..) if column.get_physical_type() == Physical::INT96 => {
            Field::clone(field).with_data_type(DataType::Timestamp(TimeUnit::Microsecond, None))
        }
        _ => Field::clone(field),
    };
    let schema = Schema::new(inferred.schema().fields().iter().zip(&columns).map(coarser).collect_vec());
    ArrowReaderMetadata::try_new(bare, ArrowReaderOptions::new().with_schema(Arc::new(schema)))
}
