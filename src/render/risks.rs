//! A table of risks, with the training rows behind each.

use super::phrase::Phrases;
use super::prose::Align::Right;
use super::prose::{Prose, code};
use crate::decimal::format;
use crate::model::{Basis, Risk};

/// The risk of `class` in each range of the score, which is called `title`. An edited rule has no counts.
pub fn add_risks<'a>(
    prose: &mut Prose,
    words: Phrases,
    title: &str,
    class: usize,
    risks: impl IntoIterator<Item = (String, &'a Risk)>,
) {
    let columns = if words.model.basis == Basis::Edited { 2 } else { 3 };
    let titles = [title.to_owned(), format!("chance of {}", code(words.class(class))), "in training".to_owned()];
    let row = |(range, risk): (String, &Risk)| {
        let cells = [range, format!("{}%", format(risk.percent)), format!("{} of {}", risk.cases, risk.rows)];
        cells.into_iter().take(columns).collect()
    };
    prose.table(titles.into_iter().take(columns).map(|title| (title, Right)), risks.into_iter().map(row));
}
