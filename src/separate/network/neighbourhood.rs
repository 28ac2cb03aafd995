//! Good networks early: the greedy one, and then the best that differ from it in a few flags.

use itertools::Itertools;
use rayon::prelude::*;

use super::enumeration::Enumeration;
use super::node::enumeration_work;
use super::problem::{Incumbent, Problem};

/// Several flags are swapped at once only if that takes at most this work, and this share of the whole search's.
const MAX_WORK: f64 = 1e10;
const MAX_SHARE: f64 = 1.0 / 32.0;

/// The best network on the first flag of each required group. It is found even if time is up.
pub fn first_network(problem: &Problem) -> Incumbent {
    let first_of = |group: usize| problem.flags.iter().position(|flag| flag.required_group == Some(group));
    with_flags(problem, &(0..problem.required_groups).filter_map(first_of).collect_vec())
}

pub fn with_flags(problem: &Problem, flags: &[usize]) -> Incumbent {
    let mut incumbent = Incumbent::none();
    Enumeration::new(problem, flags, &[]).run(flags.len(), &mut incumbent);
    incumbent
}

/// Adds a flag for as long as that helps. Then it swaps one, or else two, and so on up to `most_swapped`.
pub fn improve(problem: &Problem, incumbent: &mut Incumbent, most_swapped: usize, report: &dyn Fn(&Incumbent)) {
    let (all, max_flags) = (problem.flags.len(), problem.settings.max_flags);
    let mut swapped = 0;
    while swapped <= most_swapped.min(incumbent.network.points.len()) && !(problem.should_stop)() {
        let flags = incumbent.network.points.iter().map(|(flag, _)| *flag).collect_vec();
        let kept = flags.iter().copied().combinations(flags.len() - swapped).collect_vec();
        let size = max_flags.min(flags.len() + usize::from(swapped == 0));
        let work = kept.len() as f64 * enumeration_work(problem, flags.len() - swapped, all, size);
        if swapped > 1 && work > MAX_WORK.min(MAX_SHARE * enumeration_work(problem, 0, all, max_flags)) {
            return;
        }
        let search = |kept: Vec<usize>| {
            let mut own = incumbent.clone();
            if kept.len() < size && !(problem.should_stop)() {
                let others = (0..all).filter(|flag| !kept.contains(flag)).collect_vec();
                let ranked = Enumeration::new(problem, &kept, &others).ranked();
                Enumeration::new(problem, &kept, &ranked).run(size, &mut own);
            }
            own
        };
        let before = incumbent.network.loss;
        let found: Vec<Incumbent> = kept.into_par_iter().with_max_len(1).map(search).collect();
        found.into_iter().for_each(|found| incumbent.merge(problem, found));
        swapped = if incumbent.network.loss < before { 0 } else { swapped + 1 };
        report(incumbent);
    }
}
