//! A generous guess at the bytes that training takes.

use crate::learn::growth::tuning::{SUBSAMPLE_ROWS, TEACHER_TERMS};
use crate::learn::request::settings::Learner;
use crate::learn::request::{Engine, Projection, Request};
use crate::model::Target;
use crate::table::Profile;
use crate::validate::HeldOut;

const FIXED: usize = 32 << 20;

/// What any learner takes, which is known before a column is read.
pub fn at_least(columns: usize, rows: usize) -> u64 {
    (FIXED + sample_bytes(columns, rows)) as u64
}

fn sample_bytes(columns: usize, rows: usize) -> usize {
    (8 * columns + 60) * rows
}

pub fn needed(learner: &Learner, splits_rows: bool, features: &[&Profile], rows: usize, target: &Target) -> u64 {
    let classes = target.classes().len();
    let inputs = |most_levels: usize| features.iter().map(|profile| profile.inputs(most_levels)).sum::<usize>();
    let columns = features.len();
    let threads = rayon::current_num_threads();
    // Sorted axes for every column, the examples of one pair on each thread, and the bounds of all pairs.
    let by_pairs = (20 * columns + 200 * threads) * rows + 20 * columns * columns;
    // Bins, orders and residuals of the rows that growth sees, and the lines' values for all rows.
    let growth = |terms: usize| (14 * columns + 24 * terms) * rows.min(2 * SUBSAMPLE_ROWS) + (100 + 2 * terms) * rows;
    let working = match learner {
        Learner::CpNet(settings) if settings.has_no_budget() => {
            by_pairs + (6 * columns + 200 + 6 * settings.max_terms) * rows
        }
        Learner::CpNet(settings) => growth(settings.max_terms.max(TEACHER_TERMS)) + 20 * columns * rows.min(4000),
        // A column has up to two lines while it grows. Its ranges then take a byte each in every cell.
        Learner::Additive(settings) => {
            let chosen = settings.max_terms.min(columns);
            growth((2 * chosen.max(8)).max(settings.max_ranges)) + (60 + chosen * (8 + 2 * settings.max_ranges)) * rows
        }
        Learner::Hyperplane(settings) if settings.is_one_condition => by_pairs,
        Learner::Hyperplane(settings) if settings.engine == Engine::Milp => 300 * inputs(usize::MAX) * rows,
        Learner::Hyperplane(_) => (24 * inputs(usize::MAX) + 100) * rows + (128 << 20),
        Learner::Hypercube(settings) => {
            (8 * inputs(32)
                + 24 * threads
                + 8 * settings.max_boxes.min(32)
                + if settings.projection == Projection::Auto { 8 * columns } else { 0 })
                * rows
        }
    };
    // Under a joint card, each row may have probabilities of its own for the figures to count.
    let figures = if classes > 2 && matches!(learner, Learner::Additive(_)) { 64 * classes * rows } else { 0 };
    let copies = if splits_rows { 2 } else { 1 };
    // Each thread may hold the rows in the order of their durations, and a fit holds its risk sets and their sums.
    let times = match target {
        Target::Survival(_) => (150 + 80 * threads) * rows,
        Target::Rate { .. } => 80 * rows,
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Amount => 0,
    };
    (FIXED + copies * sample_bytes(columns, rows) + times + working.max(figures)) as u64
}

/// The candidates' bits, and each thread's regression. Weights repeat a row's bits for each of their binary digits.
pub fn for_exact_growth(request: &Request, features: &[&Profile], rows: usize) -> u64 {
    if !request.has_exact_growth() {
        return 0;
    }
    let given: usize = request.bins.iter().flatten().map(|(_, entries)| 2 * entries.len()).sum();
    let candidates = given + features.iter().map(|profile| 40 + profile.inputs(200)).sum::<usize>();
    let (threads, digits) = (rayon::current_num_threads(), if request.weight_column.is_some() { 30 } else { 1 });
    let bits = (3 + threads + (1 + threads) * digits) * candidates / 8 + (4 + 8 * threads) * digits + 100 * threads;
    let regression = (8 * candidates * rows).min(96 << 20) + (16 << 10) * candidates;
    (bits * rows + threads * regression + (64 << 20)) as u64
}

/// For so many predictions on unseen rows, and the copy of them that is stored.
pub fn for_held_out(predictions: usize, target: &Target) -> u64 {
    // The figures of a time to an event keep every tested row.
    let follow_up = if target.horizons().is_empty() { 0 } else { 120 * predictions };
    (HeldOut::numbers_kept(predictions, target).map_or(0, |numbers| 16 * numbers) + follow_up) as u64
}

/// For so many resamples at once, if one training needs `bytes`.
pub fn for_resamples(at_once: usize, bytes: u64) -> u64 {
    at_once as u64 * (bytes - FIXED as u64)
}

/// A refit fits the lines of its model on all rows.
pub fn for_refit(lines: usize, rows: usize) -> u64 {
    (26 * lines * rows) as u64
}
