//! The names in an export, and the spellings of its levels.

use itertools::Itertools;

use crate::model::Definition;
use crate::table::{Field, cases_of};

fn columns(model: &Definition) -> impl Iterator<Item = &str> {
    model.features.iter().map(|feature| feature.field.name.as_str())
}

/// What starts every inner name, and neither a column's nor one of `others`.
pub fn inner_prefix(model: &Definition, others: &[&str]) -> String {
    let is_free = |prefix: &String| columns(model).chain(others.iter().copied()).all(|name| !name.starts_with(prefix));
    (0..).map(|number| format!("_{number}_")).find(is_free).unwrap_or_default()
}

/// An output's name. It gets leading underscores if a column has the same one.
pub fn output_name(model: &Definition, title: &str) -> String {
    let underscores = columns(model).map(|name| name.len() - name.trim_start_matches('_').len()).max().unwrap_or(0) + 1;
    "_".repeat(if columns(model).contains(title) { underscores } else { 0 }) + title
}

/// The ways that a word is usually written.
fn usual_cases(word: &str) -> Vec<String> {
    let capitalised = word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    let mixed = ["NaN", "NaT"].into_iter().filter(|mixed| mixed.eq_ignore_ascii_case(word)).map(str::to_owned);
    [word.to_owned(), word.to_uppercase()].into_iter().chain(capitalised).chain(mixed).unique().collect()
}

pub fn texts_of_missing(field: &Field) -> Vec<String> {
    let spellings = field.missing_spellings();
    let words = spellings.usual.into_iter().flat_map(usual_cases).chain(spellings.named);
    words.filter(|word| !spellings.exceptions.contains(word)).chain([String::new()]).unique().collect()
}

pub fn texts_of_levels(field: &Field, levels: &[usize]) -> Vec<String> {
    let levels = levels.iter().map(|&level| field.levels[level].clone()).collect_vec();
    let synonyms = field.synonyms().into_iter().filter(|(_, level)| levels.iter().any(|listed| listed == level));
    let synonyms = synonyms.flat_map(|(word, _)| match word {
        "0" | "1" => vec![word.to_owned(), format!("{word}.0")],
        _ => usual_cases(word),
    });
    levels.iter().flat_map(|level| field.spellings_of(level)).chain(synonyms).unique().collect()
}

/// The other cases of the letters in these folded texts, and in the same order, the letters that they fold to.
pub fn letter_table(by_folded_text: &[(String, &str)]) -> [String; 2] {
    let letters = by_folded_text.iter().flat_map(|(text, _)| text.chars()).sorted_unstable().dedup();
    let pairs = letters.flat_map(|small| cases_of(small).skip(1).map(move |capital| (capital, small)));
    pairs.collect::<(String, String)>().into()
}
