//! The jobs that run in this process, and how many it has ended.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::running_job::RunningJob;
use crate::record::JobId;
use crate::store::{Attempt, Status};

#[derive(Default)]
pub struct JobTracker {
    running: Mutex<HashMap<JobId, Arc<RunningJob>>>,
    outcomes: Mutex<HashMap<Status, u64>>,
}

impl JobTracker {
    pub(super) fn begin(&self, attempt: Attempt) -> Arc<RunningJob> {
        let running = Arc::new(RunningJob::new(attempt));
        self.running.lock().insert(attempt.job, Arc::clone(&running));
        running
    }

    /// Removes only this attempt, since another worker of this process may have claimed the job meanwhile.
    pub(super) fn forget(&self, attempt: Attempt) {
        self.running.lock().retain(|_, running| running.attempt != attempt);
    }

    pub(super) fn cancel(&self, id: JobId) {
        self.running.lock().get(&id).inspect(|running| running.cancel());
    }

    pub(super) fn attempts(&self) -> Vec<Attempt> {
        self.running.lock().values().map(|running| running.attempt).collect()
    }

    pub(super) fn count_outcome(&self, status: Status) {
        *self.outcomes.lock().entry(status).or_default() += 1;
    }

    pub fn running_jobs(&self) -> usize {
        self.running.lock().len()
    }

    /// How many jobs this process has ended with this status.
    pub fn ended_as(&self, status: Status) -> u64 {
        self.outcomes.lock().get(&status).copied().unwrap_or(0)
    }
}
