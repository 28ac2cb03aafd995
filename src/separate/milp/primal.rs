//! The primal side: repeatedly asks CBC for a better hyperplane, until it finds none.

use super::child::{Cbc, CbcError};
use super::protocol::{Reply, Request};
use super::{Race, UnitBox};
use crate::separate::{Examples, Separator, Weight, margin};

pub fn run(examples: &Examples, mut best: Separator, race: &Race) -> Result<(), CbcError> {
    let should_stop = || race.should_stop();
    let cbc = Cbc::start(race.settings.program)?;
    let unit_box = UnitBox::new(examples);
    cbc.ask(unit_box.load(examples), &should_stop)?;
    let mut below = best.errors - examples.unavoidable;
    while below > 0 {
        let request = Request::Primal { max_groups: race.settings.max_groups, below };
        let Some(Reply::Hyperplane { normal, right, is_optimal }) = cbc.ask(request, &should_stop)? else { break };
        // Within its tolerances CBC may count a misclassified example as correct, so the errors are recounted.
        let found = examples.separator(unit_box.restore(&normal));
        let groups = examples.groups_used(&found.normal);
        let centred = margin::max_margin(examples, &right, &examples.features_of(groups.iter().copied()), &should_stop);
        let found = centred.filter(|centred| centred.errors <= found.errors).unwrap_or(found);
        if found.errors < best.errors && groups.len() <= race.settings.max_groups && !should_stop() {
            best = found;
            race.update(|state| state.from_primal = best.clone());
        }
        let weight = |example: usize| examples.weights[example].abs();
        let claimed = (0..examples.len()).map(weight).sum::<Weight>() - right.into_iter().map(weight).sum::<Weight>();
        if is_optimal || claimed >= below {
            break;
        }
        below = claimed.min(best.errors - examples.unavoidable);
    }
    Ok(())
}
