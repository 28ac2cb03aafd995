//! A whole file to typed columns.

use itertools::Itertools;

use super::infer::Cells;
use super::sheet::{Row, Sheet, looks_like_header};
use super::{Column, ColumnType, Dialect, Field, ReadOptions, cell};
use crate::notice::{Refusal, Warning, counted};

#[derive(Debug)]
pub struct Upload {
    pub rows: usize,
    pub columns: Vec<Column>,
    pub dialect: Dialect,
    pub warnings: Vec<Warning>,
}

/// A column being read. Most long columns are plain numbers, whose text need not be kept.
enum Reading {
    /// Too few distinct cells so far to tell.
    Open(Cells),
    Numbers(Vec<f64>),
    Words(Cells),
    /// Numbers that met a cell of another kind, and must be read again as text.
    Spoiled,
}

impl Reading {
    fn push(&mut self, field: &Field, text: &str, offset: usize) {
        let plain = |text: &str| match cell::number(text, field.decimal) {
            Some(value) => (!cell::is_code(text)).then(|| field.unless_missing(value)),
            None => field.is_missing(text).then_some(f64::NAN),
        };
        match self {
            Self::Open(cells) => {
                cells.push(text, offset);
                if cells.has_many_spellings() {
                    *self = cells.read_all(plain).map_or_else(|| Self::Words(std::mem::take(cells)), Self::Numbers);
                }
            }
            Self::Numbers(values) => match plain(text) {
                Some(value) => values.push(value),
                None => *self = Self::Spoiled,
            },
            Self::Words(cells) => cells.push(text, offset),
            Self::Spoiled => {}
        }
    }
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Upload, Refusal> {
    let sheet = Sheet::open(bytes, &options.layout, looks_like_header)?;
    sheet.check_names(|_| true)?;
    if let Some((name, _)) = options.types.iter().find(|(name, _)| !sheet.names.contains(name)) {
        return Err(Refusal::unknown(
            "unknown_column",
            "types",
            name,
            "columns",
            sheet.names.iter().map(String::as_str),
        ));
    }
    let fields: Vec<Field> = sheet.names.iter().map(|name| number_field(name, options)).collect();
    let typed = |field: &Field| options.types.iter().any(|(name, _)| *name == field.name);
    let start = |field| if typed(field) { Reading::Words(Cells::default()) } else { Reading::Open(Cells::default()) };
    let mut readings: Vec<Reading> = fields.iter().map(start).collect();

    let mut warnings = sheet.warnings.clone();
    let rows = read_rows(&sheet, options, &mut warnings, |row| {
        for (column, reading) in readings.iter_mut().enumerate() {
            reading.push(&fields[column], row.cell(column), row.offset);
        }
    })?;
    let spoiled: Vec<usize> = readings.iter().positions(|reading| matches!(reading, Reading::Spoiled)).collect();
    if !spoiled.is_empty() {
        spoiled.iter().for_each(|&column| readings[column] = Reading::Words(Cells::default()));
        read_rows(&sheet, options, &mut Vec::new(), |row| {
            spoiled.iter().for_each(|&column| readings[column].push(&fields[column], row.cell(column), row.offset));
        })?;
    }

    let finish = |(field, reading)| match reading {
        Reading::Numbers(values) => Ok(Column { field, values }),
        Reading::Open(cells) | Reading::Words(cells) => cells.into_column(field, options, &sheet, &mut warnings),
        Reading::Spoiled => unreachable!("spoiled columns were read again"),
    };
    let columns = fields.into_iter().zip(readings).map(finish).collect::<Result<_, _>>()?;
    if !sheet.dialect.header && options.layout.header.is_none() {
        let message = "The first line looks like data, so the columns are named column_1, column_2 and so on. Pass header=true if it holds names.";
        warnings.push(Warning::new("no_header", message));
    }
    Ok(Upload { rows, columns, dialect: sheet.dialect, warnings })
}

fn number_field(name: &str, options: &ReadOptions) -> Field {
    Field {
        name: name.to_owned(),
        kind: ColumnType::Number,
        levels: Vec::new(),
        missing_words: options.missing.clone(),
        decimal: options.decimal.unwrap_or_default(),
        spellings: Vec::new(),
    }
}

/// Visits the rows that hold data, counts them, and warns of the others.
fn read_rows(
    sheet: &Sheet,
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
    mut visit: impl FnMut(&Row),
) -> Result<usize, Refusal> {
    let (mut rows, mut empty, mut headers) = (0, Vec::new(), Vec::new());
    let ragged = sheet.for_each_row(options.bad_rows, |row| {
        if row.is_empty() {
            empty.push(row.offset);
        } else if sheet.dialect.header
            && sheet
                .names
                .iter()
                .enumerate()
                .all(|(column, name)| row.cell(column) == name && cell::number(name, Default::default()).is_none())
        {
            headers.push(row.offset);
        } else {
            rows += 1;
            visit(&row);
        }
        Ok(())
    })?;
    if rows == 0 {
        let detail = match ragged.first() {
            Some(_) => {
                "No line has as many cells as the first. Remove any title above the header, or pass `delimiter`."
            }
            None => "The file has a header but no rows.",
        };
        return Err(Refusal::new("empty_table", detail));
    }
    for (code, why, offsets) in [
        ("skipped_rows", "the wrong number of cells", ragged),
        ("empty_rows", "only empty cells", empty),
        ("repeated_header", "the header again", headers),
    ] {
        const SHOWN: usize = 10;
        if !offsets.is_empty() {
            let lines = offsets.iter().take(SHOWN).map(|&offset| sheet.line(offset)).join(", ");
            let more = if offsets.len() > SHOWN { ", …" } else { "" };
            warnings.push(Warning::new(
                code,
                format!("Left out {} with {why}: line {lines}{more}.", counted(offsets.len(), "row")),
            ));
        }
    }
    Ok(rows)
}
