//! One request's work on several cores.
//!
//! The solvers' pool may be busy for minutes and runs at low priority. So a request starts helper threads of its own,
//! and never waits for another's work.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread;

use itertools::Itertools;
use parking_lot::Mutex;

/// With more threads the network is the bottleneck, and other requests need the cores.
const MAX_THREADS_PER_REQUEST: usize = 8;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));

/// Splits `0..size` into ranges of about `span` each. There is always at least one.
pub fn spans(size: usize, span: usize) -> impl Iterator<Item = Range<usize>> {
    let count = (size / span).max(1);
    let start = move |index: usize| size / count * index + (size % count).min(index);
    (0..count).map(move |index| start(index)..start(index + 1))
}

/// Applies `work` to each item, on this thread and on helpers. The results keep the order of the items.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let threads = items.len().min(*CORES).min(MAX_THREADS_PER_REQUEST);
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain = || std::iter::from_fn(|| queue.lock().next()).map(|(index, item)| (index, work(item))).collect_vec();
    thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let start = |_| thread::Builder::new().name("helper".into()).spawn_scoped(scope, drain).ok();
        let helpers = (1..threads).filter_map(start).collect_vec();
        let own = drain();
        let others = helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        others.chain(own).sorted_by_key(|(index, _)| *index).map(|(_, result)| result).collect()
    })
}
