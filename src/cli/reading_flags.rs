//! The flags that say how a file is written. They are an upload's options.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use clap::Args;
use serde::de::DeserializeOwned;

use super::limit_flags::LimitFlags;
use crate::child::ChildProgram;
use crate::table::{self, Layout};
use crate::{DateOrder, DecimalMark, ReadOptions};

#[derive(Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadingFlags {
    /// One character, or comma, semicolon, tab, pipe or space.
    #[arg(long)]
    delimiter: Option<String>,
    /// Whether the table starts with its columns' names.
    #[arg(long)]
    header: Option<bool>,
    /// Such as utf-8, utf-16le or windows-1252.
    #[arg(long)]
    encoding: Option<String>,
    /// The lines above the table.
    #[arg(long)]
    skip_rows: Option<usize>,
    /// The sheet of a workbook.
    #[arg(long)]
    sheet: Option<String>,
    /// point or comma.
    #[arg(long, value_parser = by_name::<DecimalMark>)]
    decimal: Option<DecimalMark>,
    /// dmy or mdy.
    #[arg(long, value_parser = by_name::<DateOrder>)]
    dates: Option<DateOrder>,
    #[command(flatten)]
    limits: LimitFlags,
}

/// A choice, by the name that it has in the API.
pub fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}

impl ReadingFlags {
    pub fn options(&self, program: &Path) -> ReadOptions {
        let layout = Layout {
            delimiter: self.delimiter.clone(),
            header: self.header,
            encoding: self.encoding.clone(),
            skip_rows: self.skip_rows,
            sheet: self.sheet.clone(),
            limits: self.limits.checked(),
            child_program: Some(ChildProgram::new(program)),
        };
        let inner = table::ReadOptions { layout, decimal: self.decimal, dates: self.dates, ..Default::default() };
        ReadOptions { inner }
    }

    /// `-` is standard input.
    pub fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        let limit = self.limits.checked().bytes;
        let mut bytes = Vec::new();
        let mut read = |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
        let outcome = if path == "-" {
            read(&mut std::io::stdin())
        } else {
            std::fs::File::open(path).and_then(|mut file| read(&mut file))
        };
        ensure!(
            outcome.with_context(|| format!("{} cannot be read", path.display()))? <= limit,
            "{} is larger than --max-body-mb",
            path.display()
        );
        Ok(bytes)
    }
}
