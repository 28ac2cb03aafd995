//! `hyperplain copy`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::storage_flags::adopt_database_url;
use crate::store::copy_to_postgres;

#[derive(Args)]
pub struct Flags {
    /// The folder to copy, which no server may be using. It stays as it is.
    #[arg(long, env = "HYPERPLAIN_DATA_DIR", default_value = super::DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
    /// An empty database: postgres://USER:PASSWORD@HOST/DATABASE.
    #[arg(long, env = "HYPERPLAIN_DATABASE_URL", hide_env_values = true)]
    database_url: String,
}

pub fn run(Flags { data_dir, database_url }: Flags) -> anyhow::Result<()> {
    let url = adopt_database_url(&database_url)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let copied = runtime.block_on(copy_to_postgres(&data_dir, &url));
    let copied = copied.with_context(|| format!("{} cannot be copied to the database", data_dir.display()))?;
    let shown = copied.iter().filter(|(table, _)| ["datasets", "jobs", "models", "aliases"].contains(table));
    super::print(&shown.map(|(table, rows)| format!("{table}: {rows}\n")).collect::<String>())
}
