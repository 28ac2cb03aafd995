//! The checks that make a model from outside safe to score and to print.

mod boxes;
mod cards;
mod coverage;

use itertools::Itertools;

use super::{Definition, Feature, Input, Risk, Rule, WeightedInput};
use crate::table::ColumnType;

/// Training on the tiniest values makes coefficients of nearly any finite size.
const LARGEST_NUMBER: f64 = f64::MAX;
const MOST_PARTS: usize = 1000;
pub const MOST_SPECIAL_VALUES: usize = 32;

/// The fault, worded to follow the name of the part that has it.
type Checked = Result<(), String>;

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn each<'a, T: 'a>(name: &str, parts: &'a [T], check: impl Fn(&'a T) -> Checked) -> Checked {
    require(parts.len() <= MOST_PARTS, &format!("{name} has more than {MOST_PARTS} entries"))?;
    parts
        .iter()
        .enumerate()
        .try_for_each(|(index, part)| check(part).map_err(|fault| format!("{name}[{index}]: {fault}")))
}

fn in_range(numbers: impl IntoIterator<Item = f64>) -> Checked {
    require(numbers.into_iter().all(|number| number.abs() <= LARGEST_NUMBER), "a number is too large")
}

fn is_printable(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && !text.contains('\0')
}

fn check_risk(risk: &Risk) -> Checked {
    require(
        (1..=999).contains(&risk.per_thousand()) && risk.per_thousand() as f64 / 10.0 == risk.percent,
        "a risk must be 0.1 to 99.9 percent, with one decimal at most",
    )
}

fn check_feature(Feature { field, range, unseen_specials, .. }: &Feature) -> Checked {
    require(
        is_printable(&field.name) && field.levels.iter().all(|level| is_printable(level)),
        "a name or level is empty or padded",
    )?;
    require(field.levels.is_sorted_by(|a, b| a < b), "the levels must be sorted, and differ")?;
    require(
        field.spellings.is_empty() && field.named_missing().all(|word| !word.contains('\0')),
        "the field has spellings that a model cannot have",
    )?;
    require(
        field.special_values.is_sorted_by(|a, b| a < b)
            && field.special_values.len() <= if field.kind == ColumnType::Number { MOST_SPECIAL_VALUES } else { 0 },
        &format!("only numbers have special values, which must rise, and be at most {MOST_SPECIAL_VALUES}"),
    )?;
    require(
        unseen_specials.len() <= field.special_values.len()
            && unseen_specials.iter().all(|value| field.special_values.contains(value)),
        "the unseen special values must be among the field's",
    )?;
    require(
        field.ranks.is_empty() || field.ranks.iter().copied().sorted().eq(0..field.levels.len()),
        "the ranks must give each level a place of its own, from 0",
    )?;
    require(
        if field.is_number() { field.levels.is_empty() } else { range.is_none() },
        "only numbers have a range, and only categories have levels",
    )
}

impl Definition {
    pub fn check(&self) -> Checked {
        require(
            match self.tariff() {
                Some(_) => self.classes.is_empty(),
                None => (2..=MOST_PARTS).contains(&self.classes.len()) && self.classes.iter().all_unique(),
            },
            "classes: there must be two or more, all different, or none for an amount",
        )?;
        require(
            self.classes.iter().chain([&self.target]).all(|text| is_printable(text)),
            "the target or a class is empty or padded",
        )?;
        require(
            self.positive_class.map_or(self.classes.len() != 2, |class| class < 2 && self.classes.len() == 2),
            "positive_class must be 0 or 1 with two classes, and null otherwise",
        )?;
        require(
            self.features.iter().map(|feature| &feature.field.name).all_unique(),
            "features: two have the same name",
        )?;
        each("features", &self.features, check_feature)?;
        let is_two_sided = matches!(self.rule, Rule::Scorecard(_) | Rule::Linear(_));
        require(!is_two_sided || self.classes.len() == 2, "this kind of rule needs two classes")?;
        require(self.aim.is_none() || self.classes.len() == 2, "only a model of two classes has an aim")?;
        let is_plain = |Feature { field, .. }: &Feature| field.special_values.is_empty() && field.ranks.is_empty();
        require(
            !matches!(self.rule, Rule::Linear(_) | Rule::Boxes(_)) || self.features.iter().all(is_plain),
            "only cards have special values and ordered categories",
        )?;
        match &self.rule {
            Rule::Scorecard(card) => require(card.cutoff.unsigned_abs() < 1 << 40, "the cut-off is too large")
                .and_then(|()| self.check_tally(&card.tally, card.scale)),
            Rule::PerClass(cards) => {
                require(cards.cards.len() == self.classes.len(), "there must be one card for each class")?;
                each("cards", &cards.cards, |card| {
                    require((1..=1 << 40).contains(&card.weight), "the weight is out of range")
                        .and_then(|()| self.check_tally(&card.tally, None))
                })
            }
            Rule::Linear(linear) => self
                .check_terms(&linear.terms)
                .and(in_range([linear.threshold]))
                .and(check_risk(&linear.risk_below))
                .and(check_risk(&linear.risk_above)),
            Rule::Boxes(boxes) => self.check_boxes(boxes),
            Rule::Additive(card) => self.check_additive(card),
        }?;
        let mut used = Vec::new();
        self.rule.clone().for_each_feature(&mut |feature| used.push(*feature));
        require(used.into_iter().unique().count() == self.features.len(), "features: the rule does not use them all")
    }

    fn kind_of(&self, feature: usize) -> Result<ColumnType, String> {
        self.features
            .get(feature)
            .map(|feature| feature.field.kind)
            .ok_or_else(|| format!("there is no feature {feature}"))
    }

    fn check_level(&self, feature: usize, level: usize) -> Checked {
        self.kind_of(feature).and_then(|_| {
            require(
                level < self.features[feature].field.levels.len(),
                &format!("feature {feature} has no level {level}"),
            )
        })
    }

    /// A date prints only if it is whole and within the calendar.
    fn check_value(&self, feature: usize, value: f64) -> Checked {
        require(self.kind_of(feature)?.is_ordered(), &format!("feature {feature} is no number"))?;
        let field = &self.features[feature].field;
        require(
            !field.kind.is_time() || field.read(&field.spell(value)) == Ok(value),
            "a date must be whole days, and a time whole seconds",
        )
        .and(in_range([value]))
    }

    fn check_terms(&self, terms: &[WeightedInput]) -> Checked {
        each("terms", terms, |term| match term.input {
            Input::Number { feature, fill } => {
                self.check_value(feature, fill).and(require(fill.abs() <= 1e100, "the fill is too large"))
            }
            Input::Level { feature, level } => self.check_level(feature, level),
            Input::Missing { feature } => self.kind_of(feature).map(drop),
        })?;
        // It compares all pairs, so it follows the limit on their number.
        require(
            !terms.is_empty() && !terms.iter().array_combinations().any(|[a, b]| a.input == b.input),
            "the terms must be one or more, on different inputs",
        )?;
        in_range(terms.iter().map(|term| term.coefficient))
    }
}
