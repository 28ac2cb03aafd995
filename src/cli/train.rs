//! `hyperplain train`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::model_file::{check_saving, open_model, save_model};
use super::request_flags::{assignment, json_or_text};
use super::signals::{Stop, on_each_stop};
use super::table_flags::TableFlags;
use crate::decimal;
use crate::{Cancellation, Figures, Model, Progress, RegressionFigures, StopReason, Trained, Training};

const BAR_STEPS: u64 = 1000;

#[derive(Args)]
pub struct Flags {
    /// The table: CSV, JSON, Parquet, Arrow, xlsx, xls or ods, or - for standard input.
    file: PathBuf,
    /// The column to predict.
    #[arg(long)]
    target: String,
    /// Where to save the model. By default, the table's name with .model.json, in the current folder.
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// regression, if the target is an amount.
    #[arg(long)]
    task: Option<String>,
    /// Codes that are no amounts, as JSON: [-7,-8], or by column, {"months":[-7]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    special_values: Option<Value>,
    /// Categories' levels in their order, as JSON: {"stage":["I","II","III"]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    ordered: Option<Value>,
    /// For additive: your own ranges, as JSON: {"age":[30,50],"home":[["rents"],["owns","mortgage"]]}.
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    bins: Option<Value>,
    /// For a blank or a new value: average (the default), riskiest or refuse.
    #[arg(long)]
    unknown: Option<String>,
    /// cpnet, additive, hyperplane or hypercube.
    #[arg(long)]
    algorithm: Option<String>,
    /// A parameter of the algorithm, such as max_terms=4. The value may be JSON.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    param: Vec<(String, Value)>,
    /// The only columns to learn from.
    #[arg(long, value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// Columns not to learn from.
    #[arg(long, value_delimiter = ',')]
    exclude: Option<Vec<String>>,
    /// The class that points count toward.
    #[arg(long)]
    positive_class: Option<String>,
    /// A number column that weights the rows.
    #[arg(long)]
    weight_column: Option<String>,
    /// sampling, or counts if each row stands for so many equal ones. Whole weights need it.
    #[arg(long)]
    weight_kind: Option<String>,
    /// balanced, or JSON such as {"yes": 10}.
    #[arg(long, value_parser = |text: &str| anyhow::Ok(json_or_text(text)))]
    class_weights: Option<Value>,
    /// Where the cut-off goes, such as score=560, min_sensitivity=0.95, or costs={"false_positive":1,"false_negative":5}.
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    decision: Option<(String, Value)>,
    /// A score on which the odds double, as in points=600,odds=20,double=20.
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', value_parser = assignment)]
    scaling: Vec<(String, Value)>,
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
    /// How often the folds are dealt anew.
    #[arg(long)]
    repeats: Option<usize>,
    /// For folds or a holdout: rows with the same value here are never parted.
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

    let mut training = table.train(&flags.target).cbc_program(program).cancellation(&cancellation);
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
        // The bar fills as the dual closes in on the primal.
        let closed = progress.bounds.map_or(0.0, |bounds| (bounds.dual_errors + 1e-9) / (bounds.primal_errors + 1e-9));
        bar.set_position((BAR_STEPS as f64 * closed) as u64);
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
        let fields: [(&str, Value); 19] = [
            ("task", self.task.clone().into()),
            ("special_values", self.special_values.clone().into()),
            ("ordered", self.ordered.clone().into()),
            ("bins", self.bins.clone().into()),
            ("unknown", self.unknown.clone().into()),
            ("algorithm", self.algorithm.clone().into()),
            ("features", self.features.clone().into()),
            ("exclude", self.exclude.clone().into()),
            ("positive_class", self.positive_class.clone().into()),
            ("weight_column", self.weight_column.clone().into()),
            ("weight_kind", self.weight_kind.clone().into()),
            ("class_weights", self.class_weights.clone().into()),
            ("time_limit_s", self.time_limit_s.into()),
            ("seed", self.seed.into()),
            ("evaluation.folds", self.folds.into()),
            ("evaluation.holdout", self.holdout.into()),
            ("evaluation.repeats", self.repeats.into()),
            ("evaluation.group_column", self.group_column.clone().into()),
            ("evaluation.time_column", self.time_column.clone().into()),
        ];
        let objects = [("params", &self.param[..]), ("decision", self.decision.as_slice()), ("scaling", &self.scaling)];
        let members = objects.into_iter().flat_map(|(object, members)| {
            members.iter().map(move |(name, value)| (format!("{object}.{name}"), value.clone()))
        });
        fields
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(field, value)| (field.to_owned(), value))
            .chain(members)
            .collect()
    }
}

fn short(value: f64) -> String {
    decimal::format(decimal::round_to_digits(value, 4))
}

fn describe(progress: &Progress) -> String {
    let fold = progress.fold.map(|fold| format!("fold {fold}, ")).unwrap_or_default();
    let bounds = progress
        .bounds
        .map(|bounds| format!("primal {:.2}%, dual {:.2}%", 100.0 * bounds.primal, 100.0 * bounds.dual))
        .or(progress.loss_bounds.map(|loss| format!("primal loss {}, dual {}", short(loss.primal), short(loss.dual))))
        .unwrap_or_default();
    let scope = format!("{:?}", progress.scope).to_lowercase();
    let class = progress.class.as_ref().map(|class| format!(" for the card of {class:?}")).unwrap_or_default();
    format!("{fold}{scope} search{class}: {bounds}{}", if progress.proven_optimal { ", proven" } else { "" })
}

fn report(model: &Model, last: &Progress, stop_reason: StopReason) {
    let ending = match stop_reason {
        StopReason::Converged => "Converged",
        StopReason::Tolerance => "Within the tolerance",
        StopReason::TimeLimit => "Out of time",
        StopReason::Cancelled => "Cancelled",
    };
    eprintln!("\n{ending} after {:.2} s. Last {}.", last.elapsed_s, describe(last));
    eprintln!("{}", last.covers());
    let accuracy = |figures: &Figures| {
        format!(
            "{:.1}% of {}, against {:.1}% for the commonest class",
            100.0 * figures.accuracy,
            figures.rows,
            100.0 * figures.majority_baseline
        )
    };
    model.training_metrics().inspect(|figures| eprintln!("Right on training rows: {}.", accuracy(figures)));
    model.evaluation_metrics().inspect(|figures| eprintln!("Right on unseen rows: {}.", accuracy(figures)));
    if let Some(figures) = model.evaluation_metrics().and_then(|figures| figures.screening.as_ref()) {
        let named =
            [("AUC", figures.score_auc), ("sensitivity", figures.sensitivity), ("specificity", figures.specificity)];
        let known = named.into_iter().filter_map(|(name, figure)| Some(format!("{name} {:.3}", figure?)));
        eprintln!("On unseen rows: {}.", known.collect::<Vec<_>>().join(", "));
    }
    let errors = |figures: &RegressionFigures| {
        let r2 = figures.r2.map(|r2| format!("R² {r2:.3}, ")).unwrap_or_default();
        let [mae, rmse] = [figures.mae, figures.rmse].map(short);
        format!(
            "{r2}MAE {mae}, RMSE {rmse}, and {:.1}% of {} in their intervals",
            100.0 * figures.coverage,
            figures.rows
        )
    };
    model.training_errors().inspect(|figures| eprintln!("On training rows: {}.", errors(figures)));
    model.evaluation_errors().inspect(|figures| eprintln!("On unseen rows: {}.", errors(figures)));
    model.warnings().for_each(|warning| eprintln!("warning: {warning}"));
}
