//! The built program, serving from a temporary folder or from a database of its own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::postgres::Database;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hyperplain");

pub struct Server {
    pub process: Child,
    pub url: String,
    pub folder: TempDir,
    pub flags: Vec<String>,
    database: Option<Database>,
}

/// The program, deaf to the settings of whoever runs the tests.
pub fn program() -> Command {
    program_at(PROGRAM.as_ref())
}

pub fn program_at(path: &Path) -> Command {
    let mut command = Command::new(path);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("HYPERPLAIN_")) {
        command.env_remove(name);
    }
    command
}

fn launch(mut command: Command, folder: &Path, database: Option<&Database>, flags: &[String]) -> (Child, String) {
    let log = std::fs::File::options().create(true).append(true).open(folder.join("log")).unwrap();
    command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir"]).arg(folder.join("data")).args(flags);
    if let Some(database) = database {
        command.args(["--database-url", &database.url(), "--lease-s", "3"]);
    }
    let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let url = line
        .trim()
        .strip_prefix("Listening on ")
        .unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(folder.join("log"))));
    (process, url.to_owned())
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        Self::on(Database::if_asked_for(), program(), TempDir::new().unwrap(), flags)
    }

    /// For a test of the data folder itself.
    pub fn on_sqlite(flags: &[&str]) -> Self {
        Self::in_folder(TempDir::new().unwrap(), flags)
    }

    /// On a copy of what a release stored, from its folder in tests/fixtures.
    pub fn on_fixture(release: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir(folder.path().join("data")).unwrap();
        std::fs::copy(release.join("hyperplain.sqlite"), folder.path().join("data/hyperplain.sqlite")).unwrap();
        Self::in_folder(folder, &[])
    }

    pub fn in_folder(folder: TempDir, flags: &[&str]) -> Self {
        Self::run_by(program(), folder, flags)
    }

    pub fn run_by(command: Command, folder: TempDir, flags: &[&str]) -> Self {
        Self::on(None, command, folder, flags)
    }

    fn on(database: Option<Database>, command: Command, folder: TempDir, flags: &[&str]) -> Self {
        let flags: Vec<String> = flags.iter().map(|flag| flag.to_string()).collect();
        let (process, url) = launch(command, folder.path(), database.as_ref(), &flags);
        Self { process, url, folder, flags, database }
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Kills the server outright if it still runs, and starts it again on the same data.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.url) = launch(program(), self.folder.path(), self.database.as_ref(), &self.flags);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!(
                "{}",
                self.log().lines().filter(|line| !line.contains("\"INFO\"")).collect::<Vec<_>>().join("\n")
            );
        }
    }
}

/// Polls until there is an answer. The deadline is far off, and only keeps a broken test from hanging.
pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(answer) = poll() {
            return answer;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
