//! Serving comes first on a busy machine.

/// Lowers the calling thread's priority, which the threads and processes that it starts inherit.
/// Only Linux has a priority for each thread; elsewhere this would slow the whole server.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::setpriority_process(None, 19) {
        tracing::debug!(%error, "training runs at normal priority");
    }
}
