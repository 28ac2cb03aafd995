//! The times by which a card for a time to an event gives the risk.

use itertools::Itertools;

use super::Request;
use super::settings::invalid;
use crate::decimal::{compose, format, roundest_between};
use crate::diagnostics::Refusal;
use crate::model::MOST_HORIZONS;
use crate::validate::Outcomes;

const USUAL_COUNT: usize = 3;
/// A horizon is only chosen if this share of the rows was followed so long.
const LEAST_SHARE_AT_RISK: f64 = 0.1;
/// From a day to twenty years.
const ROUND_DAYS: [f64; 11] = [1.0, 7.0, 14.0, 30.0, 90.0, 180.0, 365.0, 730.0, 1825.0, 3650.0, 7300.0];

/// Those of the request, or else round ones with that of its decision. Some row must have an event.
pub fn horizons(request: &Request, outcomes: &Outcomes, is_in_days: bool) -> Result<Vec<f64>, Refusal> {
    let durations = || outcomes.exposures.iter().copied();
    let first_event = durations().enumerate().filter(|(row, _)| outcomes.has_event(*row)).map(|(_, time)| time);
    let span = [first_event.fold(f64::MAX, f64::min), durations().fold(0.0, f64::max)];
    if span[1] == 0.0 {
        return Err(invalid(request.exposure_field(), "the duration is 0 in every row."));
    }
    let unit_name = if is_in_days { " days" } else { "" };
    let check = |field: &str, horizon: f64| {
        let [asked, first, last] = [horizon, span[0], span[1]].map(format);
        let fault = match horizon {
            ..=0.0 => "is not above 0".to_owned(),
            _ if horizon > span[1] => format!("lies past the follow-up, of which the longest is {last}{unit_name}"),
            _ if horizon < span[0] => format!("lies before the first event, which is at {first}{unit_name}"),
            _ => return Ok(horizon),
        };
        Err(invalid(field, format!("{asked} {fault}. The rows tell nothing of the risk by then.")))
    };
    let horizons: Vec<f64> = match &request.horizons {
        Some(given) if !(1..=MOST_HORIZONS).contains(&given.len()) => {
            return Err(invalid("horizons", format!("give 1 to {MOST_HORIZONS}, or leave it out.")));
        }
        Some(given) => given.iter().map(|&horizon| check("horizons", horizon)).try_collect()?,
        None => {
            let decided = request.decision.and_then(|own| own.horizon).map(|own| check("decision.horizon", own));
            round_horizons(outcomes, span, is_in_days).into_iter().chain(decided.transpose()?).collect()
        }
    };
    Ok(horizons.into_iter().sorted_by(f64::total_cmp).dedup().collect())
}

/// The latest few round times by which some row has had its event, and up to which enough rows were followed.
fn round_horizons(outcomes: &Outcomes, [first_event, longest]: [f64; 2], is_in_days: bool) -> Vec<f64> {
    let mut durations = outcomes.exposures.clone();
    let place = ((durations.len() - 1) as f64 * (1.0 - LEAST_SHARE_AT_RISK)) as usize;
    let latest = *durations.select_nth_unstable_by(place, f64::total_cmp).1;
    let latest_few = |round: Vec<f64>| {
        let fitting = round.into_iter().filter(|time| (first_event..=latest).contains(time));
        Some(fitting.tail(USUAL_COUNT).collect_vec()).filter(|times| !times.is_empty())
    };
    let in_days = is_in_days.then(|| ROUND_DAYS.to_vec());
    let magnitude = latest.max(1e-100).log10().floor() as i32;
    let decimal =
        (magnitude - 1..=magnitude).cartesian_product([1, 2, 5]).map(|(exponent, digit)| compose(digit, exponent));
    in_days
        .and_then(latest_few)
        .or_else(|| latest_few(decimal.collect()))
        .unwrap_or_else(|| vec![roundest_between(first_event.max(longest / 2.0), longest)])
}
