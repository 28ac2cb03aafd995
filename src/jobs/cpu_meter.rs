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
    /// Of the solver threads, at the last reading.
    total: Duration,
    /// What a job would have been charged if it had run since the start.
    share: Duration,
}

/// One job's entry in the ledger, until this is dropped.
struct JobGuard<'a>(&'a CpuMeter);

impl CpuMeter {
    /// Also returns the time of this thread and its share of the solvers', where the system tells them.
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

/// Since the thread began.
fn own_time() -> Option<Duration> {
    #[cfg(target_os = "linux")]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok();
    #[cfg(not(target_os = "linux"))]
    None
}
