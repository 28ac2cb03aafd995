//! `hyperplain predict`

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::Args;

use super::model_file::open_model;
use super::reading_flags::{ReadingFlags, by_name};
use super::signals::on_each_stop;
use crate::{Baseline, PredictOptions};

#[derive(Args)]
pub struct Flags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// The rows to score, in any format that `train` reads, or - for standard input.
    file: PathBuf,
    /// Adds each row's reasons.
    #[arg(long)]
    explain: bool,
    /// Adds the columns that draw each row toward this class, largest first.
    #[arg(long, value_name = "LABEL", conflicts_with = "explain", allow_hyphen_values = true)]
    reasons_for: Option<String>,
    /// What reasons are measured from: best, or average.
    #[arg(long, value_parser = by_name::<Baseline>, conflicts_with = "explain")]
    reasons_from: Option<Baseline>,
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

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    let model = open_model(&flags.model)?;
    if model.is_edited() {
        model.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    }
    let mut options = PredictOptions::default().explain(flags.explain).keep_going(flags.keep_going);
    options = flags.id_column.iter().fold(options, PredictOptions::id_column);
    options = flags.reasons_for.iter().fold(options, PredictOptions::reasons_for);
    options = flags.reasons_from.into_iter().fold(options, PredictOptions::reasons_from);
    options = flags.min_probability.into_iter().fold(options, PredictOptions::min_probability);
    let predictions =
        model.predict_file(&flags.reading.read(&flags.file)?, &flags.reading.options(program), &options)?;
    predictions.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    match predictions.write_csv(std::io::stdout().lock()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
