//! The command line: flags, start-up and shutdown.

mod adjust;
mod backup;
mod column_flags;
mod copy;
mod health;
mod limit_flags;
mod model_file;
mod predict;
mod reading_flags;
mod report;
mod request_flags;
mod screen;
mod serve;
mod signals;
mod storage_flags;
mod summary;
mod table_flags;
mod train;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};

use crate::separate::milp::{WORKER_ARGUMENT, serve_as_worker};
use crate::table::reading_child;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";
const DEFAULT_DATA_DIR: &str = "hyperplain-data";
/// A running server writes its address to this file in its data folder, where `hyperplain health` finds it.
const ADDRESS_FILE: &str = "hyperplain.address";

/// Trains models small enough to read, and serves them. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the HTTP server.
    Serve(Box<serve::Flags>),
    /// Prints what each column of a file alone tells of the target.
    Screen(Box<screen::Flags>),
    /// Trains a model on a file, prints its rules and saves it.
    Train(Box<train::Flags>),
    /// Scores a file with a saved model, and prints CSV.
    Predict(Box<predict::Flags>),
    /// Changes a saved model's cut-off, risks, grades or words, and saves it as a new model with the same points.
    Adjust(Box<adjust::Flags>),
    /// Prints a saved model's figures on a file, as JSON.
    Evaluate(Box<report::EvaluateFlags>),
    /// Prints a saved model's report, as one HTML page.
    Report(Box<report::ReportFlags>),
    /// Copies the data folder, consistently, even while a server uses it.
    Backup(backup::Flags),
    /// Copies the data folder into PostgreSQL, with every id kept.
    Copy(copy::Flags),
    /// Succeeds if the server is ready.
    Health(health::Flags),
    /// Prints the OpenAPI document.
    Openapi,
    #[command(name = WORKER_ARGUMENT, hide = true)]
    CbcWorker,
    #[command(name = reading_child::WORKER_ARGUMENT, hide = true)]
    ReadingWorker,
}

/// Runs the `hyperplain` program with this process's arguments.
pub fn run_cli() -> ExitCode {
    let cli = Cli::parse();
    let outcome = run(cli.command.unwrap_or(Command::Serve(Box::new(cli.serve))));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    // Children for CBC and binary files are started from this very program.
    let program = || own_file().context("the program cannot find its own file");
    match command {
        Command::Serve(flags) => serve::run(*flags, &program()?),
        Command::Train(flags) => train::run(*flags, &program()?),
        Command::Predict(flags) => predict::run(*flags, &program()?),
        Command::Adjust(flags) => adjust::run(*flags, &program()?),
        Command::Screen(flags) => screen::run(*flags, &program()?),
        Command::Evaluate(flags) => report::evaluate(*flags, &program()?),
        Command::Report(flags) => report::report(*flags, &program()?),
        Command::Backup(flags) => backup::run(flags),
        Command::Copy(flags) => copy::run(flags),
        Command::Health(flags) => health::run(flags),
        Command::Openapi => print(crate::api::openapi_yaml()),
        Command::CbcWorker => Ok(serve_as_worker()?),
        Command::ReadingWorker => Ok(reading_child::serve_as_worker()?),
    }
}

/// Linux keeps this link to the running program even after its file is moved or replaced.
fn own_file() -> std::io::Result<PathBuf> {
    Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists()).map_or_else(std::env::current_exe, Ok)
}

/// Unlike `print!`, this does not panic when the reader has gone.
fn print(text: &str) -> anyhow::Result<()> {
    Ok(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())?)
}
