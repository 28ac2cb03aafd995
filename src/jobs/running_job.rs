//! A running job's progress, shared between its solver threads and its heartbeat.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use crate::learn::{Observer, Progress};
use crate::store::{Attempt, Event};

/// Past this many events, every other one of the older half is dropped.
pub const MOST_EVENTS: usize = 2000;
/// Each attempt numbers its events from its own multiple of this, so that a client's cursor stays good.
const SEQS_PER_ATTEMPT: i64 = 1_000_000_000;

pub struct RunningJob {
    pub attempt: Attempt,
    pub began: Instant,
    events: Mutex<Vec<Event>>,
    is_cancelled: AtomicBool,
}

impl RunningJob {
    pub fn new(attempt: Attempt) -> Self {
        Self { attempt, began: Instant::now(), events: Mutex::default(), is_cancelled: AtomicBool::new(false) }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// The latest progress, with its elapsed time brought up to date.
    pub fn latest(&self) -> Option<Progress> {
        let elapsed_s = self.began.elapsed().as_micros() as f64 / 1e6;
        self.events.lock().last().map(|event| Progress { elapsed_s, ..event.progress.clone() })
    }

    pub fn events(&self, after: i64) -> Vec<Event> {
        self.events.lock().iter().skip_while(|event| event.seq <= after).cloned().collect()
    }
}

impl Observer for RunningJob {
    fn observe(&self, progress: Progress) {
        let mut events = self.events.lock();
        let seq = events.last().map_or((self.attempt.number - 1) * SEQS_PER_ATTEMPT, |last| last.seq) + 1;
        if events.len() >= MOST_EVENTS {
            let mut indices = 0..;
            events.retain(|_| {
                indices.next().is_some_and(|index: usize| index >= MOST_EVENTS / 2 || index.is_multiple_of(2))
            });
        }
        events.push(Event { seq, progress });
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_job_keeps_a_bounded_history_with_its_first_and_last_event() {
        let running = RunningJob::new(Attempt { job: crate::record::JobId::random(), number: 1 });
        let progress: Progress = serde_json::from_str(
            r#"{"elapsed_s": 0, "search": 1, "step": 1, "scope": "output", "proven_optimal": false}"#,
        )
        .unwrap();
        (0..10 * MOST_EVENTS).for_each(|_| running.observe(progress.clone()));
        let seqs: Vec<i64> = running.events(0).iter().map(|event| event.seq).collect();
        assert!(seqs.len() <= MOST_EVENTS && seqs.is_sorted());
        assert_eq!((seqs[0], seqs[seqs.len() - 1]), (1, 10 * MOST_EVENTS as i64));
    }
}
