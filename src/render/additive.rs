//! An additive card as prose.

use itertools::Itertools;

use super::card::{self, CardRow, signed};
use super::phrase::{self, Phrases};
use super::prose::Align::Right;
use super::prose::{Prose, code};
use super::scorecard::add_cutoff;
use crate::decimal::format;
use crate::model::{Additive, Band, Definition, Line, Output, RiskCard, Softmax, Tariff};

pub fn prose(model: &Definition, card: &Additive) -> Prose {
    let words = Phrases { model };
    let rows = card::rows(words, &card.lines);
    let mut prose = Prose::default();
    match &card.output {
        Output::Risk(_) => return with_a_curve(model, &card.lines),
        Output::Classes(softmax) => add_classes(&mut prose, words, rows, softmax),
        Output::Amount(tariff) => add_amount(&mut prose, words, &rows, tariff),
    }
    prose.paragraph(card::notes(words, &card.lines));
    prose
}

/// Each band's lowest and highest total.
pub fn band_ends(bands: &[Band], highest: i64) -> impl Iterator<Item = (i64, i64)> {
    bands.iter().map(|band| band.from).chain([highest + 1]).tuple_windows().map(|(from, next)| (from, next - 1))
}

/// A card for two classes whose risks lie on a curve.
pub fn with_a_curve(model: &Definition, lines: &[Line]) -> Prose {
    let words = Phrases { model };
    let mut prose = Prose::default();
    if let Some(card) = model.rule.risk_card() {
        add_cutoff(&mut prose, words, card);
        let spell = |points: i64| signed(model.printed(points) as i64);
        card::add_table(&mut prose, &card::rows(words, lines), &["points".to_owned()], &spell);
        add_risks(&mut prose, words, card);
    }
    prose.paragraph(card::notes(words, lines));
    prose
}

fn add_risks(prose: &mut Prose, words: Phrases, card: RiskCard) {
    let risk = |((from, to), band): ((i64, i64), &Band)| {
        let mut ends = [from, to].map(|total| card.score(total)).into_iter().sorted().dedup();
        (card.score(from), [ends.join(" to "), format!("{}%", format(band.risk.percent))])
    };
    let risks = band_ends(card.bands, card.range[1]).zip(card.bands).map(risk).sorted().map(|(_, column)| column);
    let title = if card.scale.is_some() { "score" } else { "total" };
    prose.strip([title.to_owned(), format!("chance of {}", code(words.class(words.model.sides()[1])))], risks);
}

fn add_classes(prose: &mut Prose, words: Phrases, mut rows: Vec<CardRow>, softmax: &Softmax) {
    let classes = (0..softmax.start.len()).map(|class| code(words.class(class))).collect_vec();
    let has_bonus = softmax.bonus.iter().any(|bonus| *bonus != 0);
    let target = code(phrase::name(&words.model.target));
    prose.paragraph([
        "Add up the points of each class.".to_owned(),
        format!(
            "Predict {target} as the class with the highest total{}. A tie goes to the first.",
            if has_bonus { " plus bonus" } else { "" }
        ),
    ]);
    rows.insert(0, CardRow { depth: 0, when: "always".to_owned(), points: softmax.start.clone() });
    card::add_table(prose, &rows, &classes, &signed);
    if has_bonus {
        let bonuses = classes.into_iter().zip(&softmax.bonus).map(|(class, &bonus)| [class, signed(bonus)]);
        prose.strip(["class", "bonus"].map(str::to_owned), bonuses);
    }
    prose.paragraph([
        "For each class, look up how far its total lies behind the highest.".to_owned(),
        "Its probability is that share, divided by the sum of all classes' shares.".to_owned(),
    ]);
    let mut behind = 0;
    let shares = softmax.shares.chunk_by(|a, b| a == b).map(|same| {
        let from = behind;
        behind += same.len();
        let range = match same.len() {
            _ if behind == softmax.shares.len() => format!("{from} or more"),
            1 => from.to_string(),
            _ => format!("{from} to {}", behind - 1),
        };
        [range, same[0].to_string()]
    });
    prose.strip(["behind", "share"].map(str::to_owned), shares);
}

fn add_amount(prose: &mut Prose, words: Phrases, rows: &[CardRow], tariff: &Tariff) {
    let amount = |units: i64| format(tariff.amount(units));
    let target = code(phrase::name(&words.model.target));
    prose.paragraph([match rows {
        [] => format!("Predict {target} as {} for every row.", amount(tariff.base)),
        _ => format!("Predict {target} as {}, plus the amounts that apply.", amount(tariff.base)),
    }]);
    card::add_table(prose, rows, &["amount".to_owned()], &|units| {
        format!("{}{}", if units > 0 { "+" } else { "" }, amount(units))
    });
    prose.paragraph([format!(
        "For about {:.0}% of new rows, the true amount lies this near the prediction.",
        100.0 * tariff.coverage
    )]);
    let margins = tariff.margins.iter().enumerate().map(|(index, margin)| {
        let low = (index > 0).then(|| format!("{} or more", amount(margin.from)));
        let high = tariff.margins.get(index + 1).map(|next| format!("under {}", amount(next.from)));
        let range = low.into_iter().chain(high).reduce(|low, high| format!("{low} and {high}"));
        vec![range.unwrap_or_else(|| "any".to_owned()), amount(margin.below), amount(margin.above)]
    });
    prose.table([("prediction", Right), ("below", Right), ("above", Right)], margins);
}
