//! Applies printed rule text to a row as a reader would: from the words alone, in exact decimals.

mod card;

use std::collections::HashMap;

use bigdecimal::{BigDecimal, Zero};
use itertools::Itertools;
use serde_json::Value;

pub use card::{amount, is_flagged, rate, risk, risks, score, shares};

/// A word as printed. Quoted ones keep their quotes, so that none is taken for syntax.
type Words<'a> = [&'a str];

/// Splits at spaces and at the punctuation of formulas, but not inside quotes.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(start) = text.find(|c| !" ,{}".contains(c)) {
        text = &text[start..];
        let length = match text.as_bytes() {
            [b'"', ..] => {
                let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
                strings.next().unwrap().unwrap();
                strings.byte_offset()
            }
            [b'*' | b'[' | b']', ..] | [b'-', b'"' | b'[', ..] => 1,
            _ => text.find([' ', ',', '*', ']', '}']).unwrap_or(text.len()),
        };
        words.push(&text[..length]);
        text = &text[length..];
    }
    words
}

fn plain(word: &str) -> String {
    if word.starts_with('"') {
        serde_json::from_str(word).unwrap()
    } else {
        word.trim_end_matches(['.', ':']).to_owned()
    }
}

/// A decimal, or a date as days.
fn number(word: &str) -> BigDecimal {
    let word = word.trim_end_matches(['%', ':']);
    word.parse().unwrap_or_else(|_| {
        (word.parse::<jiff::civil::Date>().unwrap() - jiff::civil::date(1970, 1, 1)).get_days().into()
    })
}

/// A table's lines below its header, as cells of words. Cells stand two spaces apart.
fn table(block: &str) -> Vec<Vec<Vec<&str>>> {
    block.lines().skip(1).map(|line| line.split("  ").map(words).filter(|cell| !cell.is_empty()).collect()).collect()
}

struct Pencil<'a> {
    blocks: Vec<&'a str>,
    row: &'a Value,
    /// Stand-ins for missing numbers, and the axes worked out.
    notes: HashMap<String, BigDecimal>,
}

pub fn label(rules: &str, row: &Value) -> String {
    let mut pencil = Pencil::new(rules, row);
    let opening = words(pencil.blocks[0].lines().next().unwrap());
    pencil.take_notes();
    match opening[..] {
        ["Predict", _, "=", label, "for", "every", "row."] => plain(label),
        ["Predict", _, "=", label, "when", "the", "points", "add", "up", "to", cutoff, "or", "more."] => {
            pencil.either(label, score(rules, row) >= number(cutoff))
        }
        ["The", "score", "is", ..] => match words(pencil.blocks[0].lines().nth(1).unwrap())[..] {
            ["Predict", _, "=", label, "for", "every", "row."] => plain(label),
            ["Predict", _, "=", label, "when", "the", "score", "is", cutoff, "or", "less."] => {
                pencil.either(label, score(rules, row) <= number(cutoff))
            }
            _ => panic!("cannot follow {rules}"),
        },
        ["Multiply", ..] => {
            let decision = words(pencil.blocks[0].lines().nth(1).unwrap());
            pencil.either(decision[3], card::compares(pencil.weighted_sum(), &decision[7..]))
        }
        ["Add", "up", "the", "points", "of", "each", "class."] => card::best_class(rules, row),
        [.., "on", "each", "card", "and", "look", "up", "the", "chance", "that", "goes", "with", "the", "total."] => {
            pencil.best_card()
        }
        ["Predict", _, "by", "the", "first", "box", ..] => pencil.first_cell(),
        ["Predict", _, "from", "the", "box", ..] => pencil.nearest_box(),
        _ => panic!("cannot follow {rules}"),
    }
}

impl<'a> Pencil<'a> {
    fn new(rules: &'a str, row: &'a Value) -> Self {
        Self { blocks: rules.trim_end().split("\n\n").collect(), row, notes: HashMap::new() }
    }

    fn tables(&self, title: &[&str]) -> Vec<Vec<Vec<Vec<&'a str>>>> {
        self.blocks
            .iter()
            .filter(|block| block.starts_with(' ') && words(block.lines().next().unwrap()).starts_with(title))
            .map(|block| table(block))
            .collect()
    }

    fn take_notes(&mut self) {
        for line in self.tables(&["if", "missing"]).concat() {
            self.notes.insert(plain(line[0][0]), number(line[1][0]));
        }
        for line in self.tables(&["factor"]).concat().iter().filter(|line| line.len() == 3) {
            self.notes.insert(plain(line[1][0].trim_start_matches("days(").trim_end_matches(')')), number(line[2][0]));
        }
        let mut axis = String::new();
        for line in self.tables(&["work", "out"]).concat() {
            if let [name, _] = &line[..] {
                axis = name.join("\0");
            }
            let terms = line.last().unwrap();
            let part = self.sum(terms.strip_prefix(&["+"]).unwrap_or(terms)).unwrap();
            *self.notes.entry(axis.clone()).or_default() += part;
        }
    }

    fn cell(&self, name: &str) -> &Value {
        self.row.get(plain(name)).unwrap_or_else(|| panic!("no column {name}"))
    }

    fn value(&self, words: &Words) -> Option<BigDecimal> {
        match words {
            ["[", statement @ .., "]"] | statement @ [_, "is", ..] => {
                self.stand_in(statement).or_else(|| Some(i32::from(self.holds(statement)).into()))
            }
            [counted] if counted.starts_with("days(") => self.value(&[&counted["days(".len()..counted.len() - 1]]),
            ["axis", _] => Some(self.notes[&words.join("\0")].clone()),
            [name] if self.cell(name).is_null() => self.notes.get(&plain(name)).cloned(),
            [name] => Some(self.cell(name).as_str().map_or_else(|| number(&self.cell(name).to_string()), number)),
            _ => panic!("cannot work out {words:?}"),
        }
    }

    fn sum(&self, words: &Words) -> Option<BigDecimal> {
        let (negated, words) = match words {
            ["-", rest @ ..] => (true, rest.to_vec()),
            [first, rest @ ..] if first.starts_with('-') => (true, [&[&first[1..]], rest].concat()),
            _ => (false, words.to_vec()),
        };
        let (term, rest) =
            words.split_at(words.iter().position(|word| ["+", "-"].contains(word)).unwrap_or(words.len()));
        let size =
            if let [factor, "*", value @ ..] = term { number(factor) * self.value(value)? } else { self.value(term)? };
        let rest =
            if rest.is_empty() { BigDecimal::zero() } else { self.sum(rest.strip_prefix(&["+"]).unwrap_or(rest))? };
        Some(if negated { rest - size } else { rest + size })
    }

    fn holds(&self, words: &Words) -> bool {
        match words {
            [name, "is", "not", what] => !self.holds(&[name, "is", what]),
            [name, "is", "missing"] => self.cell(name).is_null(),
            _ => self.stand_in(words).map_or_else(|| self.test(words).unwrap_or(false), |stand_in| !stand_in.is_zero()),
        }
    }

    /// What a statement counts, if the text has a stand-in for it and its cell is missing or new.
    fn stand_in(&self, statement: &Words) -> Option<BigDecimal> {
        let line = self.tables(&["statement"]).concat().into_iter().find(|line| line[0] == statement)?;
        let sentences = self.blocks.last().unwrap().replace(",\n", ", ");
        let start = [statement[0], "is", "new", "unless", "it", "is"];
        let known = sentences.lines().map(words).find(|sentence| sentence.starts_with(&start)).unwrap();
        let stand_in = match self.cell(statement[0]).as_str() {
            None => line[1][0],
            Some(level) if known[start.len()..].iter().any(|own| plain(own) == level) => return None,
            Some(_) => line[2][0],
        };
        Some(number(&stand_in.replace("yes", "1").replace("no", "0")))
    }

    /// `None` if a value is missing.
    fn test(&self, words: &Words) -> Option<bool> {
        match words {
            [name, "is" | "in", levels @ ..] => {
                self.cell(name).as_str().map(|level| levels.iter().any(|other| plain(other) == level))
            }
            [low, "<=", value @ .., "<=", high] => Some((number(low)..=number(high)).contains(&self.sum(value)?)),
            [sum @ .., ">=", threshold] => Some(self.sum(sum)? >= number(threshold)),
            [sum @ .., "<=", threshold] => Some(self.sum(sum)? <= number(threshold)),
            _ => panic!("cannot test {words:?}"),
        }
    }

    fn either(&self, label: &str, holds: bool) -> String {
        let otherwise = words(self.blocks[0].lines().find(|line| line.starts_with("Otherwise predict")).unwrap());
        plain(if holds { label } else { otherwise[4] })
    }

    fn weighted_sum(&self) -> BigDecimal {
        table(self.blocks[1]).iter().map(|line| number(line[0][0]) * self.value(&line[1]).unwrap()).sum()
    }

    fn best_card(&self) -> String {
        let cards = self.blocks.iter().positions(|block| block.starts_with("Card for")).map(|at| {
            let title = words(self.blocks[at]);
            let has_points = self.blocks[at + 1].starts_with("  column");
            let total = if has_points { card::totals(self, self.blocks[at + 1]).remove(0) } else { BigDecimal::zero() };
            let bands = table(self.blocks[at + 1 + usize::from(has_points)]);
            let band = bands
                .iter()
                .filter(|band| (number(band[0][0])..=number(band[0].last().unwrap())).contains(&total))
                .exactly_one()
                .unwrap();
            (-number(band[1][0]) * title.get(6).map_or(1.into(), |weight| number(weight)), plain(title[4]))
        });
        cards.min_by(|a, b| a.0.cmp(&b.0)).unwrap().1
    }

    fn first_cell(&self) -> String {
        let mut boxes: Vec<(String, bool)> = Vec::new();
        for line in self.tables(&["box", "predict"]).concat() {
            match &line[..] {
                [_, label, when] => boxes.push((plain(label[0]), self.holds(when))),
                _ => boxes.last_mut().unwrap().1 &= self.holds(&line[0][1..]),
            }
        }
        boxes.into_iter().find(|(_, holds)| *holds).unwrap().0
    }

    fn nearest_box(&self) -> String {
        let tie_step = self
            .blocks
            .iter()
            .find_map(|block| block.split_once("each box adds "))
            .map(|(_, rest)| number(words(rest)[0]))
            .unwrap();
        let mut boxes: Vec<(BigDecimal, String)> = Vec::new();
        for panel in self.tables(&["value", "weight"]) {
            let (labels, axes) = panel.split_last().unwrap();
            for (column, label) in labels[1..].iter().enumerate() {
                let outside = |axis: &Vec<Vec<&str>>| {
                    let value = self.value(&axis[0]).unwrap();
                    let beyond = match axis[2 + column][..] {
                        ["any"] => BigDecimal::zero(),
                        ["yes"] => BigDecimal::from(1) - value,
                        ["no"] => value,
                        ref ends => {
                            (number(ends[0]) - &value).max(value - number(ends.last().unwrap())).max(BigDecimal::zero())
                        }
                    };
                    beyond * number(axis[1][0])
                };
                boxes.push((
                    axes.iter().map(outside).sum::<BigDecimal>() + &tie_step * BigDecimal::from(boxes.len() as u64),
                    plain(label[0]),
                ));
            }
        }
        boxes.into_iter().min_by(|a, b| a.0.cmp(&b.0)).unwrap().1
    }
}
