//! A card's table of points: each column once, with ranges that exclude each other.

use itertools::Itertools;

use super::phrase::{Phrases, Rounded};
use super::prose::Align::{Left, Right};
use super::prose::{PAGE, Prose, code};
use crate::decimal::format;
use crate::model::{Comparison, Condition, Entry, Line, Schedule, Span, Test};

/// A longer list of levels, or range with its steps, goes on in the next row.
const LONGEST_LIST: usize = 56;

/// One row of the table. A column's name alone has no points.
pub struct CardRow {
    /// 1 below a column's name, and 2 for what a range gets on top.
    pub depth: usize,
    pub when: String,
    pub points: Vec<i64>,
}

/// Columns come in the order of the lines, and sums of columns last.
pub fn rows(words: Phrases, lines: &[Line]) -> Vec<CardRow> {
    let schedules = Schedule::all(&words.model.features, lines);
    let sums = lines.iter().filter_map(|line| match &line.test {
        Test::Condition(condition) if !line.test.fits_a_schedule() => {
            Some(CardRow { depth: 0, when: comparison_of_a_sum(words, condition)?, points: line.points.clone() })
        }
        _ => None,
    });
    schedules.iter().flat_map(|schedule| column_rows(words, schedule)).chain(sums).collect()
}

fn column_rows(words: Phrases, schedule: &Schedule) -> Vec<CardRow> {
    let feature = schedule.index;
    let name = words.feature(feature);
    let mut entries = schedule.entries();
    if !entries.iter().any(Entry::gives_points) {
        return Vec::new();
    }
    // A special value that occurs is listed even without points, or it would be read as part of a range.
    let unseen = &words.model.features[feature].unseen_specials;
    entries
        .retain(|entry| entry.gives_points() || matches!(entry.span, Span::Special(value) if !unseen.contains(&value)));
    let ranges = entries.iter().filter(|entry| matches!(entry.span, Span::Range { .. })).count();
    let mut rows = entries.iter().flat_map(|entry| entry_rows(words, feature, entry, ranges == 1)).collect_vec();
    let is_one_with_missing = matches!(
        &entries[..],
        [Entry { climb: None, points, .. }, Entry { span: Span::Missing, points: same, .. }] if points == same
    );
    if is_one_with_missing && rows.len() == 2 {
        rows.pop();
        rows[0].when += ", or is missing";
    }
    if let [row] = &mut rows[..] {
        row.when = format!("{name}{} {}", if row.when.starts_with("for") { "," } else { "" }, row.when);
        row.depth = 0;
    } else {
        rows.insert(0, CardRow { depth: 0, when: name, points: Vec::new() });
    }
    rows
}

fn entry_rows(words: Phrases, feature: usize, entry: &Entry, is_only_range: bool) -> Vec<CardRow> {
    let row = |depth: usize, when: String, points: &[i64]| CardRow { depth, when, points: points.to_vec() };
    let span = words.span(feature, &entry.span);
    match (&entry.span, &entry.climb) {
        (Span::Levels(levels), _) => {
            let widest = levels.iter().map(|&level| words.level(feature, level).len()).max().unwrap_or(0);
            let lists = levels.chunks((LONGEST_LIST / (widest + 4)).max(1));
            lists.map(|levels| row(1, words.span(feature, &Span::Levels(levels.to_vec())), &entry.points)).collect()
        }
        (Span::Range { low, high }, Some(climb)) => {
            let steps = words.climb(feature, climb);
            let is_open = if climb.step > 0.0 { high.is_none() } else { low.is_none() };
            match entry.points.iter().all(|points| *points == 0) {
                true if is_only_range && is_open => vec![row(1, steps, &climb.points)],
                true if span.len() + steps.len() < LONGEST_LIST => {
                    vec![row(1, format!("{span}: {steps}"), &climb.points)]
                }
                _ => vec![row(1, span, &entry.points), row(2, format!("and {steps}"), &climb.points)],
            }
        }
        _ => vec![row(1, span, &entry.points)],
    }
}

fn comparison_of_a_sum(words: Phrases, condition: &Condition) -> Option<String> {
    let Condition::Threshold { terms, comparison, threshold, or_missing, or_special } = condition else { return None };
    let Rounded { rounding, threshold } = Rounded::of(*threshold);
    let side =
        if *comparison == Comparison::AtLeast { format!("{threshold} or more") } else { format!("under {threshold}") };
    let missing = match (or_missing, terms.len()) {
        (false, _) => "",
        (true, 1) => ", or is missing",
        (true, _) => ", or either is missing",
    };
    let specials =
        or_special.iter().map(|&value| format!(", or {} is {}", words.feature(terms[0].feature), format(value)));
    Some(format!("{}{rounding} is {side}{missing}{}", words.sum_of(terms), specials.format("")))
}

/// `titles` name the columns of points, which go on in another table if the page is too narrow for them.
pub fn add_table(prose: &mut Prose, rows: &[CardRow], titles: &[String], spell: &dyn Fn(i64) -> String) {
    let Some(widest) = rows.iter().map(|row| 2 * row.depth + row.when.chars().count()).max() else { return };
    let each = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0).max(4) + 2;
    for outputs in (0..titles.len()).collect_vec().chunks((PAGE.saturating_sub(widest + 2) / each).max(2)) {
        let cells = |row: &CardRow| {
            let points =
                outputs.iter().map(|&output| row.points.get(output).map(|&points| spell(points)).unwrap_or_default());
            ["  ".repeat(row.depth) + &code(&row.when)].into_iter().chain(points).collect()
        };
        let titles = outputs.iter().map(|&output| (titles[output].clone(), Right));
        prose.table([("when".to_owned(), Left)].into_iter().chain(titles), rows.iter().map(cells));
    }
}

pub fn signed(points: i64) -> String {
    if points == 0 { "0".to_owned() } else { format!("{points:+}") }
}

/// What a reader needs to apply these lines to any cell.
pub fn notes(words: Phrases, lines: &[Line]) -> Vec<String> {
    let features = &words.model.features;
    let has_flags = Schedule::all(features, lines)
        .iter()
        .any(|schedule| schedule.entries().iter().any(|entry| words.is_flags_span(schedule.index, &entry.span)));
    let has_specials = |feature: usize| !features[feature].field.special_values.is_empty();
    let sums = || lines.iter().filter(|line| !line.test.fits_a_schedule());
    let mut notes =
        Vec::from_iter((!lines.is_empty()).then(|| {
            "A value that is not listed adds nothing. Nor does a missing one, unless it is listed.".to_owned()
        }));
    notes.extend(
        has_flags
            .then(|| "Where only 0 or 1 is listed, any number under 1 counts as 0, and any other as 1.".to_owned()),
    );
    let coded = (0..features.len()).filter(|&feature| has_specials(feature));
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
    let has_codes_in_a_sum = sums().flat_map(|line| line.test.features()).any(has_specials);
    notes.extend(has_codes_in_a_sum.then(|| "In a sum, a code counts as missing.".to_owned()));
    notes
}

/// `a, b and c`.
fn and_list(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
