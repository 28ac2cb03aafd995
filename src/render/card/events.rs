//! The prose of the cards that count events over a time at risk: a time to an event, and a rate.

use itertools::Itertools;

use super::table::{self, add_table, add_table_with_relativities};
use crate::decimal::format;
use crate::model::{Basis, Card, Exposure, RateTable, SurvivalTable, Target};
use crate::render::phrase::{self, Phrases};
use crate::render::prose::Align::Right;
use crate::render::prose::{Prose, code};

pub fn add_survival(prose: &mut Prose, words: Phrases, card: &Card, table: &SurvivalTable) {
    let Target::Survival(survival) = &words.model.target else { return };
    let event = code(words.event());
    let flag = table.cutoff.map(|cutoff| format!("Flag a row when its total is {} or more.", cutoff.score));
    let opening = [
        format!("{}, and look up the risk of {event} by each time.", adding(card)),
        format!("Times are {}.", measure(&survival.duration)),
    ];
    let competing = "Competing risks are treated as censoring: a risk is that if nothing else ended the follow-up.";
    prose.paragraph(opening.into_iter().chain(flag).chain([competing.to_owned()]));
    add_table(prose, &table::rows(words, card.characteristics.iter()), &["points".to_owned()]);

    let has_counts = words.model.basis != Basis::Edited;
    let horizons = survival.horizons.iter().map(|&horizon| format!("by {}", format(horizon)));
    let titles =
        ["total".to_owned()].into_iter().chain(horizons).chain(has_counts.then(|| "events in training".to_owned()));
    let rows = card.with_ends(0, &table.bands).into_iter().map(|(band, ends)| {
        let risks = band.percents.iter().map(|&percent| format!("{}%", format(percent)));
        let counts = has_counts.then(|| format!("{} of {}", band.events, band.rows));
        [ends.into_iter().dedup().join(" to ")].into_iter().chain(risks).chain(counts).collect()
    });
    prose.table(titles.map(|title| (title, Right)), rows);
}

pub fn add_rate(prose: &mut Prose, words: Phrases, card: &Card, table: &RateTable) {
    let target = code(phrase::name(&words.model.target_column));
    let each = words.model.target.exposure().map_or("one row".to_owned(), one_unit);
    let opening = format!("{}, and look up the rate of {target} for {each}.", adding(card));
    let factor = format!(
        "Each point multiplies the rate by about {}. A relativity is that for all points of its row.",
        format(table.per_point)
    );
    prose.paragraph([opening].into_iter().chain((!card.characteristics.is_empty()).then_some(factor)));
    add_table_with_relativities(prose, &table::rows(words, card.characteristics.iter()), table);
    let bands = card.with_ends(0, &table.bands).into_iter();
    let rates = bands.map(|(band, ends)| [ends.into_iter().dedup().join(" to "), format(band.rate)]);
    prose.strip(["total", "rate"].map(str::to_owned), rates);
}

/// Only an edited card starts from other than 0.
fn adding(card: &Card) -> String {
    match card.start[0] {
        0.0 => "Add up the points that apply".to_owned(),
        start => format!("Add the points that apply to {}", format(start)),
    }
}

fn measure(exposure: &Exposure) -> String {
    let column = code(phrase::name(&exposure.column));
    match (&exposure.start_column, exposure.is_in_days) {
        (Some(start), _) => format!("in days, from {} to {column}", code(phrase::name(start))),
        (None, true) => format!("in days, of the duration {column}"),
        (None, false) => format!("in the unit of the column {column}"),
    }
}

fn one_unit(exposure: &Exposure) -> String {
    let column = code(phrase::name(&exposure.column));
    match (&exposure.start_column, exposure.is_in_days) {
        (Some(start), _) => format!("each day from {} to {column}", code(phrase::name(start))),
        (None, true) => format!("each day of {column}"),
        (None, false) => format!("each unit of {column}"),
    }
}
