//! `hyperplain predict`

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;

use super::reading::ReadingFlags;
use crate::library::Model;
use crate::render::{Asked, Predictions};
use crate::table::BatchReader;

#[derive(Args)]
pub struct Flags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// The rows to score, in any format that `train` reads, or - for standard input.
    file: PathBuf,
    /// Adds each row's reasons.
    #[arg(long)]
    explain: bool,
    /// A column to copy into the output.
    #[arg(long)]
    id_column: Option<String>,
    /// With two classes: predicts the positive one from this probability up.
    #[arg(long)]
    min_probability: Option<f64>,
    /// Puts a bad row's error in its line, and goes on.
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(flags: Flags) -> anyhow::Result<()> {
    let json =
        std::fs::read_to_string(&flags.model).with_context(|| format!("{} cannot be read", flags.model.display()))?;
    let model = Model::from_json(&json).with_context(|| format!("{} is no model", flags.model.display()))?.0.definition;
    let asked = Asked { explain: flags.explain, min_probability: flags.min_probability };
    ensure!(asked.suits(&model), "--min-probability takes 0 to 1, with a model of two classes");
    let fields = model
        .features
        .iter()
        .map(|feature| feature.field.written_with(flags.reading.decimal, flags.reading.dates))
        .collect();
    let reader = BatchReader { fields, id_column: flags.id_column.as_deref(), keep_going: flags.keep_going };
    let batch = reader.read_file(&flags.reading.read(&flags.file)?, &flags.reading.layout())?;
    batch.warnings.iter().for_each(|warning| eprintln!("warning: {}", warning.message));
    let parts = Predictions { model: &model, batch: &batch, asked }.to_csv(reader.id_column);
    match parts.iter().try_for_each(|part| std::io::stdout().write_all(part)) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
