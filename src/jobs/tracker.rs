//! What the workers of this process are doing, for its queue to show sooner than the store could.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::running_job::Live;
use crate::record::JobId;
use crate::store::{Attempt, Status};

const ENDINGS: [Status; 3] = [Status::Succeeded, Status::Failed, Status::Cancelled];

#[derive(Default)]
pub struct Activity {
    running: Mutex<HashMap<JobId, Arc<Live>>>,
    /// One count for each of `ENDINGS`.
    ended: [AtomicU64; 3],
}

impl Activity {
    pub(super) fn begin(&self, attempt: Attempt) -> Arc<Live> {
        let live = Arc::new(Live::new(attempt));
        self.running.lock().insert(attempt.job, Arc::clone(&live));
        live
    }

    /// Another worker may have taken the job meanwhile, and keeps it.
    pub(super) fn forget(&self, attempt: Attempt) {
        self.running.lock().retain(|_, live| live.attempt != attempt);
    }

    pub(super) fn live(&self, id: JobId) -> Option<Arc<Live>> {
        self.running.lock().get(&id).cloned()
    }

    pub(super) fn attempts(&self) -> Vec<Attempt> {
        self.running.lock().values().map(|live| live.attempt).collect()
    }

    pub(super) fn count_ending(&self, status: Status) {
        if let Some(index) = ENDINGS.iter().position(|ending| *ending == status) {
            self.ended[index].fetch_add(1, Relaxed);
        }
    }

    pub fn running_jobs(&self) -> usize {
        self.running.lock().len()
    }

    /// How many jobs this process has ended in each way.
    pub fn endings(&self) -> impl Iterator<Item = (Status, u64)> {
        ENDINGS.into_iter().zip(self.ended.iter().map(|count| count.load(Relaxed)))
    }
}
