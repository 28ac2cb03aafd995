//! `hyperplain screen`

use std::path::{Path, PathBuf};

use clap::Args;

use super::column_flags::ColumnFlags;
use super::print;
use super::signals::on_each_stop;
use super::table_flags::TableFlags;

#[derive(Args)]
pub struct Flags {
    /// The table, in any format that `train` reads, or - for standard input.
    file: PathBuf,
    #[command(flatten)]
    columns: ColumnFlags,
    /// The most ranges or groups in a column.
    #[arg(long)]
    max_ranges: Option<usize>,
    /// Prints JSON in place of tables.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    let table = flags.table.read(&flags.file, program)?;
    let screen = table.screen(&flags.columns.target).set("max_ranges", flags.max_ranges);
    let screened =
        flags.columns.fields().into_iter().fold(screen, |screen, (field, value)| screen.set(field, value)).run()?;
    screened.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    print(&if flags.json { screened.to_json() + "\n" } else { screened.to_text() })
}
