//! Figures as a reader takes them in.

use itertools::Itertools;
use maud::{Markup, html};

use crate::decimal::{format, round_to_digits};
use crate::model::{Definition, Target};

pub type Format = fn(f64) -> String;

/// For a figure that no row bears on.
pub const NONE: &str = "–";

/// Only all and none print as such.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
        percent if (99.95..100.0).contains(&percent) => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// For the ticks of an axis.
pub fn whole_percent(share: f64) -> String {
    format(round_to_digits(100.0 * share, 6)) + "%"
}

pub fn fraction(value: f64) -> String {
    // Adding zero turns -0 into 0.
    format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0)
}

pub fn amount(value: f64) -> String {
    format(round_to_digits(value, 4))
}

pub fn count(rows: usize) -> String {
    rows.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// A sum of rows' weights.
pub fn weight(sum: f64) -> String {
    if sum >= 100.0 { count(sum.round() as usize) } else { format(round_to_digits(sum, 3)) }
}

pub fn or_none(value: Option<f64>, format: Format) -> String {
    value.map_or(NONE.to_owned(), format)
}

pub fn interval(ends: Option<[f64; 2]>, format: Format) -> String {
    ends.map(|ends| ends.map(format).join(" to ")).unwrap_or_default()
}

/// A table's cell with a figure, after its interval.
pub fn with_interval(value: Option<f64>, ends: Option<[f64; 2]>, format: Format) -> Markup {
    html! {
        td.figure {
            @if ends.is_some() { small { (interval(ends, format)) } " " }
            span.value { (or_none(value, format)) }
        }
    }
}

/// How a risk, a rate or an amount is written.
pub fn of_predictions(target: &Target) -> Format {
    match target {
        Target::Binary { .. } | Target::Multiclass { .. } | Target::Survival(_) => percent,
        Target::Amount | Target::Rate { .. } => amount,
    }
}

/// A column's label, or else its name.
pub fn column_title<'a>(model: &'a Definition, name: &'a str) -> &'a str {
    model.labels.get(name).and_then(|label| label.text.as_deref()).unwrap_or(name)
}
