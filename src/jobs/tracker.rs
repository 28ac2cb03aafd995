//! The jobs that run in this process. The queue reads their progress here, which is newer than the store's.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::running_job::RunningJob;
use crate::record::JobId;
use crate::store::{Attempt, Status};

const OUTCOMES: [Status; 3] = [Status::Succeeded, Status::Failed, Status::Cancelled];

#[derive(Default)]
pub struct JobTracker {
    running: Mutex<HashMap<JobId, Arc<RunningJob>>>,
    /// One count for each of `OUTCOMES`.
    counts: [AtomicU64; 3],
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

    pub(super) fn running(&self, id: JobId) -> Option<Arc<RunningJob>> {
        self.running.lock().get(&id).cloned()
    }

    pub(super) fn attempts(&self) -> Vec<Attempt> {
        self.running.lock().values().map(|running| running.attempt).collect()
    }

    pub(super) fn count_outcome(&self, status: Status) {
        if let Some(index) = OUTCOMES.iter().position(|outcome| *outcome == status) {
            self.counts[index].fetch_add(1, Relaxed);
        }
    }

    pub fn running_jobs(&self) -> usize {
        self.running.lock().len()
    }

    /// How many jobs this process has ended with each status.
    pub fn outcomes(&self) -> impl Iterator<Item = (Status, u64)> {
        OUTCOMES.into_iter().zip(self.counts.iter().map(|count| count.load(Relaxed)))
    }
}
