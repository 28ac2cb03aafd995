//! A child process for work that may abort, or that cannot be cancelled.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::processor;

/// The path of the `hyperplain` program, from which child processes are started. Callers pass it down as a setting.
#[derive(Clone, Debug)]
pub struct ChildProgram {
    path: Arc<Path>,
    /// The processor time of the children that have ended.
    used: Arc<Mutex<Duration>>,
}

/// A running child process. Dropping this kills it.
pub struct Child {
    process: std::process::Child,
    used: Arc<Mutex<Duration>>,
}

pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
}

impl ChildProgram {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into().into(), used: Arc::default() }
    }

    /// A copy with a processor-time counter of its own, and that counter. It lets a job measure only its own children.
    #[cfg(feature = "server")]
    pub fn metered(&self) -> (Self, Arc<Mutex<Duration>>) {
        let program = Self::new(&*self.path);
        let used = Arc::clone(&program.used);
        (program, used)
    }

    pub fn start(&self, argument: &str) -> io::Result<(Child, Pipes)> {
        let mut command = Command::new(&*self.path);
        command.arg(argument).stdin(Stdio::piped()).stdout(Stdio::piped());
        // The child's stderr is discarded, so a backtrace would only slow its exit.
        command.stderr(Stdio::null()).env("RUST_BACKTRACE", "0");
        // In its own process group, the child does not receive a Ctrl-C meant for the server.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // A list of processes would otherwise show /proc/self/exe.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, "hyperplain");
        let mut process = command.spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let child = Child { process, used: Arc::clone(&self.used) };
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((child, Pipes { input, output }))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some((_, used)) = processor::usage(&Path::new("/proc").join(self.process.id().to_string())) {
            *self.used.lock() += used;
        }
        // Either call fails only if the child is already gone.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
