//! A column's type, and the way its cells are written, decided from all its distinct cells.

mod column_type;
mod conventions;
mod dates;
mod levels;
mod numbers;
mod problems;

use itertools::Itertools;

use super::cell::{self, date, number};
use super::dictionary::{Dictionary, Occurrence};
use super::names::Names;
use super::packed::{MAX_NARROW_CODES, PackedColumn};
use super::{ColumnType, Dialect, Field, ReadOptions};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed, quoted};
use conventions::Conventions;
use problems::{Problems, Remedy};

/// More stray words than this, or longer ones, are unlikely to be markers of a missing value.
const MAX_STRAYS: usize = 12;
const MAX_STRAY_BYTES: usize = 60;

type DistinctCell<'a> = (&'a str, Occurrence);

pub struct Inference<'a> {
    dialect: &'a Dialect,
    /// Describes the row at an offset for a message, such as "Line 3".
    location: &'a dyn Fn(usize) -> String,
    options: &'a ReadOptions,
    pub conventions: Conventions,
    pub problems: Problems,
    warnings: Vec<Warning>,
}

/// The initial field for each column: a number, with the missing-value options applied.
pub fn fields_for(names: &Names, options: &ReadOptions) -> Result<Vec<Field>, Refusal> {
    let typed = options.types.iter().map(|(name, _)| ("types", name));
    let missing = options.missing.by_column.keys().map(|name| ("missing", name));
    let also_missing = options.also_missing.by_column.keys().map(|name| ("also_missing", name));
    if let Some((option, name)) =
        typed.chain(missing).chain(also_missing).find(|(_, name)| !names.unique.contains(name))
    {
        return Err(Refusal::unknown(
            ErrorCode::UnknownColumn,
            option,
            name,
            "columns",
            names.unique.iter().map(String::as_str),
        ));
    }
    let field = |(column, name): (usize, &String)| Field {
        name: name.clone(),
        missing_words: options.missing.for_column(name),
        also_missing: options.also_missing.for_column(name).unwrap_or_default(),
        shares_name: names.is_shared(column),
        ..Field::default()
    };
    Ok(names.unique.iter().enumerate().map(field).collect())
}

impl<'a> Inference<'a> {
    pub fn new(
        dialect: &'a Dialect,
        location: &'a dyn Fn(usize) -> String,
        options: &'a ReadOptions,
        warnings: Vec<Warning>,
    ) -> Self {
        Self {
            dialect,
            location,
            options,
            conventions: Conventions::default(),
            problems: Problems::default(),
            warnings,
        }
    }

    /// The warnings, or a refusal that lists all problems. After a refusal, the inferred columns must be discarded.
    pub fn finish(self) -> Result<Vec<Warning>, Refusal> {
        self.problems.into_result(self.options).map(|()| self.warnings)
    }

    /// Infers a column's type and format, and parses its cells. `are_levels` says that the file declares it a category.
    pub fn column(&mut self, mut field: Field, mut dictionary: Dictionary, are_levels: bool) -> PackedColumn {
        let present = dictionary.cells().filter(|(text, _)| !field.is_missing(text));
        if present.clone().next().is_none() {
            let hint = " If it holds formulas, open and save the workbook, which stores their results.";
            let hint = if self.dialect.format.is_workbook() { hint } else { "" };
            self.warn(WarningCode::EmptyColumn, &field.name, &format!("has no values.{hint}"));
        }
        if let Some((word, _)) =
            present.clone().take_while(|_| field.missing_words.is_some()).find(|(text, _)| cell::usually_missing(text))
        {
            let what = format!(
                "has {}, which is a value here since `missing` replaces the usual spellings. `also_missing` \
                 adds to them.",
                quoted(word)
            );
            self.warn(WarningCode::UsualMissingReplaced, &field.name, &what);
        }
        let asked = self.options.type_of(&field.name);
        let kind = match asked {
            Some(kind) => kind,
            None if are_levels => {
                column_type::category_or_text(present.clone().count(), present.clone().map(|(_, seen)| seen.rows).sum())
            }
            None => self.infer_type(&field.name, present.clone()),
        };
        let present: Vec<DistinctCell> = present.take_while(|_| kind.is_ordered()).collect();
        field.kind = kind;
        match kind {
            ColumnType::Number => self.infer_numbers(&mut field, &present),
            ColumnType::Date | ColumnType::Datetime => self.infer_dates(&mut field, &present, asked.is_some()),
            ColumnType::Category | ColumnType::Text => {
                let values = self.infer_levels(&mut field, &mut dictionary);
                return PackedColumn::new(field, dictionary.pack(values));
            }
        }
        if field.kind == ColumnType::Number && present.len() <= MAX_NARROW_CODES {
            let plain = present.iter().filter(|(text, _)| number::limit(text).is_none());
            field.spellings = plain.map(|(text, _)| (*text).to_owned()).collect();
        }
        let values = self.read_all(&field, &dictionary);
        PackedColumn::new(field, dictionary.pack(values))
    }

    /// Parses each distinct text. Those that fail are reported as problems, and become NaN.
    fn read_all(&mut self, field: &Field, dictionary: &Dictionary) -> Vec<f64> {
        let mut faults = Vec::new();
        let read = |(text, seen): DistinctCell<'_>| match seen.is_literal {
            // Only in predict does a boolean stand for 0 or 1.
            _ if field.kind == ColumnType::Number && cell::boolean(text).is_some() && !field.is_missing(text) => {
                Err("is not a number")
            }
            true => field.read_literal(text),
            false => field.read(text),
        };
        let values =
            dictionary.cells().map(|cell| read(cell).inspect_err(|&why| faults.push((cell, why))).unwrap_or(f64::NAN));
        let values = values.collect();
        let is_word = |text: &str| match field.kind {
            ColumnType::Number => number::parse_or_limit(text).is_none(),
            _ => date::parse(text).is_none(),
        };
        let code = if field.kind.is_time() { ErrorCode::NotADate } else { ErrorCode::NotANumber };
        let (strays, inconsistent): (Vec<_>, Vec<_>) = faults.into_iter().partition(|((text, _), _)| is_word(text));
        if let Some(&(cell, why)) = inconsistent.first() {
            self.add_problem(
                code,
                field,
                cell,
                &format!("{why}. Write all alike, or make the column a category with `types`."),
                Remedy::Category,
            );
        }
        if let Some((&(cell, why), rest)) = strays.split_first() {
            let words = strays.iter().map(|((text, _), _)| *text);
            let are_marks = strays.len() <= MAX_STRAYS && words.clone().all(|word| word.len() <= MAX_STRAY_BYTES);
            let others = if rest.is_empty() {
                String::new()
            } else {
                format!(", and so it is with {}", listed(words.clone().skip(1)))
            };
            let replaced =
                words.clone().any(cell::missing_among_numbers).then_some(" `missing` replaces the usual spellings.");
            let what = format!(
                "{why}{others}.{} Repair such cells, list them in `also_missing`, or make the column a \
                 category with `types`.",
                replaced.unwrap_or_default()
            );
            let remedy =
                if are_marks { Remedy::Missing(words.map(str::to_owned).collect_vec()) } else { Remedy::Category };
            self.add_problem(code, field, cell, &what, remedy);
        }
        values
    }

    pub fn warn(&mut self, code: WarningCode, name: &str, what: &str) {
        // A table may have thousands of columns with the same trait.
        if self.warnings.iter().filter(|warning| warning.code == code).count() < 20 {
            self.warnings.push(Warning::new(code, format!("Column {} {what}", quoted(name))));
        }
    }

    fn add_problem(&mut self, code: ErrorCode, field: &Field, (text, seen): DistinctCell, what: &str, remedy: Remedy) {
        let location = self.location;
        let detail = || format!("{}, column {}: {} {what}", location(seen.offset), quoted(&field.name), quoted(text));
        self.problems.add(&field.name, remedy, || Refusal::new(code, detail()));
    }
}
