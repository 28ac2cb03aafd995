//! `hyperplain report`

use std::path::{Path, PathBuf};

use clap::Args;

use super::model_file::open_model;
use super::print;
use super::signals::on_each_stop;
use super::table_flags::TableFlags;

#[derive(Args)]
pub struct Flags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// A table with the model's columns and its target, whose figures then lead the report.
    file: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    let model = open_model(&flags.model)?;
    print(&match &flags.file {
        Some(path) => model.report_on(&flags.table.read(path, program)?)?,
        None => model.report(),
    })
}
