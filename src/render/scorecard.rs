//! The rules that add up a score, as prose.

use super::card;
use super::phrase::{self, Phrases, Rounded};
use super::prose::Align::{Left, Right};
use super::prose::{Prose, code};
use crate::decimal::format;
use crate::model::{Basis, Definition, Input, Linear, PerClass, Risk, RiskCard, Scorecard, Tally};

pub fn two_classes(model: &Definition, card: &Scorecard) -> Prose {
    let words = Phrases { model };
    let mut prose = Prose::default();
    model.rule.risk_card().into_iter().for_each(|card| add_cutoff(&mut prose, words, card));
    add_tally(&mut prose, words, &card.tally, model.sides()[1]);
    add_notes(&mut prose, model);
    prose
}

/// The opening of a card for two classes.
pub fn add_cutoff(prose: &mut Prose, words: Phrases, card: RiskCard) {
    let RiskCard { cutoff, range: [lowest, highest], scale, .. } = card;
    let [negative, positive] = words.model.sides();
    let outcome = |class| code(words.outcome(class));
    let start = scale.map(|scale| format!("The score is {}, plus the points that apply.", scale.base));
    let rule = if cutoff <= lowest || cutoff > highest {
        let class = if cutoff <= lowest { positive } else { negative };
        let purpose = (lowest < highest).then(|| format!("The points only rank the chance of {}.", outcome(positive)));
        [Some(format!("Predict {} for every row.", outcome(class))), purpose]
    } else {
        let when = match scale {
            Some(scale) => format!("the score is {} or less", scale.score(cutoff)),
            None => format!("the points add up to {cutoff} or more"),
        };
        [format!("Predict {} when {when}.", outcome(positive)), format!("Otherwise predict {}.", outcome(negative))]
            .map(Some)
    };
    prose.paragraph(start.into_iter().chain(rule.into_iter().flatten()));
}

pub fn per_class(model: &Definition, cards: &PerClass) -> Prose {
    let words = Phrases { model };
    let is_weighted = cards.cards.iter().any(|card| card.weight != 1);
    let mut prose = Prose::default();
    prose.paragraph([
        "Add up the points on each card, and look up the chance that goes with the total.".to_owned(),
        format!(
            "Predict the {} with the highest chance{}. A tie goes to the first card.",
            code(phrase::name(&model.target)),
            if is_weighted { " times its card's weight" } else { "" }
        ),
    ]);
    for (class, card) in cards.cards.iter().enumerate() {
        let weight = if is_weighted { format!(", weight {}", card.weight) } else { String::new() };
        prose.paragraph([format!("Card for {}{weight}:", code(words.outcome(class)))]);
        add_tally(&mut prose, words, &card.tally, class);
    }
    add_notes(&mut prose, model);
    prose
}

pub fn hyperplane(model: &Definition, linear: &Linear) -> Prose {
    let words = Phrases { model };
    let [negative, positive] = model.sides();
    let Rounded { rounding, threshold } = Rounded::of(linear.threshold);
    let mut prose = Prose::default();
    prose.paragraph([
        "Multiply each value by its factor, and add up.".to_owned(),
        format!("Predict {} when the sum{rounding} is {threshold} or more.", code(words.outcome(positive))),
        format!("Otherwise predict {}.", code(words.outcome(negative))),
    ]);
    let rows = linear.terms.iter().map(|term| {
        let fill = if let Input::Number { feature, fill } = term.input {
            words.quantity(feature, fill)
        } else {
            String::new()
        };
        vec![format(term.coefficient), code(words.factor(term.input)), fill]
    });
    prose.table([("factor", Right), ("value", Left), ("if missing", Right)], rows);
    let sides =
        [(format!("below {threshold}"), &linear.risk_below), (format!("{threshold} or more"), &linear.risk_above)];
    add_risks(&mut prose, words, "sum", positive, sides);
    prose.paragraph(words.legend(linear.terms.iter()));
    prose
}

/// A line of a table whose last cell is a count, which an edited rule has none of.
fn with_count<T>(words: Phrases, cells: [T; 3]) -> impl Iterator<Item = T> {
    cells.into_iter().take(if words.model.basis == Basis::Edited { 2 } else { 3 })
}

fn add_tally(prose: &mut Prose, words: Phrases, tally: &Tally, class: usize) {
    card::add_table(prose, &card::rows(words, &tally.lines()), &["points".to_owned()], &card::signed);
    let bands = tally.bands_with_ends().into_iter().map(|(band, end)| match band.from {
        from if from == end => (from.to_string(), &band.risk),
        from => (format!("{from} to {end}"), &band.risk),
    });
    add_risks(prose, words, "total", class, bands);
}

fn add_risks<'a>(
    prose: &mut Prose,
    words: Phrases,
    title: &str,
    class: usize,
    risks: impl IntoIterator<Item = (String, &'a Risk)>,
) {
    let header = [
        (title.to_owned(), Right),
        (format!("chance of {}", code(words.class(class))), Right),
        ("in training".to_owned(), Right),
    ];
    let row = |(range, risk): (String, &Risk)| {
        with_count(words, [range, format!("{}%", format(risk.percent)), format!("{} of {}", risk.cases, risk.rows)])
            .collect()
    };
    prose.table(with_count(words, header), risks.into_iter().map(row));
}

fn add_notes(prose: &mut Prose, model: &Definition) {
    let lines: Vec<_> = model.rule.tallies().into_iter().flat_map(Tally::lines).collect();
    prose.paragraph(card::notes(Phrases { model }, &lines));
}
