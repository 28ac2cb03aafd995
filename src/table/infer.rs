//! A column's type, decided from all its distinct cells.

use rustc_hash::FxHashMap;

use super::sheet::Sheet;
use super::{Column, ColumnType, DecimalMark, Field, ReadOptions, cell};
use crate::notice::{Refusal, Warning, quoted};

/// A column with no more distinct cells than this keeps their spellings.
const FEW: usize = 256;
/// Up to this many distinct numbers may be codes, or grades such as 0, 1, 2, "3+".
const GRADES: usize = 10;

struct Spelling {
    text: String,
    rows: usize,
    first_offset: usize,
}

/// A column's cells, each distinct text held once.
#[derive(Default)]
pub struct Cells {
    index: FxHashMap<String, u32>,
    spellings: Vec<Spelling>,
    codes: Vec<u32>,
}

impl Cells {
    pub fn push(&mut self, text: &str, offset: usize) {
        let code = self.index.get(text).copied().unwrap_or_else(|| {
            let code = self.spellings.len() as u32;
            self.index.insert(text.to_owned(), code);
            self.spellings.push(Spelling { text: text.to_owned(), rows: 0, first_offset: offset });
            code
        });
        self.spellings[code as usize].rows += 1;
        self.codes.push(code);
    }

    pub fn has_many_spellings(&self) -> bool {
        self.spellings.len() > FEW
    }

    /// The cells so far, if `read` can read them all.
    pub fn read_all(&self, read: impl Fn(&str) -> Option<f64>) -> Option<Vec<f64>> {
        let values: Vec<f64> = self.spellings.iter().map(|spelling| read(&spelling.text)).collect::<Option<_>>()?;
        Some(self.codes.iter().map(|&code| values[code as usize]).collect())
    }

    /// `field` is the column as a number field, which it stays if the cells allow.
    pub fn into_column(
        self,
        mut field: Field,
        options: &ReadOptions,
        sheet: &Sheet,
        warnings: &mut Vec<Warning>,
    ) -> Result<Column, Refusal> {
        let present: Vec<&Spelling> = self.spellings.iter().filter(|cell| !field.is_missing(&cell.text)).collect();
        let asked = options.types.iter().find(|(name, _)| *name == field.name).map(|(_, kind)| *kind);
        if options.decimal.is_none() && asked.is_none_or(|kind| kind == ColumnType::Number) {
            field.decimal = decimal_mark(&present, &field.name, sheet)?;
        }
        let (numbers, words): (Vec<&Spelling>, Vec<_>) =
            present.iter().partition(|cell| cell::number(&cell.text, field.decimal).is_some());
        field.kind = match asked {
            Some(kind) => kind,
            None => infer_type(&numbers, &words, &field.name, warnings),
        };
        if !field.is_number() {
            field.decimal = DecimalMark::Point;
            field.levels = self.levels(&field);
        } else if let Some(stray) = words.first() {
            return Err(stray_word(stray, &field.name, sheet));
        } else if numbers.len() <= FEW {
            field.spellings = numbers.iter().map(|cell| cell.text.clone()).collect();
        }
        let values = self.read_all(|text| field.read(text).ok()).expect("stray words were refused");
        Ok(Column { field, values })
    }

    fn levels(&self, field: &Field) -> Vec<String> {
        let texts = || self.spellings.iter().map(|cell| cell.text.as_str());
        let is_country_code = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let na_is_a_code =
            field.missing_words.is_none() && texts().filter(|text| !field.is_missing(text)).all(is_country_code);
        let is_level = |text: &&str| !field.is_missing(text) || (*text == "NA" && na_is_a_code);
        let mut levels: Vec<String> = texts().filter(is_level).map(str::to_owned).collect();
        levels.sort_unstable();
        levels
    }
}

fn infer_type(numbers: &[&Spelling], words: &[&Spelling], name: &str, warnings: &mut Vec<Warning>) -> ColumnType {
    let rows = |cells: &[&Spelling]| cells.iter().map(|cell| cell.rows).sum::<usize>();
    let (number_rows, word_rows) = (rows(numbers), rows(words));
    let mut warn = |code, what: String| {
        warnings.push(Warning::new(code, format!("Column {} {what} Pass `types` to decide otherwise.", quoted(name))));
    };
    let has_fractions = numbers.iter().any(|cell| cell.text.contains(['.', ',']));
    if let Some(code) = numbers.iter().find(|cell| !has_fractions && cell::is_code(&cell.text)) {
        warn("codes_as_text", format!("holds codes such as {}, so it is not read as numbers.", quoted(&code.text)));
    } else if words.is_empty() {
        return ColumnType::Number;
    } else if number_rows > word_rows
        && (numbers.len() > GRADES || has_fractions || words.iter().all(|cell| cell.rows == 1))
    {
        // Numbers with stray words, which the caller refuses by line.
        return ColumnType::Number;
    } else if words.iter().all(|cell| cell::is_dressed_number(&cell.text)) {
        let what = format!(
            "holds values such as {}, whose signs or separators keep it from being read as numbers.",
            quoted(&words[0].text)
        );
        warn("numbers_as_text", what);
    } else if let Some(number) = numbers.first() {
        warn(
            "mixed_column",
            format!(
                "mixes numbers ({}) with words ({}), so it is not read as numbers.",
                quoted(&number.text),
                quoted(&words[0].text)
            ),
        );
    }
    let distinct = numbers.len() + words.len();
    if distinct > 20 && distinct * 2 > number_rows + word_rows { ColumnType::Text } else { ColumnType::Category }
}

fn decimal_mark(cells: &[&Spelling], name: &str, sheet: &Sheet) -> Result<DecimalMark, Refusal> {
    let written_with = |sign: char, mark| {
        cells.iter().filter(move |cell| cell.text.contains(sign) && cell::number(&cell.text, mark).is_some())
    };
    let commas = || written_with(',', DecimalMark::Comma);
    if commas().count() <= written_with('.', DecimalMark::Point).count() {
        return Ok(DecimalMark::Point);
    }
    match commas().next() {
        Some(first) if commas().all(|cell| cell::may_group_thousands(&cell.text, ',')) => {
            let detail = format!(
                "Line {}, column {}: the comma in {} may mark decimals or thousands. Pass decimal=comma, or save the numbers without thousands separators.",
                sheet.line(first.first_offset),
                quoted(name),
                quoted(&first.text),
            );
            Err(Refusal::new("ambiguous_number", detail))
        }
        _ => Ok(DecimalMark::Comma),
    }
}

fn stray_word(stray: &Spelling, name: &str, sheet: &Sheet) -> Refusal {
    let detail = format!(
        "Line {}, column {}: {} {}. Repair the cell, list it in `missing`, or make the column a category with `types`.",
        sheet.line(stray.first_offset),
        quoted(name),
        quoted(&stray.text),
        cell::why_no_number(&stray.text),
    );
    Refusal::new("not_a_number", detail)
}
