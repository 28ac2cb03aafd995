//! Training runs at a slightly lower priority than serving, so that it yields on a busy machine and does not starve.

/// Beside one busy process, a thread with this niceness gets a third of a core. At the lowest priority it gets 1.4%.
#[cfg(target_os = "linux")]
const NICENESS: i32 = 3;

/// Lowers the calling thread's priority, which the threads and processes that it starts inherit.
/// Only Linux has a priority for each thread; elsewhere this would slow the whole server.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(NICENESS) {
        tracing::debug!(%error, "training runs at normal priority");
    }
}
