//! Infers whether a column's texts are numbers, dates or levels.

use itertools::Itertools;

use super::{DistinctCell, Inference};
use crate::diagnostics::{WarningCode, quoted};
use crate::table::ColumnType;
use crate::table::cell::{date, number};

/// Up to this many distinct numbers may be codes, or grades such as 0, 1, 2, "3+".
const MAX_GRADES: usize = 10;
/// A column of measurements mixes at most so many units.
const MAX_UNITS: usize = 4;
/// All non-numeric texts are counted, but only this many are examined.
const MAX_SAMPLED: usize = 1000;

/// A column's distinct cells, tallied by the type that each could have.
#[derive(Default)]
struct TypeTally<'a> {
    numbers: Vec<DistinctCell<'a>>,
    /// The first `MAX_SAMPLED` distinct texts that are not numbers.
    others: Vec<&'a str>,
    distinct_others: usize,
    other_rows: usize,
    /// Dates and detection limits are also counted in `other_rows`.
    date_rows: usize,
    limit_rows: usize,
}

impl<'a> TypeTally<'a> {
    fn new(present: impl Iterator<Item = DistinctCell<'a>>) -> Self {
        let mut tally = Self::default();
        for (text, seen) in present {
            if number::plain(text).is_some() || number::parse(text).is_some() {
                tally.numbers.push((text, seen));
                continue;
            }
            tally.others.extend((tally.others.len() < MAX_SAMPLED).then_some(text));
            tally.distinct_others += 1;
            tally.other_rows += seen.rows;
            tally.date_rows += date::parse(text).map_or(0, |_| seen.rows);
            tally.limit_rows += number::limit(text).map_or(0, |_| seen.rows);
        }
        tally
    }

    fn numbers(&self) -> impl Iterator<Item = &'a str> {
        self.numbers.iter().map(|(text, _)| *text)
    }

    /// A cell such as `007`, whose digits would change if it were read as a number.
    fn code_of_digits(&self, has_fractions: bool) -> Option<&'a str> {
        // Days and months are often padded to two digits, and are quantities all the same.
        let is_padded_count =
            self.numbers().all(|text| text.len() == 2) && self.numbers().any(|text| !text.starts_with('0'));
        self.numbers().find(|text| !has_fractions && !is_padded_count && number::is_code(text))
    }

    /// Whether the texts are numbers with a unit. Codes end in many different letters, and measurements in few units.
    fn have_a_unit(&self) -> bool {
        let units: Option<Vec<&str>> = self.others.iter().map(|text| number::unknown_unit(text)).collect();
        units.is_some_and(|units| units.len() > 2 && units.iter().unique().count() <= (units.len() / 3).min(MAX_UNITS))
    }

    /// A cell such as `PC 17599` or `V57`, if such cells show that the column's numbers are codes too. A single typo
    /// does not show that, and nor do `about 3` and `12 kg`.
    fn code_with_letters(&self) -> Option<&'a str> {
        let are_long = self.numbers().all(|text| text.len() > 3 && text.bytes().all(|byte| byte.is_ascii_digit()));
        let is_code = |text: &&str| {
            let is_phrase = text.contains(' ') && !text.contains(char::is_uppercase);
            let has_letters = text.contains(char::is_alphabetic) || (are_long && text.contains(['-', '/']));
            text.contains(|c: char| c.is_ascii_digit())
                && has_letters
                && !is_phrase
                && number::limit(text).is_none()
                && date::parse(text).is_none()
        };
        let codes = self.others.iter().copied().filter(is_code).collect_vec();
        let unit = codes.iter().map(|code| number::unknown_unit(code)).all_equal_value().ok().flatten();
        let is_a_unit = unit.is_some_and(|unit| unit.len() > 1 || !unit.contains(char::is_uppercase));
        let are_many = 2 * codes.len() >= self.others.len() && codes.len() >= if are_long { 1 } else { 3 };
        codes.first().copied().filter(|_| are_many && !is_a_unit && !self.numbers.is_empty())
    }
}

/// The type of a column that is neither numbers nor dates: text if its values hardly repeat.
pub fn category_or_text(distinct: usize, rows: usize) -> ColumnType {
    let hardly_repeats = (distinct > 20 && distinct * 2 > rows) || (distinct >= 10 && distinct == rows);
    if hardly_repeats { ColumnType::Text } else { ColumnType::Category }
}

impl Inference<'_> {
    pub(super) fn infer_type<'c>(&mut self, name: &str, present: impl Iterator<Item = DistinctCell<'c>>) -> ColumnType {
        let tally = TypeTally::new(present);
        let TypeTally { numbers, others, distinct_others, other_rows, date_rows, limit_rows } = &tally;
        let number_rows: usize = numbers.iter().map(|(_, seen)| seen.rows).sum();
        let all_rows = number_rows + other_rows;
        let has_fractions = tally.numbers().any(|text| text.contains(['.', ',']));
        let are_measured = numbers.len() > MAX_GRADES || has_fractions;
        // Beside small counts, ">3" is one more grade.
        let are_grades = tally.numbers().all(|text| text.parse().is_ok_and(|count: usize| count <= MAX_GRADES));
        let limit_rows = if are_grades { 0 } else { *limit_rows };
        let number_rows = number_rows + limit_rows;
        // A column of mostly numbers or dates gets that type, and its stray words are then refused with their lines.
        let are_strays = are_measured || distinct_others == other_rows || (other_rows - limit_rows) * 50 < all_rows;
        if date_rows * 2 > all_rows {
            return ColumnType::Datetime;
        } else if let Some(code) = tally.code_of_digits(has_fractions).or_else(|| tally.code_with_letters()) {
            let what = format!(
                "holds codes such as {}, so it is not read as numbers. Pass `types` to decide otherwise.",
                quoted(code)
            );
            self.warn(WarningCode::CodesAsText, name, &what);
        } else if others.is_empty() || (number_rows * 2 > all_rows && are_strays) {
            return ColumnType::Number;
        } else if let Some(number) = tally.numbers().next() {
            let [number, word] = [number, others[0]].map(quoted);
            self.warn(
                WarningCode::MixedColumn,
                name,
                &format!("mixes numbers ({number}) with words ({word}), so it is not read as numbers."),
            );
        } else if tally.have_a_unit() {
            let what = format!(
                "holds values such as {}, which are not read as numbers. Move the unit to the header.",
                quoted(others[0])
            );
            self.warn(WarningCode::NumbersAsText, name, &what);
        }
        category_or_text(numbers.len() + distinct_others, all_rows)
    }
}
