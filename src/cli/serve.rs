//! `hyperplain serve`

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use axum::http::HeaderValue;
use clap::{Args, ValueEnum};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::signals::on_each_stop;
use super::storage_flags::{Storage, StorageFlags};
use crate::api::{self, Access, App, ShutdownTokens};
use crate::child::ChildProgram;
use crate::jobs::{Queue, SOLVER_THREAD, lower_priority, run_maintenance, start_workers};

#[derive(Args)]
pub struct Flags {
    /// The address to listen on. Port 0 takes a free one.
    #[arg(long, env = "HYPERPLAIN_LISTEN", default_value = super::DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// Jobs that train at once. With 0, the server answers requests and leaves the jobs to other replicas.
    #[arg(long, env = "HYPERPLAIN_WORKERS", default_value_t = 2)]
    workers: usize,
    /// Solver threads, shared by all jobs. One for each core by default.
    #[arg(long, env = "HYPERPLAIN_THREADS")]
    threads: Option<NonZeroUsize>,
    /// How long to go on serving after SIGTERM, while /readyz tells a load balancer to look elsewhere.
    #[arg(long, env = "HYPERPLAIN_SHUTDOWN_DELAY_S", default_value_t = 0)]
    shutdown_delay_s: u32,

    /// A key that may do everything. Repeat the flag, or separate keys with commas.
    #[arg(long, env = "HYPERPLAIN_API_KEY", value_delimiter = ',', hide_env_values = true, help_heading = "Access")]
    api_key: Vec<String>,
    /// A key that may only predict.
    #[arg(
        long,
        env = "HYPERPLAIN_PREDICT_KEY",
        value_delimiter = ',',
        hide_env_values = true,
        help_heading = "Access"
    )]
    predict_key: Vec<String>,
    /// Listens beyond loopback with no key, so that anyone who reaches the port may do anything.
    #[arg(
        long,
        env = "HYPERPLAIN_ALLOW_UNAUTHENTICATED",
        value_parser = clap::builder::BoolishValueParser::new(),
        help_heading = "Access",
    )]
    allow_unauthenticated: bool,
    /// A host name by which a server without keys may be called.
    #[arg(long, env = "HYPERPLAIN_ALLOW_HOST", value_delimiter = ',', help_heading = "Access")]
    allow_host: Vec<String>,
    /// A site whose pages may call the server, such as https://app.example.com.
    #[arg(long, env = "HYPERPLAIN_CORS_ORIGIN", value_delimiter = ',', value_parser = origin, help_heading = "Access")]
    cors_origin: Vec<HeaderValue>,

    #[command(flatten)]
    limits: super::limit_flags::LimitFlags,
    /// Jobs that may wait for a worker.
    #[arg(long, env = "HYPERPLAIN_MAX_QUEUED", default_value = "1000", help_heading = "Limits")]
    max_queued: NonZeroUsize,
    /// Large uploads at once, and as many large batches.
    #[arg(
        long,
        env = "HYPERPLAIN_MAX_UPLOADS",
        default_value_t = 4,
        value_parser = clap::value_parser!(u16).range(1..),
        help_heading = "Limits",
    )]
    max_uploads: u16,
    /// Open connections. Past that, idle and stalled ones make room.
    #[arg(
        long,
        env = "HYPERPLAIN_MAX_CONNECTIONS",
        default_value_t = 900,
        value_parser = clap::value_parser!(u32).range(1..1_000_000),
        help_heading = "Limits",
    )]
    max_connections: u32,
    /// A job that may need more is refused. By default, the workers share three quarters of the memory.
    #[arg(long, env = "HYPERPLAIN_JOB_MEMORY_MB", help_heading = "Limits")]
    job_memory_mb: Option<u32>,
    /// Memory for the models that predict keeps at hand.
    #[arg(long, env = "HYPERPLAIN_MODEL_CACHE_MB", default_value_t = 64, help_heading = "Limits")]
    model_cache_mb: u32,
    /// How long a client may stall a request or a reply, or keep an idle connection.
    #[arg(
        long,
        env = "HYPERPLAIN_CLIENT_TIMEOUT_S",
        default_value_t = 30,
        value_parser = clap::value_parser!(u32).range(1..),
        help_heading = "Limits",
    )]
    client_timeout_s: u32,

    #[command(flatten)]
    storage: StorageFlags,

    /// Keeps no counts of the rows that this server scores.
    #[arg(
        long,
        env = "HYPERPLAIN_NO_DRIFT",
        value_parser = clap::builder::BoolishValueParser::new(),
        help_heading = "Drift",
    )]
    no_drift: bool,
    /// The days that the gauges of drift in /metrics cover, up to today.
    #[arg(
        long,
        env = "HYPERPLAIN_DRIFT_DAYS",
        default_value_t = 7,
        value_parser = clap::value_parser!(u16).range(1..=366),
        help_heading = "Drift",
    )]
    drift_days: u16,

    /// What to log: a level such as info or debug, or a tracing filter.
    #[arg(long, env = "HYPERPLAIN_LOG", default_value = "info,sqlx=error", help_heading = "Logs")]
    log: String,
    /// Text on a terminal and JSON lines elsewhere, by default.
    #[arg(long, env = "HYPERPLAIN_LOG_FORMAT", help_heading = "Logs")]
    log_format: Option<LogFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    let site = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    ensure!(
        site.is_some_and(|site| !site.is_empty() && !site.contains(['/', '*'])),
        "an origin is a scheme and a host, such as https://app.example.com"
    );
    Ok(text.parse()?)
}

pub fn run(flags: Flags, program: &Path) -> anyhow::Result<()> {
    let storage = flags.storage.storage()?;
    start_logging(&flags)?;
    let solver_threads = rayon::ThreadPoolBuilder::new().num_threads(flags.threads.map_or(0, NonZeroUsize::get));
    solver_threads.thread_name(|_| SOLVER_THREAD.to_owned()).start_handler(|_| lower_priority()).build_global()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(flags, &storage, ChildProgram::new(program)));
    // An upload that is still being parsed was never acknowledged, and is not waited for.
    runtime.shutdown_background();
    outcome
}

fn start_logging(flags: &Flags) -> anyhow::Result<()> {
    let is_terminal = std::io::stderr().is_terminal();
    // That module of sqlx may log a line of the password file.
    let filter = EnvFilter::try_new(&flags.log).context("--log")?.add_directive("sqlx_postgres::options=off".parse()?);
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    match flags.log_format.unwrap_or(if is_terminal { LogFormat::Text } else { LogFormat::Json }) {
        LogFormat::Text => logs.with_ansi(is_terminal).init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            cause = panic.to_string(),
            backtrace = std::backtrace::Backtrace::capture().to_string(),
            "panicked"
        )
    }));
    Ok(())
}

async fn serve(flags: Flags, storage: &Storage, child_program: ChildProgram) -> anyhow::Result<()> {
    let api_settings = flags.api_settings(child_program.clone())?;
    let stopping = stop_on_signals(Duration::from_secs(flags.shutdown_delay_s.into()))?;
    if flags.storage.temporary {
        stop_at_end_of_input(stopping.clone())?;
    }
    // Opening may wait for the database, or for another replica's migration.
    let Some(store) = stopping.draining.run_until_cancelled(flags.storage.open(storage)).await.transpose()? else {
        tracing::info!("stopped before the database was open");
        return Ok(());
    };
    let listener = TcpListener::bind(flags.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose another address with --listen", flags.listen))?;
    let address_file = storage.folder().map(|folder| folder.join(super::ADDRESS_FILE));
    if let Some(file) = &address_file
        && let Err(error) = std::fs::write(file, listener.local_addr()?.to_string())
    {
        tracing::warn!(%error, "the address could not be noted, so `health` needs --listen");
    }
    if flags.workers == 0 && !store.is_shared() {
        tracing::warn!("with --workers 0 and a data folder, nothing trains the jobs that are submitted");
    }
    let job_memory = api_settings.job_memory;
    let queue = Queue::new(store.clone(), flags.max_queued.get(), job_memory, stopping.shutdown.clone());
    let workers = start_workers(&queue, flags.workers, child_program);
    let maintenance = run_maintenance(Arc::clone(&queue), flags.storage.retention());
    tokio::spawn(stopping.shutdown.clone().run_until_cancelled_owned(maintenance));
    super::print(&format!("Listening on http://{}\n", listener.local_addr()?)).ok();
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        address = %listener.local_addr()?,
        job_memory_mb = job_memory >> 20,
        "started"
    );

    let app = App::new(store.clone(), queue, api_settings, stopping);
    api::serve(listener, Arc::clone(&app)).await;
    if let Some(file) = address_file {
        std::fs::remove_file(file).ok();
    }
    let finish = async {
        tokio::join!(workers.wait(), app.flush());
        store.close().await;
    };
    tokio::time::timeout(Duration::from_secs(3), finish).await.ok();
    tracing::info!("stopped");
    Ok(())
}

/// The first signal starts the draining, and the shutdown follows after `delay` or at the second.
fn stop_on_signals(delay: Duration) -> std::io::Result<ShutdownTokens> {
    let tokens = ShutdownTokens::default();
    let ShutdownTokens { draining, shutdown } = tokens.clone();
    on_each_stop(move |_| if draining.is_cancelled() { shutdown.cancel() } else { draining.cancel() })?;
    let ShutdownTokens { draining, shutdown } = tokens.clone();
    tokio::spawn(async move {
        draining.cancelled().await;
        tokio::time::sleep(delay).await;
        shutdown.cancel();
    });
    Ok(tokens)
}

/// The other end of a pipe closes also when its process is killed.
fn stop_at_end_of_input(ShutdownTokens { draining, shutdown }: ShutdownTokens) -> std::io::Result<()> {
    let wait = move || {
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
        draining.cancel();
        shutdown.cancel();
    };
    std::thread::Builder::new().name("input".into()).spawn(wait).map(drop)
}

impl Flags {
    fn api_settings(&self, child_program: ChildProgram) -> anyhow::Result<api::Settings> {
        let is_usable = |key: &String| key.len() >= 16 && key.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(
            self.api_key.iter().chain(&self.predict_key).all(is_usable),
            "an API key needs at least 16 visible ASCII characters; `openssl rand -hex 32` makes a good one"
        );
        let access = Access::new(&self.api_key, &self.predict_key, self.allow_host.clone(), self.cors_origin.clone());
        ensure!(
            access.has_keys() || self.allow_unauthenticated || self.listen.ip().to_canonical().is_loopback(),
            "{} can be reached from other machines. Set HYPERPLAIN_API_KEY, or pass --allow-unauthenticated to let \
             anyone in",
            self.listen,
        );
        Ok(api::Settings {
            access,
            limits: self.limits.checked(),
            child_program,
            max_uploads: self.max_uploads.into(),
            model_cache_bytes: (self.model_cache_mb as usize) << 20,
            client_timeout: Duration::from_secs(self.client_timeout_s.into()),
            max_connections: self.max_connections as usize,
            job_memory: self.job_memory(),
            counts_drift: !self.no_drift,
            drift_days: self.drift_days,
        })
    }

    fn job_memory(&self) -> u64 {
        let share_of_memory = || memory_limit().unwrap_or(u64::MAX) / 4 * 3 / self.workers.max(1) as u64;
        self.job_memory_mb.map_or_else(share_of_memory, |megabytes| u64::from(megabytes) << 20)
    }
}

/// The least of the machine's memory and the limits of this process's cgroup and those above it.
fn memory_limit() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let cgroups = [system.process(own).and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
    let limits = cgroups.into_iter().flatten().map(|limits| limits.total_memory);
    limits.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}
