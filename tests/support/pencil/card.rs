//! Applies a printed card: its table of points, and the tables that say what a total means.

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use itertools::Itertools;
use serde_json::Value;

use super::{Pencil, Words, number, plain, words};

fn cells(line: &str) -> Vec<Vec<&str>> {
    line.split("  ").map(words).filter(|cell| !cell.is_empty()).collect()
}

/// Whether a number is as `is 3 or more and under 5` says.
pub fn compares(value: BigDecimal, statement: &Words) -> bool {
    match statement {
        ["(to", places, "decimals", "a", "half", "going", "up)", rest @ ..] => {
            let places: i64 = places.parse().unwrap();
            compares(
                (value + BigDecimal::new(5.into(), places + 1)).with_scale_round(places, RoundingMode::Floor),
                rest,
            )
        }
        ["is", ends @ ..] => ends.split(|word| *word == "and").all(|end| match end {
            ["any" | "any:"] | ["not", "missing" | "missing:"] => true,
            [low, "or", "more" | "more." | "more:" | "later" | "later:"] => value >= number(low),
            ["at", "most", high] | [high, "or", "earlier" | "earlier:"] => value <= number(high),
            ["over" | "after", low] => value > number(low),
            ["under" | "before", high] => value < number(high),
            [low, "to", high] => (number(low)..=number(high)).contains(&value),
            [exactly] | ["exactly", exactly] => value == number(exactly),
            _ => panic!("cannot compare with {statement:?}"),
        }),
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

/// How many times a row of the table counts.
fn count(pencil: &Pencil, when: &Words) -> i64 {
    match when {
        ["always"] => 1,
        [test @ .., "or", "is", "missing"] => count(pencil, test).max(pencil.cell(test[0]).is_null().into()),
        [name, "is", "missing"] => pencil.cell(name).is_null().into(),
        [name, "is" | "for", ..] if pencil.cell(name).is_null() => 0,
        [name, "for", "each", "full", step, .., way, from, "up", "to", most, "times"] => {
            let beyond = pencil.value(&[name]).unwrap() - number(from);
            let beyond = if ["over", "after"].contains(way) { beyond } else { -beyond };
            let steps =
                (1..=most.parse().unwrap()).filter(|&steps: &i64| beyond >= number(step) * BigDecimal::from(steps));
            if is_code(pencil, name) { 0 } else { steps.count() as i64 }
        }
        [name, "is", ..] if when.contains(&"each") => {
            let (range, climb) = when.split_at(when.iter().position(|word| *word == "for").unwrap());
            count(pencil, range) * count(pencil, &[&[*name], climb].concat())
        }
        [name, "is", levels @ ..]
            if pencil.cell(name).as_str().is_some_and(|cell| cell.parse::<jiff::civil::Date>().is_err()) =>
        {
            levels.iter().step_by(2).any(|level| *pencil.cell(name) == plain(level)).into()
        }
        [name, "is", exactly] => {
            let value = pencil.value(&[name]).unwrap();
            let is_flag = ["0", "1"].contains(exactly) && pencil.blocks.last().unwrap().contains("Where only 0 or 1");
            let value = if is_flag { i32::from(value >= 1).into() } else { value };
            (value == number(exactly)).into()
        }
        [name, "is", ..] => (!is_code(pencil, name) && compares(pencil.value(&[name]).unwrap(), &when[1..])).into(),
        _ => {
            let test = when.strip_suffix(&["or", "either", "is", "missing"]);
            let (sum, statement) =
                test.unwrap_or(when).split_at(when.iter().position(|word| ["is", "(to"].contains(word)).unwrap());
            let value = pencil.sum(sum).filter(|_| !sum.iter().any(|word| is_code(pencil, word)));
            value.map_or(test.is_some(), |value| compares(value, statement)).into()
        }
    }
}

/// One for each column of points in the block.
pub(super) fn totals(pencil: &Pencil, block: &str) -> Vec<BigDecimal> {
    let mut totals = vec![BigDecimal::zero(); cells(block.lines().next().unwrap()).len() - 1];
    let mut column = "";
    let mut is_in_range = 0;
    for line in block.lines().skip(1) {
        let cells = cells(line);
        let when = &cells[0][..];
        let times = match line.len() - line.trim_start().len() {
            2 if cells.len() == 1 => {
                column = when[0];
                continue;
            }
            2 => count(pencil, when),
            4 => {
                is_in_range = count(pencil, &[&[column], when].concat());
                is_in_range
            }
            _ => is_in_range * count(pencil, &[&[column], &when[1..]].concat()),
        };
        totals
            .iter_mut()
            .zip_eq(&cells[1..])
            .for_each(|(total, points)| *total += number(points[0]) * BigDecimal::from(times));
    }
    totals
}

/// Each title above a column of points, with its total.
fn all_totals(rules: &str, row: &Value) -> Vec<(String, BigDecimal)> {
    let pencil = Pencil::new(rules, row);
    let tables = pencil.blocks.iter().filter(|block| block.starts_with("  when"));
    let titles =
        |block: &str| cells(block.lines().next().unwrap())[1..].iter().map(|title| plain(title[0])).collect_vec();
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
    columns.exactly_one().unwrap().1.to_f64().unwrap()
}

pub fn score(rules: &str, row: &Value) -> BigDecimal {
    let start = rules.strip_prefix("The score is ").map(|rest| number(words(rest)[0]));
    all_totals(rules, row).into_iter().map(|(_, total)| total).chain(start).sum()
}

/// Of an additive card for two classes.
pub fn risk(rules: &str, row: &Value) -> f64 {
    look_up(rules, if rules.starts_with("The score is") { "score" } else { "total" }, &score(rules, row)) / 100.0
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
    let value = number(words(rules.lines().next().unwrap())[3]) + score(rules, row);
    let margins = rules.split("\n\n").find(|block| block.trim_start().starts_with("prediction  ")).unwrap();
    let margins = margins
        .lines()
        .skip(1)
        .map(cells)
        .filter(|margin| compares(value.clone(), &[&["is"], &margin[0][..]].concat()));
    let margin = margins.exactly_one().unwrap();
    [value.clone(), &value - number(margin[1][0]), &value + number(margin[2][0])]
        .map(|exact| exact.to_string().parse().unwrap())
}
