//! What an imported card must satisfy, beyond the order and the names that binding checks.

use itertools::Itertools;

use super::{Checked, MOST_PARTS, check_risk, each, require};
use crate::decimal::{Decimal, format};
use crate::model::{
    AmountOutput, Band, Card, Characteristic, ClassRisks, Definition, Output, RateTable, Risk, ScoreBand, Softmax,
    Span, SurvivalBand, SurvivalTable, Target, Unit,
};

/// In whole units. Totals up to this are exact in a double, with room for a margin or a bonus.
const LARGEST_TOTAL: f64 = (1_u64 << 52) as f64;
const LARGEST_WEIGHT: i64 = 1 << 40;

/// Whether the number is a whole count of the unit, and small enough to add.
fn is_whole(unit: Unit, number: f64) -> bool {
    let count = unit.count(number);
    (count as f64).abs() <= LARGEST_TOTAL && unit.amount(count) == number
}

fn check_bands(bands: &[Band], direction: i64, check: fn(&Risk) -> Checked) -> Checked {
    each("bands", bands, |band| {
        require(is_whole(Unit::ONE, band.from as f64), "the score is too large").and(check(&band.risk))
    })?;
    let are_in_order =
        bands.is_sorted_by(|a, b| direction * a.from < direction * b.from && a.risk.percent <= b.risk.percent);
    require(
        !bands.is_empty() && are_in_order,
        "the bands must be one or more, by rising risk. Their scores rise, or with `scaling` they fall",
    )
}

fn check_fine_risk(risk: &Risk) -> Checked {
    require(
        (1..1_000_000).contains(&risk.per_million()) && risk.per_million() as f64 / 1e4 == risk.percent,
        "a risk must be 0.0001 to 99.9999 percent, with four decimals at most",
    )
}

fn check_class_risks(table: &ClassRisks) -> Checked {
    require((1..=LARGEST_WEIGHT).contains(&table.weight), "the weight is out of range")?;
    check_bands(&table.bands, 1, check_risk)
}

fn check_softmax(softmax: &Softmax, classes: usize) -> Checked {
    require(
        softmax.bonus.len() == classes && softmax.bonus.iter().all(|bonus| bonus.unsigned_abs() <= 1_000_000),
        "each class needs a bonus of at most a million",
    )?;
    require(
        softmax.shares.last().is_some_and(|&last| last > 0) && softmax.shares.is_sorted_by(|a, b| a >= b),
        "the shares must fall, and stay above 0",
    )?;
    each("shares", &softmax.shares, |_| Ok(()))
}

fn check_amount(AmountOutput { unit, coverage, margins, least, most }: &AmountOutput) -> Checked {
    require(
        Decimal::from_f64(unit.0).digits == 1 && (1e-200..=1e200).contains(&unit.0),
        "the unit must be a power of ten",
    )?;
    require(
        least.iter().chain(most).all(|&limit| is_whole(*unit, limit)) && least.zip(*most).is_none_or(|(a, b)| a <= b),
        "`least` and `most` must be multiples of the unit, in this order",
    )?;
    require((0.0..=1.0).contains(coverage), "the coverage must be 0 to 1")?;
    require(
        !margins.is_empty() && margins.is_sorted_by(|a, b| a.from < b.from),
        "the margins must be one or more, by rising prediction",
    )?;
    each("margins", margins, |margin| {
        let are_whole = [margin.from, margin.below, margin.above].into_iter().all(|number| is_whole(*unit, number));
        require(
            margin.below.min(margin.above) >= 0.0 && are_whole,
            "it is negative, too large, or no multiple of the unit",
        )
    })
}

/// For the table of a time to an event or of a rate.
fn check_totals(bands: &[impl ScoreBand], per_point: f64) -> Checked {
    require((1.0..=1e100).contains(&per_point), "`per_point` must be 1 or more")?;
    each("bands", bands, |band| require(is_whole(Unit::ONE, band.start() as f64), "the total is too large"))?;
    require(
        !bands.is_empty() && bands.is_sorted_by(|a, b| a.start() < b.start()),
        "the bands must be one or more, by rising total",
    )
}

fn check_survival(SurvivalTable { per_point, bands, cutoff }: &SurvivalTable, horizons: &[f64]) -> Checked {
    check_totals(bands, *per_point)?;
    each("bands", bands, |SurvivalBand { percents, .. }| {
        require(
            percents.len() == horizons.len() && percents.is_sorted(),
            "it needs a risk for each horizon, and none may fall",
        )?;
        percents.iter().try_for_each(|&percent| check_fine_risk(&Risk { percent, rows: 0, cases: 0 }))
    })?;
    let rises = |low: &SurvivalBand, high: &SurvivalBand| low.percents.iter().zip(&high.percents).all(|(a, b)| a <= b);
    require(bands.is_sorted_by(rises), "no risk may fall from one band to the next")?;
    require(
        cutoff.is_none_or(|own| horizons.contains(&own.horizon) && is_whole(Unit::ONE, own.score as f64)),
        "the cut-off is too large, or is for none of the horizons",
    )
}

fn check_rates(RateTable { per_point, bands }: &RateTable) -> Checked {
    check_totals(bands, *per_point)?;
    each("bands", bands, |band| require((1e-200..=1e200).contains(&band.rate), "a rate must be 1e-200 to 1e200"))?;
    require(bands.is_sorted_by(|a, b| a.rate <= b.rate), "no rate may fall from one band to the next")
}

fn check_points(points: &[f64], wanted: usize, unit: Unit) -> Checked {
    require(points.len() == wanted, &format!("a list of points must have the length {wanted}"))?;
    let step = if unit == Unit::ONE { "whole".to_owned() } else { format!("multiples of {}", format(unit.0)) };
    let fault = &format!("points must be {step}, and not too large");
    require(points.iter().all(|&points| is_whole(unit, points)), fault)
}

impl Definition {
    pub(super) fn check_card(&self, card: &Card) -> Checked {
        let totals = self.target.totals();
        match (&card.output, &self.target) {
            (Output::Risk(table), Target::Binary { .. }) => {
                require(is_whole(Unit::ONE, table.cutoff as f64), "the cut-off is too large")?;
                check_bands(&table.bands, table.direction(), check_fine_risk)
            }
            (Output::RiskByClass(tables), Target::Binary { .. } | Target::Multiclass { .. }) => {
                require(tables.len() == totals && totals > 1, "it needs three or more classes, and a table for each")?;
                each("risk_by_class", tables, check_class_risks)
            }
            (Output::Shares(softmax), Target::Multiclass { .. }) => check_softmax(softmax, totals),
            (Output::Amount(output), Target::Amount) => check_amount(output),
            (Output::Survival(table), Target::Survival(survival)) => check_survival(table, &survival.horizons),
            (Output::Rate(table), Target::Rate { .. }) => check_rates(table),
            (
                _,
                Target::Binary { .. }
                | Target::Multiclass { .. }
                | Target::Amount
                | Target::Survival(_)
                | Target::Rate { .. },
            ) => Err("the card's output does not suit the target".to_owned()),
        }?;
        check_points(&card.start, totals, card.output.unit()).map_err(|fault| format!("start: {fault}"))?;
        for (index, characteristic) in card.characteristics.iter().enumerate() {
            self.check_characteristic(card, characteristic).map_err(|fault| characteristic.located(index, &fault))?;
        }
        let by_class = card.characteristics.iter().counts_by(Characteristic::class_index);
        require(by_class.values().all(|&count| count <= MOST_PARTS), "a total has more than 1,000 characteristics")?;
        let input = |own: &Characteristic| {
            (own.class_index(), own.terms().iter().map(|term| (term.feature, term.coefficient.to_bits())).collect_vec())
        };
        require(
            card.characteristics.iter().map(input).all_unique(),
            "two characteristics have the same column or sum",
        )?;
        let largest = |numbers: &[f64]| numbers.iter().fold(0.0, |largest, number| number.abs().max(largest));
        let reach = card
            .characteristics
            .iter()
            .map(|own| own.attributes.iter().map(|attribute| largest(&attribute.points)).fold(0.0, f64::max));
        let reach = largest(&card.start) + reach.sum::<f64>();
        require(reach / card.output.unit().0 <= LARGEST_TOTAL, "the points add up to too large a total")
    }

    fn check_characteristic(&self, card: &Card, characteristic: &Characteristic) -> Checked {
        require(
            characteristic.class.is_some() == matches!(card.output, Output::RiskByClass(_)),
            "it needs a `class` where each class has its own card (`risk_by_class`), and has none elsewhere",
        )?;
        let wanted = if characteristic.class.is_some() { 1 } else { card.start.len() };
        let unit = card.output.unit();
        characteristic.attributes.iter().try_for_each(|attribute| check_points(&attribute.points, wanted, unit))?;
        let means = &characteristic.mean_points;
        require(
            [0, wanted].contains(&means.len()) && means.iter().all(|mean| mean.abs() / unit.0 <= LARGEST_TOTAL),
            "`mean_points` does not suit its points. Leave it out",
        )?;
        // Cells are at most 1e100. If both products of a sum overflowed, it could be infinity less infinity.
        let stays_finite = characteristic.terms().iter().any(|term| term.coefficient.abs() <= 1e200);
        require(stays_finite, "its coefficients are too large")?;
        let feature = characteristic.terms()[0].feature;
        characteristic.edges().try_for_each(|(_, edge)| self.check_value(feature, edge.at))?;
        let groups = characteristic.attributes.iter().filter_map(|attribute| match &attribute.span {
            Span::Levels(levels) => Some(levels),
            Span::Range { .. } | Span::Special(_) | Span::Missing | Span::Unknown => None,
        });
        require(groups.clone().count() <= MOST_PARTS, "it has more than 1,000 groups")?;
        let field = &self.features[feature].field;
        require(
            field.ranks.is_empty() || groups.flatten().copied().eq(field.levels_in_order()),
            "the groups of an ordered category must list all its levels, in their order",
        )
    }
}
