//! Joins many small sets of rows into a few *segments*, so that one score for each segment loses the least.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::growth::Derivatives;

/// Some rows that may get a score of their own.
#[derive(Clone)]
pub struct Segment {
    pub derivatives: Derivatives,
    pub weight: f64,
}

/// How many segments there may be.
#[derive(Clone, Copy)]
pub struct SegmentCount {
    pub least: usize,
    pub most: usize,
}

impl Segment {
    fn add(&mut self, other: &Self) {
        self.derivatives.add(&other.derivatives);
        self.weight += other.weight;
    }
}

/// Parts `atoms`, which have an order, into the runs that gain most beyond their prices. Returns where each run
/// starts. `price` takes a run's atoms and its weight.
///
/// It is exact, by dynamic programming over the number of runs and the end of the last one.
pub fn best_runs(atoms: &[Segment], count: SegmentCount, price: impl Fn(Range<usize>, f64) -> f64) -> Vec<usize> {
    let most = count.most.min(atoms.len());
    // For each end, and each number of runs up to it: the best surplus, and the start of the last run.
    let mut best = vec![vec![(f64::NEG_INFINITY, 0); most + 1]; atoms.len() + 1];
    best[0][0].0 = 0.0;
    for (start, first) in atoms.iter().enumerate() {
        let (before, after) = best.split_at_mut(start + 1);
        let mut run = Segment { derivatives: Derivatives::none(first.derivatives.slopes.len()), weight: 0.0 };
        for (atom, at_end, end) in izip!(&atoms[start..], after, start + 1..) {
            run.add(atom);
            let surplus = run.derivatives.gain() - price(start..end, run.weight);
            for (earlier, longer) in before[start].iter().zip(&mut at_end[1..]) {
                if earlier.0 + surplus > longer.0 {
                    *longer = (earlier.0 + surplus, start);
                }
            }
        }
    }
    let surplus = |runs: usize| best[atoms.len()][runs].0;
    let runs = (count.least.min(most)..=most).rev().max_by(|&a, &b| surplus(a).total_cmp(&surplus(b))).unwrap_or(0);
    let starts = (1..=runs).rev().scan(atoms.len(), |end, runs| {
        *end = best[*end][runs].1;
        Some(*end)
    });
    starts.sorted().collect()
}

/// Parts `atoms`, which have no order, into groups. Returns the atoms of each. `price` takes a group's weight.
///
/// It is Ward's method: the two groups that lose least by it are joined, until each of those left earns its price.
pub fn best_groups(atoms: Vec<Segment>, count: SegmentCount, price: impl Fn(f64) -> f64) -> Vec<Vec<usize>> {
    let cost_of_joining = |one: &Segment, other: &Segment| {
        let saved = price(one.weight) + price(other.weight) - price(one.weight + other.weight);
        one.derivatives.loss_by_joining(&other.derivatives) - saved
    };
    let mut members = (0..atoms.len()).map(|atom| vec![atom]).collect_vec();
    let mut groups = atoms;
    // For each group, the costs of joining it with each earlier one.
    let row = |groups: &[Segment], later: usize| {
        groups[..later].iter().map(|earlier| cost_of_joining(earlier, &groups[later])).collect_vec()
    };
    let mut costs = (0..groups.len()).map(|later| row(&groups, later)).collect_vec();
    while groups.len() > count.least {
        let pairs =
            costs.iter().enumerate().flat_map(|(later, row)| row.iter().zip(0..).map(move |pair| (pair, later)));
        let Some(((&cost, earlier), later)) = pairs.min_by(|((a, _), _), ((b, _), _)| a.total_cmp(b)) else { break };
        if cost > 0.0 && groups.len() <= count.most {
            break;
        }
        let (joined, its_members) = (groups.remove(later), members.remove(later));
        groups[earlier].add(&joined);
        members[earlier].extend(its_members);
        costs.remove(later);
        costs[earlier] = row(&groups, earlier);
        for (other, row) in costs.iter_mut().enumerate().skip(earlier + 1) {
            if other >= later {
                row.remove(later);
            }
            row[earlier] = cost_of_joining(&groups[earlier], &groups[other]);
        }
    }
    members
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn atom(slope: f64, curvature: f64) -> Segment {
        Segment { derivatives: Derivatives { slopes: vec![slope], curvature }, weight: curvature }
    }

    #[test]
    fn no_other_runs_have_a_greater_surplus() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..200 {
            let atoms = (0..rng.usize(2..9)).map(|_| atom(6.0 * rng.f64() - 3.0, 0.5 + rng.f64())).collect_vec();
            let count = SegmentCount { least: rng.usize(1..=2), most: rng.usize(2..6) };
            let price = |run: Range<usize>, weight: f64| 0.2 * ((run.start + run.end) % 3) as f64 + 0.5 / weight;
            let surplus = |starts: &[usize]| {
                let of_run = |(&start, &end): (&usize, &usize)| {
                    let mut run = atom(0.0, 0.0);
                    atoms[start..end].iter().for_each(|own| run.add(own));
                    run.derivatives.gain() - price(start..end, run.weight)
                };
                starts.iter().chain([&atoms.len()]).tuple_windows().map(of_run).sum::<f64>()
            };
            let all = (1..atoms.len()).powerset().map(|later| [vec![0], later].concat());
            let allowed = all.filter(|starts| (count.least..=count.most).contains(&starts.len()));
            let best = allowed.map(|starts| surplus(&starts)).fold(f64::MIN, f64::max);
            let found = best_runs(&atoms, count, price);
            assert!((count.least..=count.most).contains(&found.len()) && (surplus(&found) - best).abs() < 1e-9);
        }
    }

    #[test]
    fn atoms_with_like_effects_are_grouped() {
        let atoms = || [30.0, -30.0, 1.0, 31.0, -29.0, 0.0].map(|slope| atom(slope, 10.0)).to_vec();
        let groups = |most: usize| best_groups(atoms(), SegmentCount { least: 1, most }, |_| 1.0);
        assert_eq!(groups(6), [[0, 3], [1, 4], [2, 5]]);
        assert_eq!(groups(2).len(), 2);
    }
}
