//! One request's work on several cores.
//!
//! The solvers' pool may be busy for minutes and runs at low priority, so requests have helper
//! threads of their own. The caller works too, and takes only helpers that are idle, so that no
//! request waits for another's work.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With more threads the network is the bottleneck, and other requests need the cores.
const MAX_THREADS_PER_REQUEST: usize = 8;

/// `None` on a single core, or if no thread can be started.
static HELPERS: LazyLock<Option<Helpers>> = LazyLock::new(Helpers::start);

struct Helpers {
    pool: ThreadPool,
    idle: AtomicUsize,
}

/// Reserves one helper thread until it is dropped.
struct Reservation<'a> {
    idle: &'a AtomicUsize,
}

impl Helpers {
    fn start() -> Option<Self> {
        let count = NonZeroUsize::new(std::thread::available_parallelism().ok()?.get() - 1)?.get();
        let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "helper".to_owned()).build().ok()?;
        Some(Self { pool, idle: AtomicUsize::new(count) })
    }

    fn reserve(&self) -> Option<Reservation<'_>> {
        self.idle.fetch_update(Relaxed, Relaxed, |idle| idle.checked_sub(1)).ok()?;
        Some(Reservation { idle: &self.idle })
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.idle.fetch_add(1, Relaxed);
    }
}

/// Splits `0..size` into ranges of about `span` each. There is always at least one.
pub fn spans(size: usize, span: usize) -> impl Iterator<Item = Range<usize>> {
    let count = (size / span).max(1);
    let start = move |index: usize| size / count * index + (size % count).min(index);
    (0..count).map(move |index| start(index)..start(index + 1))
}

/// Applies `work` to each item, on this thread and on idle helpers. The results keep the order of the items.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let wanted = items.len().min(MAX_THREADS_PER_REQUEST).saturating_sub(1);
    let Some(helpers) = (wanted > 0).then(|| HELPERS.as_ref()).flatten() else {
        return items.into_iter().map(work).collect();
    };
    let results: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    let queue = Mutex::new(items.into_iter().zip(&results));
    let drain_queue = || {
        let next = || queue.lock().next();
        while let Some((item, result)) = next() {
            *result.lock() = Some(work(item));
        }
    };
    helpers.pool.in_place_scope(|scope| {
        for reservation in std::iter::from_fn(|| helpers.reserve()).take(wanted) {
            let drain_queue = &drain_queue;
            scope.spawn(move |_| {
                drain_queue();
                drop(reservation);
            });
        }
        drain_queue();
    });
    results.into_iter().filter_map(Mutex::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_request_ends_while_another_holds_every_helper() {
        let has_begun = Barrier::new(2);
        let hold = Mutex::new(());
        std::thread::scope(|scope| {
            let held = hold.lock();
            let stalled = |item: usize| {
                if item == 0 {
                    has_begun.wait();
                }
                drop(hold.lock());
            };
            scope.spawn(move || map((0..64).collect(), stalled));
            has_begun.wait();
            assert_eq!(map(vec![1, 2, 3], |item| item * 2), [2, 4, 6]);
            drop(held);
        });
    }
}
