//! `hyperplain adjust`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value};

use super::model_file::{open_model, save_model};
use super::print;
use super::request_flags::{assignment, json_or_file};
use super::signals::on_each_stop;
use super::table_flags::TableFlags;

#[derive(Args)]
pub struct Flags {
    /// A model that `train` saved, or that a server exported as JSON.
    model: PathBuf,
    /// A table with the model's columns and its target, best the training table. Shares and averages need one.
    /// For --recalibrate, give recent rows.
    file: Option<PathBuf>,
    /// Where to save the new model.
    #[arg(long, short)]
    output: PathBuf,
    /// Where the cut-off goes, such as score=560 or min_sensitivity=0.95. For survival, give it again with horizon=5.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    decision: Vec<(String, Value)>,
    /// For a blank or a new value: average, riskiest or refuse.
    #[arg(long)]
    unknown: Option<String>,
    /// intercept or slope: fits the risks to the table.
    #[arg(long, requires = "file")]
    recalibrate: Option<String>,
    /// As for `train`. They take the place of all the model's labels.
    #[arg(long, value_parser = json_or_file)]
    labels: Option<Value>,
    /// As for `train`. [] removes the model's grades.
    #[arg(long, value_parser = json_or_file)]
    grades: Option<Value>,
    /// Confirms the class that a --decision speaks of, if neither training nor the labels settled it.
    #[arg(long)]
    positive_class: Option<String>,
    /// The new model's name.
    #[arg(long)]
    name: Option<String>,
    /// One of the tags that take the place of the model's.
    #[arg(long, value_name = "KEY:VALUE")]
    tag: Vec<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    on_each_stop(|stop| stop.exit())?;
    let parent = open_model(&flags.model)?;
    let table = flags.file.as_ref().map(|path| flags.table.read(path, program)).transpose()?;
    let tags = flags.tag.iter().map(|tag| tag.split_once(':').unwrap_or((tag, "")));
    let tags: Map<_, _> = tags.map(|(key, value)| (key.to_owned(), value.into())).collect();
    let mut adjusting = parent
        .adjust()
        .set("decision", Some(Map::from_iter(flags.decision)).filter(|members| !members.is_empty()))
        .set("unknown", flags.unknown)
        .set("recalibrate", flags.recalibrate)
        .set("labels", flags.labels)
        .set("grades", flags.grades)
        .set("positive_class", flags.positive_class)
        .set("name", flags.name)
        .set("tags", Some(tags).filter(|tags| !tags.is_empty()));
    if let Some(table) = &table {
        adjusting = adjusting.on(table);
    }
    let model = adjusting.run()?;
    save_model(&model, &flags.output)?;
    print(&model.rules())?;
    model.warnings().for_each(|warning| eprintln!("warning: {warning}"));
    eprintln!("Saved as {}.", flags.output.display());
    Ok(())
}
