//! The parts of a rule in words. A user's text is quoted wherever it could be taken for syntax.

use itertools::Itertools;

use crate::decimal::{Decimal, compose, format};
use crate::model::{Boxes, Definition, Input, Side, Term, WeightedInput};
use crate::table::ColumnType;

const KEYWORDS: [&str; 10] = ["and", "or", "is", "not", "missing", "unknown", "to", "any", "always", "when"];

/// As a JSON string, with every character that is invisible or moves other text escaped.
fn in_quotes(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}' | '\u{61C}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ if c.is_control() => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).join(""))
}

fn bare_if(text: &str, is_plain: bool) -> String {
    if is_plain && !text.is_empty() && !KEYWORDS.contains(&text) { text.to_owned() } else { in_quotes(text) }
}

/// A column's name.
pub fn name(text: &str) -> String {
    bare_if(text, !text.starts_with(char::is_numeric) && text.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// A category's level, or a class's label.
pub fn value(text: &str) -> String {
    bare_if(text, !text.ends_with('.') && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)))
}

/// `2*x - y`, from coefficients and what they multiply.
pub fn sum(terms: impl Iterator<Item = (f64, String)>, number: fn(f64) -> String, times: &str) -> String {
    let term = |(index, (coefficient, factor)): (usize, (f64, String))| {
        let sign = match (index, coefficient < 0.0) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        };
        if coefficient.abs() == 1.0 {
            format!("{sign}{factor}")
        } else {
            format!("{sign}{}{times}{factor}", number(coefficient.abs()))
        }
    };
    terms.enumerate().map(term).collect()
}

/// A sum's threshold as it is printed.
pub struct Rounded {
    /// Empty, or the words that say how the sum is rounded first.
    pub rounding: String,
    pub threshold: String,
}

impl Rounded {
    /// A sum reaches 21.14999995 just when it reaches 21.15 at 7 decimals, which is easier to read.
    pub fn new(threshold: f64) -> Self {
        let exact = Decimal::from_f64(threshold);
        let round = compose(exact.digits + 5, exact.exponent);
        let is_half_a_step = exact.exponent < -2 && exact.digits.abs() % 10 == 5;
        if is_half_a_step
            && exact.significant_digits() > 5
            && Decimal::from_f64(round).significant_digits() + 1 < exact.significant_digits()
        {
            Self {
                rounding: format!(" (to {} decimals, a half going up)", -exact.exponent - 1),
                threshold: format(round),
            }
        } else {
            Self { rounding: String::new(), threshold: format(threshold) }
        }
    }
}

/// Speaks of one model's features and classes.
#[derive(Clone, Copy)]
pub struct Phrases<'a> {
    pub model: &'a Definition,
}

impl Phrases<'_> {
    pub fn feature(self, feature: usize) -> String {
        name(&self.model.features[feature].field.name)
    }

    pub fn level(self, feature: usize, level: usize) -> String {
        value(&self.model.features[feature].field.levels[level])
    }

    /// A value of a feature: a date as a date.
    pub fn quantity(self, feature: usize, value: f64) -> String {
        self.model.features[feature].field.spell(value)
    }

    /// What a date is counted in where it is multiplied or measured.
    pub fn time_unit(self, input: Input) -> Option<&'static str> {
        match self.model.features[input.feature()].field.kind {
            ColumnType::Date if !input.is_indicator() => Some("days"),
            ColumnType::Datetime if !input.is_indicator() => Some("seconds"),
            _ => None,
        }
    }

    /// The sentences that explain the factors of these terms.
    pub fn legend<'t>(self, terms: impl Iterator<Item = &'t WeightedInput>) -> Vec<String> {
        let sentences = terms.filter_map(|term| match self.time_unit(term.input) {
            Some(unit) => Some(format!("{unit}(…) counts the {unit} since the start of 1970.")),
            None => term
                .input
                .is_indicator()
                .then(|| "A statement in brackets counts 1 when it is true and 0 when it is not.".to_owned()),
        });
        sentences.unique().collect()
    }

    /// A box's ends on an axis.
    pub fn ends(self, boxes: &Boxes, side: &Side) -> [Option<String>; 2] {
        let axis = &boxes.axes[side.axis];
        [side.low, side.high].map(|end| {
            end.map(|end| {
                if axis.is_projection() || axis.terms[0].input.is_indicator() {
                    format(end)
                } else {
                    self.quantity(axis.terms[0].input.feature(), end)
                }
            })
        })
    }

    pub fn class(self, class: usize) -> String {
        value(&self.model.classes()[class])
    }

    /// `diabetes = 1`.
    pub fn outcome(self, class: usize) -> String {
        format!("{} = {}", name(&self.model.target_column), self.class(class))
    }

    /// For a time to an event: `status = dead`.
    pub fn event(self) -> String {
        format!("{} = {}", name(&self.model.target_column), value(self.model.target.risky_label().unwrap_or_default()))
    }

    pub fn sum_of(self, terms: &[Term]) -> String {
        sum(terms.iter().map(|term| (term.coefficient, self.feature(term.feature))), format, "*")
    }

    /// A number's name, or the statement that an indicator stands for, or its denial.
    pub fn input(self, input: Input, is_denied: bool) -> String {
        let is = if is_denied { "is not" } else { "is" };
        match input {
            Input::Number { feature, .. } => self.feature(feature),
            Input::Level { feature, level, .. } => {
                format!("{} {is} {}", self.feature(feature), self.level(feature, level))
            }
            Input::Missing { feature } => format!("{} {is} missing", self.feature(feature)),
        }
    }

    /// An input as a number: an indicator goes in brackets, and a date is counted.
    pub fn factor(self, input: Input) -> String {
        match (self.input(input, false), self.time_unit(input)) {
            (name, Some(unit)) => format!("{unit}({name})"),
            (statement, _) if input.is_indicator() => format!("[{statement}]"),
            (name, _) => name,
        }
    }

    pub fn formula(self, terms: &[WeightedInput]) -> String {
        sum(terms.iter().map(|term| (term.coefficient, self.factor(term.input))), format, "*")
    }

    /// A projection is called `axis 1`, which no column is, since a name with a space has quotes.
    pub fn axis(self, boxes: &Boxes, axis: usize) -> String {
        match &boxes.axes[axis] {
            projection if projection.is_projection() => format!("axis {}", axis + 1),
            plain => self.input(plain.terms[0].input, false),
        }
    }

    /// `1.5 <= x <= 3`, `x >= 2` or `colour is not red`.
    pub fn side(self, boxes: &Boxes, side: &Side) -> String {
        let axis = self.axis(boxes, side.axis);
        let [low, high] = self.ends(boxes, side);
        match (indicator(boxes, side.axis), low, high) {
            (Some(input), low, _) => self.input(input, low.is_none()),
            (None, Some(low), Some(high)) => format!("{low} <= {axis} <= {high}"),
            (None, Some(low), None) => format!("{axis} >= {low}"),
            (None, None, high) => format!("{axis} <= {}", high.unwrap_or_default()),
        }
    }
}

/// The indicator that an axis is, if it is one. A side on it has a low end for "yes", or a high one for "no".
pub fn indicator(boxes: &Boxes, axis: usize) -> Option<Input> {
    let axis = &boxes.axes[axis];
    Some(axis.terms[0].input).filter(|input| input.is_indicator() && !axis.is_projection())
}

/// Each number that has a stand-in for a missing value, with that stand-in.
pub fn fills<'a>(terms: impl IntoIterator<Item = &'a WeightedInput>) -> Vec<(usize, f64)> {
    let fill = |term: &WeightedInput| {
        if let Input::Number { feature, fill } = term.input { Some((feature, fill)) } else { None }
    };
    terms.into_iter().filter_map(fill).unique_by(|(feature, _)| *feature).collect()
}
