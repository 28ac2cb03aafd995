//! A card's table of points, and the notes that a reader needs to apply it.

use itertools::Itertools;

use crate::decimal::format;
use crate::model::{Attribute, Characteristic, RateTable, Span};
use crate::render::labels::heading;
use crate::render::phrase::Phrases;
use crate::render::prose::Align::{Left, Right};
use crate::render::prose::{PAGE, Prose, code, width, wrapped};
use crate::render::unknown;

/// A longer list of levels goes on in the next row.
const LONGEST_LIST: usize = 44;
/// A longer subject gets a line of its own.
const LONGEST_SUBJECT: usize = 32;
const REFUSED: &str = "refused";

/// One line of the table. A subject that stands alone has no `value`.
pub struct TableRow<'a> {
    pub subject: String,
    pub value: Option<String>,
    pub points: &'a [f64],
    /// Whether the word stands in place of the points.
    pub is_refused: bool,
}

pub fn rows<'a>(words: Phrases, characteristics: impl Iterator<Item = &'a Characteristic>) -> Vec<TableRow<'a>> {
    let mut rows = Vec::new();
    for characteristic in characteristics {
        let mut subject = heading(words.label_of(characteristic), words.subject(characteristic));
        if width(&subject) > LONGEST_SUBJECT {
            rows.push(TableRow { subject: std::mem::take(&mut subject), value: None, points: &[], is_refused: false });
        }
        for attribute in &characteristic.attributes {
            for value in values(words, characteristic, attribute) {
                rows.push(TableRow {
                    subject: std::mem::take(&mut subject),
                    value: Some(value),
                    points: &attribute.points,
                    is_refused: attribute.span == Span::Unknown && words.model.refuses_unknown(),
                });
            }
        }
    }
    rows
}

/// Only levels are a user's own words, and so are set as code.
fn values(words: Phrases, characteristic: &Characteristic, attribute: &Attribute) -> Vec<String> {
    let is_labelled = words.label_of(characteristic).is_some_and(|label| !label.levels.is_empty());
    let (Span::Levels(levels), false) = (&attribute.span, is_labelled) else {
        return wrapped(words.printed_parts(characteristic, &attribute.span), ", ", LONGEST_LIST);
    };
    let levels = levels.iter().map(|&level| words.level(characteristic.terms()[0].feature, level));
    wrapped(levels, ", ", LONGEST_LIST).into_iter().map(code).collect()
}

/// `titles` name the columns of points, which go on in another table if the page is too narrow for them.
pub fn add_table(prose: &mut Prose, rows: &[TableRow], titles: &[String]) {
    let widths = rows.iter().filter_map(|row| Some([width(&row.subject), width(row.value.as_ref()?)]));
    let Some([subjects, values]) = widths.reduce(|[a, b], [c, d]| [a.max(c), b.max(d)]) else { return };
    let room = PAGE.saturating_sub(subjects.max("column".len()) + values + 4);
    let widest_cell = if rows.iter().any(|row| row.is_refused) { REFUSED.len() } else { 4 };
    let each = titles.iter().map(|title| width(title)).fold(widest_cell, usize::max) + 2;
    for totals in (0..titles.len()).collect_vec().chunks((room / each).max(2)) {
        let cells = |row: &TableRow| {
            let points = totals.iter().filter_map(|&total| row.points.get(total));
            let points = points.map(|&points| if row.is_refused { REFUSED.to_owned() } else { signed(points) });
            [row.subject.clone()].into_iter().chain(row.value.clone()).chain(points).collect()
        };
        let heading = ["column", "value"].map(|title| (title.to_owned(), Left));
        let titles = totals.iter().map(|&total| (titles[total].clone(), Right));
        prose.points_table(heading.into_iter().chain(titles), rows.iter().map(cells));
    }
}

/// The table of a card for a rate, with the factor that each row's points stand for.
pub fn add_table_with_relativities(prose: &mut Prose, rows: &[TableRow], table: &RateTable) {
    let cells = |row: &TableRow| {
        let figures = row.points.iter().flat_map(|&points| match table.relativity(points) {
            _ if row.is_refused => [REFUSED.to_owned(), String::new()],
            small @ ..10.0 if small >= 1.0 => [signed(points), format!("x{small:.2}")],
            other => [signed(points), format!("x{}", format(other))],
        });
        [row.subject.clone()].into_iter().chain(row.value.clone()).chain(figures).collect()
    };
    if !rows.is_empty() {
        prose.points_table(
            [("column", Left), ("value", Left), ("points", Right), ("relativity", Right)],
            rows.iter().map(cells),
        );
    }
}

pub fn signed(points: f64) -> String {
    format!("{}{}", if points > 0.0 { "+" } else { "" }, format(points))
}

/// What a reader needs to apply the table to any cell.
pub fn notes(words: Phrases, characteristics: &[Characteristic]) -> Vec<String> {
    if characteristics.is_empty() {
        return Vec::new();
    }
    let features = &words.model.features;
    let mut notes = vec!["Take one row from each part. A blank or a value that is not listed is unknown.".to_owned()];
    notes.extend(unknown::policy(words.model));
    let has_flags = characteristics
        .iter()
        .any(|own| own.attributes.iter().any(|attribute| words.is_side_of_a_flag(own, &attribute.span)));
    notes.extend(
        has_flags
            .then(|| "Where only 0 or 1 is listed, any number under 1 counts as 0, and any other as 1.".to_owned()),
    );
    let coded = (0..features.len()).filter(|&feature| !features[feature].field.special_values.is_empty());
    let codes_of =
        |&feature: &usize| features[feature].field.special_values.iter().map(|&value| format(value)).collect_vec();
    for (codes, columns) in coded.into_group_map_by(codes_of).into_iter().sorted_by_key(|(_, columns)| columns[0]) {
        let [noun, verb] = if codes.len() == 1 { ["code", "lies"] } else { ["codes", "lie"] };
        let fact = format!("the {noun} {} {verb} in no range.", and_list(&codes));
        let names = columns.iter().map(|&feature| code(words.feature(feature))).collect_vec();
        let widest = names.iter().map(String::len).max().unwrap_or(0);
        let in_a_line = (PAGE.saturating_sub(fact.len() + "In  and , ".len()) / (widest + 2)).max(1);
        notes.extend(names.chunks(in_a_line).map(|names| format!("In {}, {fact}", and_list(names))));
    }
    let has_sums = characteristics.iter().any(|own| own.terms().len() > 1);
    notes.extend(has_sums.then(|| "A sum is blank if one of its values is blank or a code.".to_owned()));
    notes
}

/// `a, b and c`.
fn and_list(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
