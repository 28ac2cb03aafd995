//! A request's `bins`: the ranges or groups that a modeller sets for a column.

use itertools::Itertools;

pub use super::settings::GivenRanges;
use super::settings::{MOST_RANGES, feature_named, invalid};
use super::{Algorithm, BinEntry, Request};
use crate::diagnostics::{Refusal, listed, quoted};
use crate::model::{Bound, read_bound};
use crate::table::Field;

/// Refuses `bins` for a job that has no use for them.
pub fn check_takes_bins(request: &Request) -> Result<(), Refusal> {
    match request.chosen_algorithm() {
        _ if request.characteristics.is_some() && request.refit.is_none() => {
            Err(invalid("characteristics", "they edit the card that `refit` names. For a new card, give `bins`."))
        }
        _ if request.bins.is_none() => Ok(()),
        _ if request.refit.is_some() => {
            Err(invalid("bins", "a refit keeps the ranges of its card. Train anew, or give its `characteristics`."))
        }
        Algorithm::Additive => Ok(()),
        Algorithm::Cpnet if request.has_exact_growth() => Ok(()),
        Algorithm::Cpnet | Algorithm::Hyperplane | Algorithm::Hypercube => {
            Err(invalid("bins", "only the algorithm additive takes it, and cpnet with growth \"exact\"."))
        }
    }
}

/// One entry for each of the features' `fields`, which have their special values and orders already.
pub fn given_ranges(request: &Request, fields: &[Field]) -> Result<Vec<Option<GivenRanges>>, Refusal> {
    let mut given = vec![None; fields.len()];
    for (name, entries) in request.bins.iter().flatten() {
        let feature = feature_named(fields.iter().map(|field| field.name.as_str()), "bins", name)?;
        let field = &fields[feature];
        let ranges = match entries.len() {
            _ if given[feature].is_some() => Err("it is named twice.".to_owned()),
            0 => Err("the list is empty. Leave the column out, and its ranges are learned.".to_owned()),
            _ if field.is_number() => starts(field, entries).map(GivenRanges::Starts),
            _ => groups(field, entries).map(GivenRanges::Groups),
        };
        given[feature] = Some(ranges.map_err(|fault| invalid(&format!("bins[{}]", quoted(&field.name)), fault))?);
    }
    Ok(given)
}

fn starts(field: &Field, entries: &[BinEntry]) -> Result<Vec<f64>, String> {
    if entries.len() >= MOST_RANGES {
        return Err(format!("that makes {} ranges, and a column takes {MOST_RANGES}.", entries.len() + 1));
    }
    let starts: Vec<f64> = entries.iter().map(|entry| start(field, entry)).try_collect()?;
    match starts.iter().tuple_windows().find(|(earlier, later)| earlier >= later) {
        Some((&earlier, &later)) => {
            Err(format!("the starts must rise, and {} follows {}.", field.spell(later), field.spell(earlier)))
        }
        None => Ok(starts),
    }
}

fn start(field: &Field, entry: &BinEntry) -> Result<f64, String> {
    match entry {
        BinEntry::Date(text) if field.kind.is_time() => {
            match read_bound(field.kind, &Bound::Date(text.trim().to_owned())) {
                None => Err(format!("write {} as a date such as \"2026-03-31\".", quoted(text))),
                Some(start) if start.fract() != 0.0 => {
                    Err(format!("{} has a time of day, and the column has none.", quoted(text)))
                }
                Some(start) => Ok(start),
            }
        }
        _ if field.kind.is_time() => Err("the column holds dates, so give starts such as [\"2026-03-31\"].".to_owned()),
        BinEntry::Number(start) if field.special_values.contains(start) => {
            Err(format!("{start} is a special value, which lies in no range and so cannot start one."))
        }
        BinEntry::Number(start) if start.abs() <= 1e100 => Ok(start + 0.0),
        BinEntry::Number(_) => Err("a start must lie within 1e100.".to_owned()),
        BinEntry::Date(_) | BinEntry::Group(_) => {
            Err("the column holds numbers, so give the start of each range, such as [30, 50].".to_owned())
        }
    }
}

fn groups(field: &Field, entries: &[BinEntry]) -> Result<Vec<Vec<usize>>, String> {
    if entries.len() > MOST_RANGES {
        return Err(format!("that makes {} groups, and a column takes {MOST_RANGES}.", entries.len()));
    }
    let groups: Vec<Vec<usize>> = entries.iter().map(|entry| group(field, entry)).try_collect()?;
    if let Some(&level) = groups.iter().flatten().duplicates().next() {
        return Err(format!("the level {} is listed twice.", quoted(&field.levels[level])));
    }
    if field.ranks.is_empty() { Ok(groups) } else { in_order(field, groups) }
}

fn group(field: &Field, entry: &BinEntry) -> Result<Vec<usize>, String> {
    let BinEntry::Group(written) = entry else {
        return Err("the column holds levels, so give groups of them, such as [[\"a\"], [\"b\", \"c\"]].".to_owned());
    };
    if written.is_empty() {
        return Err("a group lists no level.".to_owned());
    }
    let level = |text: &String| match field.read(text.trim()) {
        Ok(level) if level >= 0.0 => Ok(level as usize),
        Ok(level) if level.is_nan() => {
            Err(format!("{} stands for a missing value, which joins no group.", quoted(text)))
        }
        _ => Err(format!(
            "the table has no level {}. It has {}.",
            quoted(text),
            listed(field.levels.iter().map(String::as_str))
        )),
    };
    written.iter().map(level).process_results(|levels| levels.sorted_unstable().collect())
}

/// The groups of an ordered category, from the lowest.
fn in_order(field: &Field, mut groups: Vec<Vec<usize>>) -> Result<Vec<Vec<usize>>, String> {
    let names = |levels: &[usize]| listed(levels.iter().map(|&level| field.levels[level].as_str()));
    let unlisted = (0..field.levels.len()).filter(|level| !groups.iter().flatten().contains(level)).collect_vec();
    if !unlisted.is_empty() {
        return Err(format!("the levels have an order, so each needs a group. Add {}.", names(&unlisted)));
    }
    let has_gap = |group: &&Vec<usize>| {
        group.iter().map(|&level| field.ranks[level]).sorted().tuple_windows().any(|(lower, upper)| upper > lower + 1)
    };
    if let Some(group) = groups.iter().find(has_gap) {
        return Err(format!("{} are not neighbours in the order of the levels.", names(group)));
    }
    groups.sort_by_key(|group| field.ranks[group[0]]);
    Ok(groups)
}
