//! `hyperplain report` and `hyperplain evaluate`

use std::path::{Path, PathBuf};

use clap::Args;

use super::model_file::open_model;
use super::print;
use super::signals::on_each_stop;
use super::table_flags::TableFlags;
use crate::{Evaluating, Evaluation, Model};

#[derive(Args)]
pub struct ReportFlags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// A table with the model's columns, whose figures then lead the report.
    file: Option<PathBuf>,
    /// Prints the card alone, with a box to tick for each range.
    #[arg(long, conflicts_with = "file")]
    form: bool,
    #[command(flatten)]
    test: TestFlags,
}

#[derive(Args)]
pub struct EvaluateFlags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// A table with the model's columns. Without its target, it gets the figures that need none.
    file: PathBuf,
    #[command(flatten)]
    test: TestFlags,
}

#[derive(Args)]
struct TestFlags {
    /// A column of the table, each of whose values gets figures of its own.
    #[arg(long, requires = "file")]
    group_by: Option<String>,
    /// Another saved model, to compare on the table.
    #[arg(long, value_name = "MODEL", requires = "file")]
    against: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

impl TestFlags {
    /// Prints what `write` makes of the model's figures on the file.
    fn print(
        &self,
        model: &Model,
        file: &Path,
        program: &Path,
        write: fn(&Evaluation) -> String,
    ) -> anyhow::Result<()> {
        let rival = self.against.as_deref().map(open_model).transpose()?;
        let table = self.table.read(file, program)?;
        let evaluating = self.group_by.iter().fold(model.evaluate(&table), Evaluating::group_by);
        let evaluation = rival.iter().fold(evaluating, Evaluating::against).run()?;
        evaluation.warnings().for_each(|warning| eprintln!("warning: {warning}"));
        print(&write(&evaluation))
    }
}

pub fn report(flags: ReportFlags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    let model = open_model(&flags.model)?;
    match &flags.file {
        Some(file) => flags.test.print(&model, file, program, |evaluation| evaluation.report()),
        None => print(&if flags.form { model.form()? } else { model.report() }),
    }
}

pub fn evaluate(flags: EvaluateFlags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    flags.test.print(&open_model(&flags.model)?, &flags.file, program, |evaluation| evaluation.to_json() + "\n")
}
