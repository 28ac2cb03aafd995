//! Applies a printed card: its table of points, and the tables that say what a total means.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use itertools::Itertools;
use serde_json::Value;

use super::{Pencil, Words, number, plain, words};

fn cells(line: &str) -> Vec<Vec<&str>> {
    line.split("  ").map(words).filter(|cell| !cell.is_empty()).collect()
}

/// Whether a number is as `is 3 to under 5` says.
pub fn compares(value: BigDecimal, statement: &Words) -> bool {
    match statement {
        ["(to", places, "decimals", "a", "half", "going", "up)", rest @ ..] => {
            let places: i64 = places.parse().unwrap();
            compares(
                (value + BigDecimal::new(5.into(), places + 1)).with_scale_round(places, RoundingMode::Floor),
                rest,
            )
        }
        ["is", "any"] => true,
        ["is", low, "or", "more" | "more." | "later"] => value >= number(low),
        ["is", "at", "most", high] | ["is", high, "or", "earlier"] => value <= number(high),
        ["is", "over" | "after", low] => value > number(low),
        ["is", "under" | "before", high] => value < number(high),
        ["is", exactly] | ["is", "exactly", exactly] => value == number(exactly),
        ["is", range @ ..] => {
            let (low, high) = range.split_at(range.iter().position(|word| *word == "to").unwrap());
            let is_above_low =
                if let [low] = low { value >= number(low) } else { compares(value.clone(), &[&["is"], low].concat()) };
            let is_below_high = if let ["to", high] = high {
                value <= number(high)
            } else {
                compares(value, &[&["is"], &high[1..]].concat())
            };
            is_above_low && is_below_high
        }
        _ => panic!("cannot compare with {statement:?}"),
    }
}

fn is_code(pencil: &Pencil, name: &str) -> bool {
    let notes = pencil.blocks.last().unwrap().lines().map(words);
    let lists = notes.filter(|note| note.contains(&"range.")).flat_map(|note| {
        let (names, rest) = note.split_at(note.iter().position(|word| *word == "the").unwrap());
        let codes = rest[2..].iter().copied().take_while(|word| !["lies", "lie"].contains(word));
        codes.filter(|word| *word != "and" && names.contains(&name)).collect_vec()
    });
    lists.map(number).any(|code| pencil.value(&[name]) == Some(code))
}

/// Whether a row of the table lists the cell, or the sum, that `subject` names.
fn lists(pencil: &Pencil, subject: &Words, value: &Words) -> bool {
    let (sum, rounding) = subject.split_at(subject.iter().position(|word| *word == "(to").unwrap_or(subject.len()));
    let has_a_code = sum.iter().any(|word| is_code(pencil, word.trim_start_matches('-')));
    let level = |name: &str| pencil.cell(name).as_str().filter(|cell| cell.parse::<jiff::civil::Date>().is_err());
    match (sum, value) {
        (["always"], _) => true,
        (_, ["unknown"]) => false,
        ([name], ["missing"]) => pencil.cell(name).is_null(),
        (_, ["missing"]) => has_a_code || pencil.sum(sum).is_none(),
        ([name], _) if pencil.cell(name).is_null() => false,
        ([name], levels) if level(name).is_some() => levels.iter().any(|own| level(name) == Some(&plain(own))),
        ([.., name], ["code", code]) => pencil.value(&[name.trim_start_matches('-')]) == Some(number(code)),
        ([name], [side @ ("0" | "1")]) => !has_a_code && (pencil.value(&[name]).unwrap() >= 1) == (*side == "1"),
        _ => !has_a_code && pencil.sum(sum).is_some_and(|sum| compares(sum, &[rounding, &["is"], value].concat())),
    }
}

/// The titles above the columns of points.
fn titles(block: &str) -> Vec<String> {
    let titles = cells(block.lines().next().unwrap()).into_iter().skip(2).map(|title| plain(title[0]));
    titles.filter(|title| title != "relativity").collect()
}

/// One for each column of points in the block. Exactly one row of each part must apply.
pub(super) fn totals(pencil: &Pencil, block: &str) -> Vec<BigDecimal> {
    let count = titles(block).len();
    let mut parts: Vec<(_, Vec<Vec<Vec<&str>>>)> = Vec::new();
    for line in block.lines().skip(1) {
        let mut cells = cells(line);
        if !line.starts_with("   ") {
            parts.push((cells.remove(0), Vec::new()));
        }
        parts.last_mut().unwrap().1.extend(Some(cells).filter(|cells| !cells.is_empty()));
    }
    let mut totals = vec![BigDecimal::zero(); count];
    for (subject, rows) in parts {
        let listing = rows.iter().filter(|row| lists(pencil, &subject, &row[0])).at_most_one().ok().unwrap();
        let row = listing.or(rows.iter().find(|row| row[0] == ["unknown"])).unwrap();
        totals.iter_mut().zip_eq(&row[1..=count]).for_each(|(total, points)| *total += number(points[0]));
    }
    totals
}

/// Each title above a column of points, with its total.
fn all_totals(rules: &str, row: &Value) -> Vec<(String, BigDecimal)> {
    let pencil = Pencil::new(rules, row);
    let tables = pencil.blocks.iter().filter(|block| block.starts_with("  column"));
    tables.flat_map(|block| titles(block).into_iter().zip_eq(totals(&pencil, block))).collect()
}

/// The columns of the tables that run across the page below this title.
fn strip<'a>(rules: &'a str, title: &str) -> Vec<(Vec<&'a str>, BigDecimal)> {
    let blocks = rules.split("\n\n").filter(|block| block.starts_with(&format!("  {title}  ")));
    let columns = |block: &'a str| {
        let [keys, values] = block.lines().map(cells).collect_array().unwrap();
        keys.into_iter().zip_eq(values).skip(1).map(|(key, value)| (key, number(value[0])))
    };
    blocks.flat_map(columns).collect()
}

fn look_up(rules: &str, title: &str, key: &BigDecimal) -> f64 {
    let columns =
        strip(rules, title).into_iter().filter(|(range, _)| compares(key.clone(), &[&["is"], &range[..]].concat()));
    columns.exactly_one().unwrap().1.to_string().parse().unwrap()
}

pub fn score(rules: &str, row: &Value) -> BigDecimal {
    let start = rules.strip_prefix("The score is ").map(|rest| number(words(rest)[0]));
    all_totals(rules, row).into_iter().map(|(_, total)| total).chain(start).sum()
}

/// Of a card for two classes. A scale has a formula. A short table runs down the page, and a long one across it.
pub fn risk(rules: &str, row: &Value) -> f64 {
    let title = if rules.starts_with("The score is") { "score" } else { "total" };
    let score = score(rules, row);
    if let Some((_, formula)) = rules.split_once("1 / (1 + ") {
        let parts =
            formula.lines().next().unwrap().split([' ', '(', ')', '`']).filter(|part| !part.is_empty()).collect_vec();
        let [odds, "*", "2^", "score", sign, points, "/", double, "."] = parts[..] else { panic!("{formula}") };
        let [odds, points, double] =
            [odds, &format!("{sign}{points}"), double].map(|text| text.parse::<f64>().unwrap());
        let chance = 1.0 / (1.0 + odds * ((score.to_f64().unwrap() + points) / double).exp2());
        return (chance * 1e6).round().clamp(1.0, 999_999.0) / 1e6;
    }
    let is_short = |block: &&str| words(block.lines().next().unwrap()).starts_with(&[title, "chance"]);
    let Some(block) = rules.split("\n\n").find(is_short) else { return look_up(rules, title, &score) / 100.0 };
    let bands =
        block.lines().skip(1).map(cells).filter(|band| compares(score.clone(), &[&["is"], &band[0][..]].concat()));
    number(bands.exactly_one().unwrap()[1][0]).to_f64().unwrap() / 100.0
}

/// Of a card for a time to an event: each horizon with its risk.
pub fn risks(rules: &str, row: &Value) -> Vec<[f64; 2]> {
    let block = rules.split("\n\n").find(|block| words(block.lines().next().unwrap()).starts_with(&["total", "by"]));
    let mut lines = block.unwrap().lines().map(cells);
    let titles = lines.next().unwrap();
    let band = lines.filter(|band| compares(score(rules, row), &[&["is"], &band[0][..]].concat()));
    let columns = titles.iter().zip_eq(band.exactly_one().ok().unwrap()).filter(|(title, _)| title[0] == "by");
    let exact = |number: BigDecimal| number.to_string().parse().unwrap();
    columns.map(|(title, cell)| [number(title[1]), number(cell[0]) / 100].map(exact)).collect()
}

pub fn is_flagged(rules: &str, row: &Value) -> bool {
    let (_, cutoff) = rules.split_once("Flag a row when its total is ").unwrap();
    score(rules, row) >= number(words(cutoff)[0])
}

pub fn rate(rules: &str, row: &Value) -> f64 {
    look_up(rules, "total", &score(rules, row))
}

pub(super) fn best_class(rules: &str, row: &Value) -> String {
    let bonuses = strip(rules, "class");
    let bonus = |class: &str| {
        bonuses.iter().filter(|(name, _)| plain(name[0]) == class).map(|(_, bonus)| bonus).sum::<BigDecimal>()
    };
    all_totals(rules, row).into_iter().min_by_key(|(class, total)| -(total + bonus(class))).unwrap().0
}

/// Each class's probability on a joint card.
pub fn shares(rules: &str, row: &Value) -> Vec<(String, f64)> {
    let totals = all_totals(rules, row);
    let highest = totals.iter().map(|(_, total)| total).max().unwrap();
    let share = |total: &BigDecimal| look_up(rules, "behind", &(highest - total));
    let sum: f64 = totals.iter().map(|(_, total)| share(total)).sum();
    totals.iter().map(|(class, total)| (class.clone(), share(total) / sum)).collect()
}

/// The value, and the two ends of its interval.
pub fn amount(rules: &str, row: &Value) -> [f64; 3] {
    let limited = |sentence: &str, value: BigDecimal| {
        rules.lines().filter_map(|line| line.strip_prefix(sentence)).fold(value, |value, limit| {
            match limit.trim_end_matches('.').split([' ', ',']).collect_vec()[..] {
                ["under", least, ..] => value.max(number(least)),
                ["over", most, ..] => value.min(number(most)),
                _ => panic!("{limit}"),
            }
        })
    };
    let value = limited("If that is ", number(words(rules.lines().next().unwrap())[3]) + score(rules, row));
    let margins = rules.split("\n\n").find(|block| block.trim_start().starts_with("prediction  ")).unwrap();
    let margins = margins
        .lines()
        .skip(1)
        .map(cells)
        .filter(|margin| compares(value.clone(), &[&["is"], &margin[0][..]].concat()));
    let margin = margins.exactly_one().unwrap();
    let ends = [&value - number(margin[1][0]), &value + number(margin[2][0])];
    let [low, high] = ends.map(|end| limited("The interval never goes ", end));
    [value, low, high].map(|exact| exact.to_string().parse().unwrap())
}
