//! The risks of a scaled score, as its scale's own formula with a short table beside it.

use itertools::Itertools;

use crate::decimal::{format, round_to_digits};
use crate::model::{Band, Basis, Card, Scaling};
use crate::render::phrase::Phrases;
use crate::render::prose::Align::Right;
use crate::render::prose::{Prose, code};

/// The table's rows span whole doublings of the odds, and are about so many at most.
const MOST_ROWS: f64 = 14.0;

/// Whether the formula gives the risk of every score. It does not on a card that was edited, or stored with fewer digits.
pub fn follows(card: &Card, scaling: Scaling) -> bool {
    let has_its_risk =
        |(band, ends): &(&Band, [i64; 2])| ends.iter().all(|&end| scaling.percent(end) == band.risk.percent);
    card.bands_with_ends(0).iter().all(has_its_risk)
}

pub fn add_scale(prose: &mut Prose, words: Phrases, card: &Card, scaling: Scaling, class: usize) {
    let chance = format!("chance of {}", code(words.class(class)));
    let [points, odds, double] = [scaling.points.abs(), scaling.odds, scaling.double].map(format);
    let from_points = format!("score {} {points}", if scaling.points < 0.0 { '+' } else { '-' });
    prose.paragraph([
        format!("The {chance} is {}.", code(format!("1 / (1 + {odds} * 2^(({from_points}) / {double}))"))),
        "It is given to six decimals, and is never 0 or 1.".to_owned(),
    ]);

    let [lowest, highest] = card.range(0).map(|score| score as f64);
    let width = scaling.double * ((highest - lowest) / scaling.double / MOST_ROWS).ceil().max(1.0);
    let bands = card.bands_with_ends(0).into_iter().sorted_by_key(|(_, ends)| *ends).collect_vec();
    let row_of = |(_, ends): &(&Band, [i64; 2])| ((ends[0] as f64 - scaling.points) / width).floor();
    let columns = if words.model.basis == Basis::Edited { 2 } else { 3 };
    let row = |bands: &[(&Band, [i64; 2])]| {
        let ((riskiest, [first, _]), (safest, [_, last])) = (bands[0], bands[bands.len() - 1]);
        let (cases, rows) =
            bands.iter().fold((0, 0), |(cases, rows), (band, _)| (cases + band.risk.cases, rows + band.risk.rows));
        let percents = [riskiest, safest].map(|band| about(band.risk.percent));
        let cells = [
            [first, last].iter().dedup().join(" to "),
            percents.iter().dedup().join(" to "),
            format!("{cases} of {rows}"),
        ];
        cells.into_iter().take(columns).collect()
    };
    let titles = ["score".to_owned(), format!("{chance}, about"), "in training".to_owned()];
    let rows = bands.chunk_by(|one, other| row_of(one) == row_of(other)).map(row);
    prose.table(titles.into_iter().take(columns).map(|title| (title, Right)), rows);
}

/// A percent with two significant digits.
fn about(percent: f64) -> String {
    if percent >= 99.5 { "over 99%".to_owned() } else { format!("{}%", format(round_to_digits(percent, 2))) }
}
