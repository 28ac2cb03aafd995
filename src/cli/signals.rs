//! The signals that ask the program to stop.

use std::io;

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

/// Calls `on_stop` for each signal from now on, on a thread of its own.
pub fn on_each_stop(on_stop: impl Fn(Stop) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _context = runtime.enter();
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        // Without a handler, SIGXFSZ would kill the process at a limit on file size. With one, only the write fails.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    let listen = async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => on_stop(Stop::Interrupt),
                _ = terminate.recv() => on_stop(Stop::Terminate),
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(move || runtime.block_on(listen)).map(drop)
}
