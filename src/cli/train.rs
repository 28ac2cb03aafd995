//! `hyperplain train`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::column_flags::ColumnFlags;
use super::model_file::{check_saving, open_model, save_model};
use super::request_flags::{assignment, json_or_file, json_or_text};
use super::signals::{Stop, on_each_stop};
use super::summary::{describe, report};
use super::table_flags::TableFlags;
use crate::{Cancellation, Trained, Training};

const BAR_STEPS: u64 = 1000;

#[derive(Args)]
pub struct Flags {
    /// The table: CSV, JSON, Parquet, Arrow, xlsx, xls or ods, or - for standard input.
    file: PathBuf,
    #[command(flatten)]
    columns: ColumnFlags,
    /// Where to save the model. By default, the table's name with .model.json, in the current folder.
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// For survival: the times by which to give the risk, such as 1,5.
    #[arg(long, value_delimiter = ',')]
    horizons: Option<Vec<f64>>,
    /// For a blank or a new value: average (the default), riskiest or refuse.
    #[arg(long)]
    unknown: Option<String>,
    /// cpnet, additive, hyperplane or hypercube.
    #[arg(long)]
    algorithm: Option<String>,
    /// A parameter of the algorithm, such as max_terms=4. The value may be JSON.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    param: Vec<(String, Value)>,
    /// balanced, or JSON such as {"yes": 10}.
    #[arg(long, value_parser = |text: &str| anyhow::Ok(json_or_text(text)))]
    class_weights: Option<Value>,
    /// Where the cut-off goes, such as score=560, min_sensitivity=0.95, or costs={"false_positive":1,"false_negative":5}.
    /// For survival, give it again with horizon=5.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    decision: Vec<(String, Value)>,
    /// A score on which the odds double, as in points=600,odds=20,double=20.
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', value_parser = assignment)]
    scaling: Vec<(String, Value)>,
    /// Words for people, as JSON or a JSON file: {"age":{"text":"Age","unit":"years"}}.
    #[arg(long, value_parser = json_or_file)]
    labels: Option<Value>,
    /// Named grades, as JSON or a JSON file: [{"name":"A","max_probability":0.05},{"name":"B"}].
    #[arg(long, value_parser = json_or_file)]
    grades: Option<Value>,
    /// The model's name, which titles its report.
    #[arg(long)]
    name: Option<String>,
    /// A saved card, which may be edited. Its ranges are kept, and all else is fitted on this table.
    #[arg(long, value_name = "MODEL")]
    refit: Option<PathBuf>,
    /// In seconds. 60 by default.
    #[arg(long)]
    time_limit_s: Option<f64>,
    /// For the folds and the local search.
    #[arg(long)]
    seed: Option<u64>,
    /// Also cross-validates, with this many folds.
    #[arg(long, conflicts_with = "holdout")]
    folds: Option<usize>,
    /// Keeps this share of the rows out of training, and tests on it.
    #[arg(long)]
    holdout: Option<f64>,
    /// Also repeats the whole training on so many resamples, to show how steady the model is.
    #[arg(long)]
    bootstrap: Option<usize>,
    /// How often the folds are dealt anew.
    #[arg(long)]
    repeats: Option<usize>,
    /// For folds, a holdout or resamples: rows with the same value here are never parted.
    #[arg(long)]
    group_column: Option<String>,
    /// For folds or a holdout: rows are tested only by models that were trained on earlier ones.
    #[arg(long)]
    time_column: Option<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    let stem = flags.file.file_stem().filter(|stem| *stem != "-").unwrap_or("table".as_ref());
    let output = flags.output.clone().unwrap_or_else(|| PathBuf::from(stem).with_added_extension("model.json"));
    let cancellation = Cancellation::default();
    let is_training = Arc::new(AtomicBool::new(false));
    exit_or_cancel_on_stop(cancellation.clone(), Arc::clone(&is_training))?;
    check_saving(&output)?;
    let parent = flags.refit.as_deref().map(open_model).transpose()?;
    let table = flags.table.read(&flags.file, program)?;

    let mut training = table.train(&flags.columns.target).cbc_program(program).cancellation(&cancellation);
    training = parent.iter().fold(training, Training::refit);
    for (field, value) in flags.request() {
        training = training.set(&field, value);
    }
    is_training.store(true, Relaxed);
    eprintln!("Training. Ctrl-C keeps the best model so far.");
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} [{bar:20}] {wide_msg}")?.progress_chars("=> ");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    let outcome = training.run_with_progress(|progress| {
        // The bar fills as the dual closes in on the primal, and then again with the resamples.
        let closed = progress.bounds.map_or(0.0, |bounds| (bounds.dual_errors + 1e-9) / (bounds.primal_errors + 1e-9));
        let resampled = progress.resamples.zip(flags.bootstrap).map(|(done, all)| done as f64 / all as f64);
        bar.set_position((BAR_STEPS as f64 * resampled.unwrap_or(closed)) as u64);
        bar.set_message(describe(progress));
    });
    bar.finish_and_clear();
    let Trained { model, progress, stop_reason } = outcome?;

    save_model(&model, &output)?;
    super::print(&model.rules())?;
    report(&model, &progress, stop_reason);
    eprintln!("Saved as {}.", output.display());
    Ok(())
}

fn exit_or_cancel_on_stop(cancellation: Cancellation, is_training: Arc<AtomicBool>) -> std::io::Result<()> {
    on_each_stop(move |stop| match stop {
        Stop::Interrupt if is_training.load(Relaxed) && !cancellation.is_cancelled() => cancellation.cancel(),
        stop => stop.exit(),
    })
}

impl Flags {
    /// The fields of a job request that the flags give.
    fn request(&self) -> Vec<(String, Value)> {
        let fields: [(&str, Value); 15] = [
            ("horizons", self.horizons.clone().into()),
            ("unknown", self.unknown.clone().into()),
            ("algorithm", self.algorithm.clone().into()),
            ("class_weights", self.class_weights.clone().into()),
            ("time_limit_s", self.time_limit_s.into()),
            ("labels", self.labels.clone().into()),
            ("grades", self.grades.clone().into()),
            ("name", self.name.clone().into()),
            ("evaluation.bootstrap", self.bootstrap.into()),
            ("seed", self.seed.into()),
            ("evaluation.folds", self.folds.into()),
            ("evaluation.holdout", self.holdout.into()),
            ("evaluation.repeats", self.repeats.into()),
            ("evaluation.group_column", self.group_column.clone().into()),
            ("evaluation.time_column", self.time_column.clone().into()),
        ];
        let objects = [("params", &self.param[..]), ("decision", &self.decision), ("scaling", &self.scaling)];
        let members = objects.into_iter().flat_map(|(object, members)| {
            members.iter().map(move |(name, value)| (format!("{object}.{name}"), value.clone()))
        });
        self.columns
            .fields()
            .into_iter()
            .chain(fields)
            .filter(|(_, value)| !value.is_null())
            .map(|(field, value)| (field.to_owned(), value))
            .chain(members)
            .collect()
    }
}
