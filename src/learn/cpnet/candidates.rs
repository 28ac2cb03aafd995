//! The conditions among which growth `exact` chooses. Its proof covers these, and no others.

use itertools::Itertools;
use rayon::prelude::*;

use crate::decimal;
use crate::learn::growth::commonest_levels;
use crate::learn::request::Direction;
use crate::learn::request::settings::{CpNetSettings, GivenRanges};
use crate::learn::rounding::Grid;
use crate::learn::run::Stage;
use crate::learn::sample::Sample;
use crate::model::{Comparison, Condition, Term};
use crate::render::{name_in_rules, value_in_rules};
use crate::separate::Monitor;
use crate::table::{Column, Field};

/// A number is cut into so many parts of about equal weight.
const PARTS: usize = 10;
/// A cut may leave its quantile by this share of the rows, to reach a rounder number.
const LEEWAY: f64 = 0.04;

/// The blanks and the special values of a column.
#[derive(Clone, Default)]
struct Gaps {
    has_blank: bool,
    codes: Vec<f64>,
}

pub struct Candidates {
    pub conditions: Vec<Condition>,
    /// Whether there was time for every column.
    pub are_complete: bool,
}

pub fn candidates(sample: &Sample, settings: &CpNetSettings, stage: Stage) -> Candidates {
    let of_feature = |feature: usize| {
        let is_due = sample.is_always_prepared(feature) || settings.required.contains(&feature) || !stage.should_stop();
        is_due.then(|| of_column(sample, settings, feature))
    };
    let by_column: Vec<Option<Vec<Condition>>> = (0..sample.columns.len()).into_par_iter().map(of_feature).collect();
    Candidates {
        are_complete: by_column.iter().all(Option::is_some),
        conditions: by_column.into_iter().flatten().flatten().collect(),
    }
}

/// A gap with enough rows is a candidate of its own, and may join either side of a cut. A rarer one will get its
/// column's average points. The nearest that a condition comes to that is the side with more rows.
fn of_column(sample: &Sample, settings: &CpNetSettings, feature: usize) -> Vec<Condition> {
    let (column, known, weights) = (&sample.columns[feature], sample.feature(feature), &sample.weights.frequencies);
    let codes = column.field.special_values.iter().copied().filter(|code| !known.unseen_specials.contains(code));
    let (rare_codes, codes) = codes.partition(|code| known.rare_specials.contains(code));
    let rare = Gaps { has_blank: known.had_few_missing, codes: rare_codes };
    let common = Gaps { has_blank: known.had_missing && !known.had_few_missing, codes };
    let amounts = column.amounts();
    let present = amounts.iter().copied().zip(weights.iter().copied()).filter(|(amount, _)| !amount.is_nan());
    let values = distinct(present.collect());
    let all: f64 = values.iter().map(|(_, weight)| weight).sum();
    let share_where = |holds: &dyn Fn(f64) -> bool| {
        values.iter().filter(|(value, _)| holds(*value)).map(|(_, weight)| weight).sum::<f64>() / all
    };

    let given = settings.bins[feature].as_ref();
    let mut conditions = Vec::new();
    if column.field.has_order() {
        // A direction is kept by points that are never negative.
        let is_falling = settings.directions[feature] == Some(Direction::Decreasing);
        let comparison = if is_falling { Comparison::Below } else { Comparison::AtLeast };
        for threshold in given.map_or_else(|| round_cuts(column, &values), |given| starts(&column.field, given)) {
            let is_commoner = share_where(&|value| comparison.holds(value, threshold)) > 0.5;
            let sides = [Gaps::default(), common.clone()].into_iter().take(if common.is_empty() { 1 } else { 2 });
            conditions.extend(sides.map(|gaps| if is_commoner { gaps.and(&rare) } else { gaps }).map(|gaps| {
                let terms = vec![Term { feature, coefficient: 1.0 }];
                Condition::Threshold {
                    terms,
                    comparison,
                    threshold,
                    or_missing: gaps.has_blank,
                    or_special: gaps.codes,
                }
            }));
        }
    } else {
        let mut groups = match given {
            Some(GivenRanges::Groups(groups)) => groups.clone(),
            _ => commonest_levels(column, weights).into_iter().map(|level| vec![level]).collect(),
        };
        // Of two levels, one tells the other.
        if given.is_none() && values.len() == 2 && common.is_empty() {
            groups.remove(0);
        }
        conditions.extend(groups.into_iter().map(|levels| {
            let or_missing = rare.has_blank && share_where(&|level| levels.contains(&(level as usize))) > 0.5;
            Condition::OneOf { feature, levels, or_missing }
        }));
    }
    conditions.extend(common.has_blank.then_some(Condition::Missing { feature }));
    conditions.extend(common.codes.iter().map(|&value| Condition::Special { feature, value }));
    conditions.retain(|own| !(0..sample.rows()).map(|row| own.holds(&sample.columns, row)).all_equal());
    conditions
}

impl Gaps {
    fn is_empty(&self) -> bool {
        !self.has_blank && self.codes.is_empty()
    }

    fn and(self, other: &Self) -> Self {
        Self { has_blank: self.has_blank || other.has_blank, codes: [&self.codes[..], &other.codes].concat() }
    }
}

/// Each value once, rising, with the weight of its rows.
fn distinct(mut rows: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let runs = rows.chunk_by(|a, b| a.0 == b.0);
    runs.map(|equal| (equal[0].0, equal.iter().map(|(_, weight)| weight).sum())).collect()
}

/// A cut between any two of a few values, or else the roundest near each quantile and beside each common value.
fn round_cuts(column: &Column, values: &[(f64, f64)]) -> Vec<f64> {
    let grid = Grid::for_column(column.field.kind, decimal::grid(&column.amounts()));
    if values.len() <= PARTS {
        return values.iter().tuple_windows().map(|(below, above)| grid.threshold(below.0, above.0)).collect();
    }
    let running = |sum: &mut f64, (_, weight): &(f64, f64)| {
        *sum += weight;
        Some(*sum)
    };
    let cumulative = values.iter().scan(0.0, running).collect_vec();
    let place = |share: f64| {
        cumulative.partition_point(|weight| *weight < share * cumulative[values.len() - 1]).min(values.len() - 2)
    };
    let cut = |part: usize| {
        let share = part as f64 / PARTS as f64;
        grid.threshold(values[place(share - LEEWAY)].0, values[place(share + LEEWAY) + 1].0)
    };
    let is_common = |(_, weight): &(f64, f64)| weight * PARTS as f64 >= cumulative[values.len() - 1];
    let beside_common = values.iter().tuple_windows().filter(|(below, above)| is_common(below) || is_common(above));
    let beside_common = beside_common.map(|(below, above)| grid.threshold(below.0, above.0));
    let cuts = (1..PARTS).map(cut).chain(beside_common).sorted_by(f64::total_cmp);
    cuts.unique_by(|cut| values.partition_point(|(value, _)| value < cut)).collect()
}

/// For an ordered category they are ranks.
fn starts(field: &Field, given: &GivenRanges) -> Vec<f64> {
    match given {
        GivenRanges::Starts(starts) => starts.clone(),
        GivenRanges::Groups(groups) => {
            let lowest = groups.iter().skip(1).filter_map(|group| group.iter().map(|&level| field.ranks[level]).min());
            lowest.map(|rank| rank as f64).collect()
        }
    }
}

/// A candidate as the proof lists it, such as `age is 50 or more, or missing`.
pub fn in_words(condition: &Condition, columns: &[Column]) -> String {
    let field = &columns[condition.features()[0]].field;
    let code = |code: &f64| format!("code {}", decimal::format(*code));
    let cases = match condition {
        Condition::Threshold { comparison, threshold, or_special, .. } => {
            let start = match field.levels_in_order().get(threshold.ceil() as usize) {
                Some(&level) => value_in_rules(&field.levels[level]),
                None => field.spell(*threshold),
            };
            let range = if comparison.rises() { format!("{start} or more") } else { format!("under {start}") };
            [range].into_iter().chain(or_special.iter().map(code)).collect()
        }
        Condition::OneOf { levels, .. } => levels.iter().map(|&level| value_in_rules(&field.levels[level])).collect(),
        Condition::Special { value, .. } => vec![code(value)],
        Condition::Missing { .. } => Vec::new(),
    };
    let blank = condition.holds_if_missing().then(|| "missing".to_owned());
    format!("{} is {}", name_in_rules(&field.name), cases.into_iter().chain(blank).join(", or "))
}
