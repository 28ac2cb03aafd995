//! The signals that ask the program to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Listens from the moment that it is created, so that no early signal kills the process.
pub struct StopSignals {
    #[cfg(unix)]
    interrupt: Signal,
    #[cfg(unix)]
    terminate: Signal,
    #[cfg(windows)]
    interrupt: tokio::signal::windows::CtrlC,
    #[cfg(windows)]
    terminate: tokio::signal::windows::CtrlClose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// Ctrl-C.
    Interrupt,
    Terminate,
}

impl Stop {
    /// Exits with the status that a shell gives for the signal. A container's process 1 has no default handler to do
    /// so.
    pub fn exit(self) -> ! {
        std::process::exit(if self == Self::Interrupt { 130 } else { 143 })
    }
}

impl StopSignals {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        // Without a handler, SIGXFSZ would kill the process at a limit on file size. With one, only the write fails.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        Ok(Self { interrupt: tokio::signal::windows::ctrl_c()?, terminate: tokio::signal::windows::ctrl_close()? })
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.interrupt.recv() => Stop::Interrupt,
            _ = self.terminate.recv() => Stop::Terminate,
        }
    }
}

/// For a command without a runtime: calls `on_stop` for each signal, from a thread of its own.
pub fn on_each_stop(on_stop: impl Fn(Stop) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let mut signals = runtime.block_on(async { StopSignals::listen() })?;
    let listen = move || loop {
        on_stop(runtime.block_on(signals.next()));
    };
    std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
}
