//! The flags with which a whole table is read, as an upload is.

use std::path::Path;

use clap::Args;

use super::reading_flags::{ReadingFlags, by_name};
use crate::table::{self, BadRows, MissingWords, parse_types};
use crate::{ReadOptions, Table};

#[derive(Args)]
pub struct TableFlags {
    #[command(flatten)]
    reading: ReadingFlags,
    /// The spellings of a missing value, in place of the usual ones: ?,-999
    #[arg(long, allow_hyphen_values = true, help_heading = "Reading the file")]
    missing: Option<String>,
    /// Further spellings of a missing value: -999,x, or a JSON object of arrays by column
    #[arg(long, allow_hyphen_values = true, help_heading = "Reading the file")]
    also_missing: Option<String>,
    /// Columns' types: zip:category,age:number
    #[arg(long, help_heading = "Reading the file")]
    types: Option<String>,
    /// error or skip.
    #[arg(long, value_parser = by_name::<BadRows>, help_heading = "Reading the file")]
    bad_rows: Option<BadRows>,
}

impl TableFlags {
    /// Also prints the reader's warnings.
    pub fn read(&self, path: &Path, program: &Path) -> anyhow::Result<Table> {
        let table = Table::read_with(&self.reading.read(path)?, &self.read_options(program)?)?;
        table.warnings().for_each(|warning| eprintln!("warning: {warning}"));
        let name = path.file_name().filter(|name| *name != "-");
        Ok(name.map(|name| name.to_string_lossy()).into_iter().fold(table, Table::named))
    }

    fn read_options(&self, program: &Path) -> anyhow::Result<ReadOptions> {
        let inner = table::ReadOptions {
            missing: MissingWords::parse("missing", self.missing.as_deref())?,
            also_missing: MissingWords::parse("also_missing", self.also_missing.as_deref())?,
            types: parse_types(self.types.as_deref().unwrap_or_default())?,
            bad_rows: self.bad_rows.unwrap_or_default(),
            ..self.reading.options(program).inner
        };
        Ok(ReadOptions { inner })
    }
}
