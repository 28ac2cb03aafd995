//! The checks that make a model from outside safe to score and to print.

mod boxes;
mod cards;
mod coverage;

use itertools::Itertools;

use super::card::{Bound, read_bound};
use super::{
    ColumnLabel, Definition, Feature, Grade, Input, MOST_HORIZONS, Risk, Rule, Survival, Target, WeightedInput,
};
use crate::table::ColumnType;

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

fn is_printable(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && !text.contains('\0')
}

fn check_risk(risk: &Risk) -> Checked {
    require(
        (1..=999).contains(&risk.per_thousand()) && risk.per_thousand() as f64 / 10.0 == risk.percent,
        "a risk must be 0.1 to 99.9 percent, with one decimal at most",
    )
}

fn check_feature(Feature { field, range, unseen_specials, rare_specials, .. }: &Feature) -> Checked {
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
        unseen_specials.len() + rare_specials.len() <= field.special_values.len()
            && unseen_specials.iter().chain(rare_specials).all(|value| field.special_values.contains(value)),
        "the unseen and the rare special values must be among the field's",
    )?;
    require(
        field.float_decimals.is_none_or(|decimals| field.kind == ColumnType::Number && decimals <= 22),
        "only numbers have float_decimals, which are at most 22",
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

fn check_survival(Survival { event, censored, horizons, .. }: &Survival) -> Checked {
    let mut labels = censored.iter().chain([event]);
    require(
        labels.clone().all(|label| is_printable(label)) && censored.len() < MOST_PARTS && labels.all_unique(),
        "target: the labels must differ, and be neither empty nor padded",
    )?;
    require(
        (1..=MOST_HORIZONS).contains(&horizons.len()) && horizons[0] > 0.0 && horizons.is_sorted_by(|a, b| a < b),
        &format!("target: it needs 1 to {MOST_HORIZONS} horizons, which lie above 0 and rise"),
    )
}

fn check_target(target: &Target) -> Checked {
    let (is_right, wanted) = match target {
        Target::Binary { classes, positive } => (classes.len() == 2 && *positive < 2, "two, and `positive` 0 or 1"),
        Target::Multiclass { classes } => ((3..=MOST_PARTS).contains(&classes.len()), "3 to 1,000"),
        Target::Amount | Target::Rate { .. } => (true, "none"),
        Target::Survival(survival) => return check_survival(survival),
    };
    require(is_right, &format!("target: the classes must be {wanted}"))?;
    let classes = target.classes();
    require(
        classes.iter().all_unique() && classes.iter().all(|class| is_printable(class)),
        "target: the classes must differ, and be neither empty nor padded",
    )
}

impl Definition {
    /// Checks the parts of a definition on which any reading of its rule relies.
    pub fn check_columns(target_column: &str, target: &Target, features: &[Feature]) -> Checked {
        check_target(target)?;
        require(is_printable(target_column), "the target's name is empty or padded")?;
        require(features.iter().all(|own| own.field.name != target_column), "features: one of them is the target")?;
        let mut exposures = target.exposure().into_iter().flat_map(|exposure| exposure.columns());
        require(
            exposures.all(|name| is_printable(name) && features.iter().all(|own| own.field.name != *name)),
            "target: the column of its duration or exposure is a feature, or its name is empty or padded",
        )?;
        require(features.iter().map(|feature| &feature.field.name).all_unique(), "features: two have the same name")?;
        each("features", features, check_feature)
    }

    /// Checks a definition from outside, and makes it ready for use. A card's tables of risk are trimmed to the scores
    /// that it can give.
    pub fn check(&mut self) -> Checked {
        Self::check_columns(&self.target_column, &self.target, &self.features)?;
        let is_binary = self.target.positive().is_some();
        require(
            self.aim.is_none() || is_binary || self.horizon_cutoff().is_some(),
            "only a model with a cut-off has an aim",
        )?;
        let is_plain = |Feature { field, .. }: &Feature| field.special_values.is_empty() && field.ranks.is_empty();
        require(
            self.card().is_some() || self.features.iter().all(is_plain),
            "only cards have special values and ordered categories",
        )?;
        require(self.target_special_values.len() <= MOST_SPECIAL_VALUES, "the target has too many special values")?;
        require(self.drift_range.is_none_or(|[least, most]| least <= most), "drift_range must rise")?;
        ColumnLabel::check_all(&self.labels).map_err(|fault| format!("labels: {fault}"))?;
        let is_known =
            |name: &String| *name == self.target_column || self.features.iter().any(|own| own.field.name == *name);
        require(self.labels.keys().all(is_known), "labels: one is for a column that the model does not have")?;
        Grade::check_all(&self.grades, &self.target, self.card().is_some())
            .map_err(|fault| format!("grades: {fault}"))?;
        self.bind()?;
        match &self.rule {
            Rule::Card(card) => self.check_card(card),
            Rule::Linear(linear) => require(is_binary, "a hyperplane needs two classes")
                .and_then(|()| self.check_terms(&linear.terms))
                .and(check_risk(&linear.risk_below))
                .and(check_risk(&linear.risk_above)),
            Rule::Boxes(boxes) => self.check_boxes(boxes),
        }?;
        self.trim_bands();
        let names = self.features.iter().map(|feature| feature.field.name.as_str());
        let used = self.rule.keep_used_features(names);
        require(used.len() == self.features.len(), "features: the rule does not use them all")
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
            !field.kind.is_time() || read_bound(field.kind, &Bound::Date(field.spell(value))) == Some(value),
            "a date must be whole days, and a time whole seconds",
        )
    }

    fn check_terms(&self, terms: &[WeightedInput]) -> Checked {
        each("terms", terms, |term| match term.input {
            Input::Number { feature, fill } => {
                self.check_value(feature, fill).and(require(fill.abs() <= 1e100, "the fill is too large"))
            }
            Input::Level { feature, level, if_new, if_missing } => self.check_level(feature, level).and(require(
                [if_new, if_missing].iter().all(|stand_in| (0.0..=1.0).contains(stand_in)),
                "if_new and if_missing must be 0 to 1",
            )),
            Input::Missing { feature } => self.kind_of(feature).map(drop),
        })?;
        // This compares all pairs of terms, so it comes after the limit on their number.
        require(
            !terms.is_empty()
                && !terms
                    .iter()
                    .array_combinations()
                    .any(|[a, b]| a.input.without_stand_ins() == b.input.without_stand_ins()),
            "the terms must be one or more, on different inputs",
        )
    }
}
