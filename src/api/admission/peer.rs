//! The client at the other end of one connection, and whether it is making progress.
//!
//! While the server works for a client, the client keeps its reservations. While the server waits for the client, the
//! client has a short grace period, which each byte that it sends or reads extends. After that it is *lagging*, and may
//! be evicted when another client needs one of its reservations.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::http::Extensions;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// The grace period of an idle connection or a long poll, which lose nothing by being ended.
pub const IDLE_GRACE: Duration = Duration::from_millis(100);
/// The grace period during a transfer, and the most that a client can accumulate.
pub const TRANSFER_GRACE: Duration = Duration::from_secs(1);
/// A transfer at this rate earns grace as fast as it uses it up.
const BYTES_PER_SECOND: f64 = 131_072.0;

pub struct Peer {
    state: Mutex<State>,
    /// Cancelled to evict the client: its request ends at once, and its connection closes.
    pub evicted: CancellationToken,
    has_unread_body: AtomicBool,
}

struct State {
    /// How many tasks and threads are working for the client.
    tasks: isize,
    grace_ends: Instant,
}

/// Undoes its change to the number of working tasks when it is dropped.
pub struct WorkGuard {
    peer: Arc<Peer>,
    tasks: isize,
}

impl Default for Peer {
    fn default() -> Self {
        let state = State { tasks: 0, grace_ends: Instant::now() + IDLE_GRACE };
        Self { state: Mutex::new(state), evicted: CancellationToken::new(), has_unread_body: AtomicBool::new(false) }
    }
}

impl Peer {
    pub fn from_extensions(extensions: &Extensions) -> Arc<Self> {
        extensions.get().cloned().unwrap_or_default()
    }

    pub fn working(self: &Arc<Self>) -> WorkGuard {
        self.state.lock().tasks += 1;
        WorkGuard { peer: Arc::clone(self), tasks: 1 }
    }

    /// Marks the calling task as waiting for the client, until the guard is dropped.
    pub fn waiting(self: &Arc<Self>, grace: Duration) -> WorkGuard {
        self.change_tasks(-1, grace);
        WorkGuard { peer: Arc::clone(self), tasks: -1 }
    }

    fn change_tasks(&self, more: isize, grace: Duration) {
        let mut state = self.state.lock();
        state.tasks += more;
        if more < 0 {
            state.grace_ends = state.grace_ends.max(Instant::now() + grace);
        }
    }

    pub fn record_transfer(&self, bytes: usize) {
        let earned = Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        let mut state = self.state.lock();
        state.grace_ends = (state.grace_ends + earned).min(Instant::now() + TRANSFER_GRACE);
    }

    pub fn is_being_served(&self) -> bool {
        self.state.lock().tasks > 0
    }

    /// When the client's grace period ended, if it is lagging and not yet evicted.
    pub fn lagging_since(&self, now: Instant) -> Option<Instant> {
        let state = self.state.lock();
        (state.tasks <= 0 && state.grace_ends <= now && !self.evicted.is_cancelled()).then_some(state.grace_ends)
    }

    pub fn has_unread_body(&self) -> bool {
        self.has_unread_body.load(Relaxed)
    }

    pub fn set_unread_body(&self, has_one: bool) {
        self.has_unread_body.store(has_one, Relaxed);
    }
}

impl Drop for WorkGuard {
    fn drop(&mut self) {
        self.peer.change_tasks(-self.tasks, IDLE_GRACE);
    }
}

/// The extractor of the client that sent a request.
pub type Caller = Extension<Arc<Peer>>;
