//! The processor time that each job takes.
//!
//! The solver threads serve all jobs, so jobs that train at once get equal shares of their time.

use std::time::Duration;

use parking_lot::Mutex;

use crate::processor;

/// The name of the shared pool's threads.
pub const SOLVER_THREAD: &str = "solver";

#[derive(Default)]
pub struct CpuMeter(Mutex<CpuAccount>);

#[derive(Default)]
struct CpuAccount {
    jobs: u32,
    /// The solver threads' processor time at the last update.
    total: Duration,
    /// What a job would have been charged if it had run since the start.
    share: Duration,
}

/// Counts a job as running until this is dropped.
struct JobGuard<'a>(&'a CpuMeter);

impl CpuMeter {
    /// Runs the work. Where the system reports it, also returns this thread's time plus its share of the solver
    /// threads'.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Duration>) {
        let before = self.0.lock().update(1);
        let guard = JobGuard(self);
        let done = work();
        drop(guard);
        let shared = self.0.lock().share - before;
        (done, own_time().map(|own| own + shared))
    }
}

impl Drop for JobGuard<'_> {
    fn drop(&mut self) {
        self.0.0.lock().update(-1);
    }
}

impl CpuAccount {
    fn update(&mut self, more_jobs: i32) -> Duration {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let usages = threads.filter_map(|thread| processor::usage(&thread.path()));
        let total =
            usages.filter(|(name, _)| name == SOLVER_THREAD).map(|(_, used)| used).sum::<Duration>().max(self.total);
        self.share += (total - self.total).checked_div(self.jobs).unwrap_or_default();
        self.total = total;
        self.jobs = self.jobs.saturating_add_signed(more_jobs);
        self.share
    }
}

/// This thread's processor time since it began.
fn own_time() -> Option<Duration> {
    #[cfg(target_os = "linux")]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok();
    #[cfg(not(target_os = "linux"))]
    None
}
