//! `hyperplain backup`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

#[derive(Args)]
pub struct Flags {
    /// A folder without a database. It becomes a data folder that `serve --data-dir` can use as it is.
    destination: PathBuf,
    /// The folder to copy.
    #[arg(long, env = "HYPERPLAIN_DATA_DIR", default_value = super::DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
}

pub fn run(Flags { destination, data_dir }: Flags) -> anyhow::Result<()> {
    super::signals::on_each_stop(|stop| stop.exit())?;
    if std::env::var_os("HYPERPLAIN_DATABASE_URL").is_some() {
        eprintln!("warning: HYPERPLAIN_DATABASE_URL is set, but this copies the data folder, not PostgreSQL");
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let copied = runtime.block_on(crate::store::back_up(&data_dir, &destination));
    copied.with_context(|| format!("{} cannot be copied to {}", data_dir.display(), destination.display()))
}
