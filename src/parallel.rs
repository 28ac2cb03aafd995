//! One request's work on several cores.
//!
//! The solvers' pool may be busy for minutes and runs at low priority, so these are threads of their own.

use std::num::NonZeroUsize;
use std::ops::Range;

use rayon::prelude::*;

/// With more, a request's time goes to the network, and other requests would want the cores.
const MOST_THREADS: usize = 8;

/// `0..size` in spans of about `span` each. There is always one.
pub fn spans(size: usize, span: usize) -> impl Iterator<Item = Range<usize>> {
    let count = (size / span).max(1);
    let start = move |index: usize| size / count * index + (size % count).min(index);
    (0..count).map(move |index| start(index)..start(index + 1))
}

/// The results come in the order of the items.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    collect(items, work)
}

/// As [`map`], but it gives up at the first `None`.
pub fn try_map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> Option<R> + Send + Sync) -> Option<Vec<R>> {
    collect(items, work)
}

fn collect<T: Send, R: Send, C>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> C
where
    C: FromIterator<R> + FromParallelIterator<R> + Send,
{
    let pool = (items.len() > 1).then(|| {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(cores.min(items.len()).min(MOST_THREADS)).build()
    });
    match pool {
        Some(Ok(pool)) => pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect()),
        _ => items.into_iter().map(work).collect(),
    }
}
