//! A child process for work that may abort, or that cannot be cancelled.

use std::io;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

/// Dropping it kills the process.
pub struct Child(std::process::Child);

impl Child {
    pub fn start(program: &Path, argument: &str) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut command = Command::new(program);
        command.arg(argument).stdin(Stdio::piped()).stdout(Stdio::piped());
        // Nobody would read a backtrace.
        command.stderr(Stdio::null()).env("RUST_BACKTRACE", "0");
        // In a group of its own, the child does not hear a Ctrl-C meant for the server.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = Self(command.spawn()?);
        let (input, output) = child.0.stdin.take().zip(child.0.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((child, input, output))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // Either call fails only if the child is already gone.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
