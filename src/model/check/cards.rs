//! What an imported card must satisfy.

use itertools::Itertools;

use super::{Checked, check_risk, each, in_range, require};
use crate::decimal::Decimal;
use crate::model::{
    Additive, Band, Condition, Definition, Ladder, MOST_RUNGS, Output, Scale, Softmax, Tally, Tariff, Test, total_range,
};

const MOST_POINTS: u64 = 1_000_000;
/// A thousand ladders of such units still add up exactly in a double.
const MOST_UNITS: u64 = 10_000_000_000;
const LARGEST_TOTAL: u64 = 1 << 50;

fn are_within(numbers: &[i64], most: u64) -> bool {
    numbers.iter().all(|number| number.unsigned_abs() <= most)
}

fn check_bands(bands: &[Band], [lowest, highest]: [i64; 2], check: fn(&Band) -> Checked) -> Checked {
    require(
        bands.first().is_some_and(|band| band.from == lowest),
        &format!("the first band must start at the lowest total, which is {lowest}"),
    )?;
    require(
        bands.is_sorted_by(|a, b| a.from < b.from && a.risk.percent <= b.risk.percent),
        "the bands' totals and risks must rise",
    )?;
    each("bands", bands, |band| require(band.from <= highest, "no total reaches it").and(check(band)))
}

fn check_fine_risk(Band { risk, .. }: &Band) -> Checked {
    require(
        (1..1_000_000).contains(&risk.per_million()) && risk.per_million() as f64 / 1e4 == risk.percent,
        "a risk must be 0.0001 to 99.9999 percent, with four decimals at most",
    )
}

fn check_scale(scale: Option<Scale>) -> Checked {
    let is_within = |scale: Scale| (1..=10_000).contains(&scale.step) && are_within(&[scale.base], 1 << 40);
    require(scale.is_none_or(is_within), "the scale's step must be 1 to 10,000, and its base not too large")
}

fn check_softmax(softmax: &Softmax, classes: usize) -> Checked {
    let has_one_each = |numbers: &[i64]| numbers.len() == classes && are_within(numbers, MOST_POINTS);
    require(
        classes > 2 && has_one_each(&softmax.start) && has_one_each(&softmax.bonus),
        "it needs three or more classes, and a start and a bonus of at most a million for each",
    )?;
    require(
        softmax.shares.last().is_some_and(|&last| last > 0) && softmax.shares.is_sorted_by(|a, b| a >= b),
        "the shares must fall, and stay above 0",
    )?;
    each("shares", &softmax.shares, |_| Ok(()))
}

fn check_tariff(tariff: &Tariff) -> Checked {
    require(
        Decimal::of(tariff.unit).digits == 1 && (1e-200..=1e200).contains(&tariff.unit),
        "the unit must be a power of ten",
    )?;
    require(are_within(&[tariff.base], LARGEST_TOTAL), "the base is too large")?;
    require((0.0..=1.0).contains(&tariff.coverage), "the coverage must be 0 to 1")?;
    require(
        !tariff.margins.is_empty() && tariff.margins.is_sorted_by(|a, b| a.from < b.from),
        "the margins must be one or more, by rising total",
    )?;
    each("margins", &tariff.margins, |margin| {
        require(
            margin.below.min(margin.above) >= 0
                && are_within(&[margin.from, margin.below, margin.above], LARGEST_TOTAL),
            "it is negative or too large",
        )
    })
}

impl Definition {
    pub(super) fn check_tally(&self, tally: &Tally, scale: Option<Scale>) -> Checked {
        check_scale(scale)?;
        each("items", &tally.items, |item| {
            require(are_within(&[item.points], MOST_POINTS), "the points are too large")
                .and_then(|()| self.check_condition(&item.condition))
        })?;
        let check = if scale.is_some() { check_fine_risk } else { |band: &Band| check_risk(&band.risk) };
        check_bands(&tally.bands, [tally.lowest_total(), tally.highest_total()], check)
    }

    pub(super) fn check_additive(&self, card: &Additive) -> Checked {
        let outputs = if matches!(card.output, Output::Classes(_)) { self.classes.len() } else { 1 };
        let most = if self.tariff().is_some() { MOST_UNITS } else { MOST_POINTS };
        each("lines", &card.lines, |line| {
            require(line.points.len() == outputs, &format!("its list of points must have the length {outputs}"))?;
            require(are_within(&line.points, most), "the points are too large")?;
            require(line.test.fits_a_schedule(), "it must be on one column, with coefficient 1")?;
            match &line.test {
                Test::Condition(condition) => self.check_condition(condition),
                Test::Ladder(ladder) => self.check_ladder(ladder),
            }
        })?;
        match &card.output {
            Output::Risk(curve) => {
                require(self.classes.len() == 2, "a risk curve needs two classes")?;
                require(are_within(&[curve.cutoff], 1 << 40), "the cut-off is too large")?;
                check_scale(curve.scale)?;
                check_bands(&curve.bands, total_range(&card.lines, 0), check_fine_risk)
            }
            Output::Classes(softmax) => check_softmax(softmax, self.classes.len()),
            Output::Amount(tariff) => check_tariff(tariff),
        }
    }

    /// Something that the feature's cells can be compared with.
    fn check_threshold(&self, feature: usize, threshold: f64) -> Checked {
        self.kind_of(feature)?;
        if self.features[feature].field.ranks.is_empty() { self.check_value(feature, threshold) } else { Ok(()) }
    }

    fn check_special(&self, feature: usize, value: f64) -> Checked {
        self.kind_of(feature)?;
        require(
            self.features[feature].field.special_values.contains(&value),
            &format!("feature {feature} has no special value {value}"),
        )
    }

    fn check_ladder(&self, ladder: &Ladder) -> Checked {
        require((1..=MOST_RUNGS).contains(&ladder.rungs), &format!("a ladder has 1 to {MOST_RUNGS} rungs"))?;
        require(ladder.step != 0.0 && ladder.is_whole(), "the step must not be 0, nor a rung longer than 15 digits")?;
        for &value in ladder.thresholds().iter().chain([&ladder.from]) {
            self.check_threshold(ladder.feature, value)?;
        }
        ladder.if_special.iter().try_for_each(|special| self.check_special(ladder.feature, special.value))?;
        require(
            ladder.if_special.iter().map(|special| (special.value + 0.0).to_bits()).all_unique(),
            "a special value is listed twice",
        )?;
        let mut counts = ladder.if_special.iter().map(|special| special.count).chain([ladder.if_missing]);
        require(counts.all(|count| count <= ladder.rungs), "a count is greater than the rungs")
    }

    fn check_condition(&self, condition: &Condition) -> Checked {
        match condition {
            Condition::Threshold { terms, threshold, or_special, .. } => {
                require((1..=2).contains(&terms.len()), "a condition has one or two terms")?;
                require(terms.len() == 1 || or_special.is_empty(), "a sum lists no special values")?;
                or_special.iter().try_for_each(|&value| self.check_special(terms[0].feature, value))?;
                each("terms", terms, |term| {
                    let is_bare = terms.len() == 1 && term.coefficient == 1.0;
                    self.check_threshold(term.feature, *threshold)?;
                    require(
                        is_bare || self.kind_of(term.feature)? == crate::table::ColumnType::Number,
                        "a date or an ordered category stands alone, with coefficient 1",
                    )
                    .and(in_range([term.coefficient]))
                })
            }
            Condition::OneOf { feature, levels, .. } => require(!levels.is_empty(), "no level is listed")
                .and(levels.iter().try_for_each(|&level| self.check_level(*feature, level))),
            Condition::Missing { feature } => self.kind_of(*feature).map(drop),
            Condition::Special { feature, value } => self.check_special(*feature, *value),
        }
    }
}
