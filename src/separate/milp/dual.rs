//! The dual side (Algorithm 1 of the CPNet paper): find conflicts, drop a minimum-weight hitting set of them, and
//! repeat until the remaining examples are separable. The hitting set's weight is a lower bound on the errors.

use itertools::Itertools;

use super::child::{Cbc, CbcError};
use super::protocol::{Reply, Request};
use super::{Race, UnitBox};
use crate::separate::{Examples, Weight, margin};

/// CBC distinguishes integer costs up to about this size. Larger weights are scaled and rounded down, which keeps the
/// lower bound valid.
const MAX_COST: Weight = 1 << 22;
/// New conflicts per round, at most, so that the bound moves early on large inputs.
const CONFLICTS_PER_ROUND: usize = 24;

pub fn run(examples: &Examples, race: &Race) -> Result<(), CbcError> {
    let should_stop = || race.should_stop();
    let cbc = Cbc::start(race.settings.program)?;
    cbc.ask(UnitBox::new(examples).load(examples), &should_stop)?;
    let unit = examples.weights.iter().map(|weight| weight.abs()).max().unwrap_or(0) / MAX_COST + 1;
    let costs: Vec<Weight> = examples.weights.iter().map(|weight| weight.abs() / unit).collect();
    let features: Vec<usize> = (0..examples.width() - 1).collect();
    let mut conflicts = Vec::<Vec<usize>>::new();
    let mut dropped = Vec::new();
    loop {
        let known = conflicts.len();
        while conflicts.len() < known + CONFLICTS_PER_ROUND {
            let request =
                Request::Conflict { dropped: dropped.iter().copied().sorted().collect(), seed: conflicts.len() as u64 };
            let Some(reply) = cbc.ask(request, &should_stop)? else { return Ok(()) };
            let Some(conflict) = proven_conflict(examples, reply, &should_stop) else {
                offer_max_margin(examples, &dropped, &features, race);
                break;
            };
            // The first round seeks disjoint conflicts, which raise the bound at once. Later rounds drop only the
            // example that is most shared for its cost, which keeps the hitting set small.
            let uses = |example: &usize| conflicts.iter().filter(|other| other.contains(example)).count() as Weight;
            match known {
                0 => dropped.extend(&conflict),
                _ => dropped.extend(
                    conflict.iter().max_by_key(|example| (1 + uses(example)) * MAX_COST / (costs[**example] + 1)),
                ),
            }
            conflicts.push(conflict);
        }
        if conflicts.len() == known {
            return Ok(());
        }
        let request = Request::HittingSet { conflicts: conflicts.clone(), costs: costs.clone() };
        match cbc.ask(request, &should_stop)? {
            Some(Reply::Examples(least))
                if conflicts.iter().all(|conflict| conflict.iter().any(|example| least.contains(example))) =>
            {
                dropped = least
            }
            _ => return Ok(()),
        }
        let bound = examples.unavoidable + unit * dropped.iter().map(|&example| costs[example]).sum::<Weight>();
        // A hitting set that costs more than the incumbent cannot be minimal, so CBC erred and the bound is ignored.
        race.update(|state| state.dual = if bound <= state.best().errors { state.dual.max(bound) } else { state.dual });
    }
}

fn proven_conflict(examples: &Examples, reply: Reply, should_stop: &dyn Fn() -> bool) -> Option<Vec<usize>> {
    let Reply::Examples(claimed) = reply else { return None };
    Some(examples.conflict(&claimed, should_stop)?.into_iter().map(|(example, _)| example).collect())
}

/// Offers the maximum-margin separator of the examples not `dropped`, if it keeps to `max_groups`.
fn offer_max_margin(examples: &Examples, dropped: &[usize], features: &[usize], race: &Race) {
    let kept: Vec<usize> = (0..examples.len()).filter(|example| !dropped.contains(example)).collect();
    let found = margin::max_margin(examples, &kept, features, &|| race.should_stop());
    if let Some(found) = found.filter(|found| examples.groups_used(&found.normal).len() <= race.settings.max_groups) {
        race.update(|state| {
            state.from_dual = state.from_dual.take().filter(|known| known.errors <= found.errors).or(Some(found))
        });
    }
}
