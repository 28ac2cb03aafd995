//! A table's columns, cleaned as predict reads cells.

use itertools::Itertools;

use super::dialect::SqlDialect;
use crate::render::export::names::letter_table;
use crate::table::{ColumnType, FLOAT_ERROR, Field, cases_of};

impl SqlDialect {
    /// Qualified, because SQLite takes an unknown name in double quotes for a string.
    pub(super) fn column(self, field: &Field) -> String {
        format!("t.{}", self.identifier(&field.name))
    }

    pub(super) fn text(self, field: &Field) -> String {
        format!("TRIM({})", self.as_text(&self.column(field)))
    }

    /// A number's text, without the sign of a reading such as `>900` if training had any.
    fn number_text(self, field: &Field) -> String {
        if field.has_limits { self.trimmed(&self.text(field), "<>=≤≥ ", true) } else { self.text(field) }
    }

    /// Zeros that end a fraction do not count: 2.0 is the level 2.
    fn level(self, field: &Field, text: &str) -> String {
        let mut text = text.to_owned();
        if !field.has_numeric_levels() {
            return text;
        }
        if self == Self::Spark {
            // It writes a double of ten million as 1.0E7.
            let is_double = format!("typeof({}) IN ('double', 'float')", self.column(field));
            text = format!(
                "IF({is_double} AND {text} LIKE '%E%', CAST(TRY_CAST({text} AS DECIMAL(38, 10)) AS STRING), {text})"
            );
        }
        let is_decimal = if self.is_sqlite() {
            let digits = format!("LTRIM({text}, '-')");
            format!("{digits} GLOB '[0-9]*.*' AND {digits} NOT GLOB '*[^0-9.]*' AND {digits} NOT GLOB '*.*.*'")
        } else {
            self.matches(&text, "^-*[0-9]+[.][0-9]*$")
        };
        let unpadded = self.trimmed(&self.trimmed(&text, "0", false), ".", false);
        let shortest = format!("CASE WHEN {is_decimal} THEN {unpadded} ELSE {text} END");
        let padded = field.unpadded_levels().into_iter();
        let padded =
            padded.map(|(number, level)| format!("WHEN {} THEN {} ", self.string(number), self.string(level))).join("");
        let level = if padded.is_empty() { shortest } else { format!("CASE {shortest} {padded}ELSE {shortest} END") };
        match field.padded_levels().next() {
            Some(_) => {
                format!("CASE WHEN {text} IN {} THEN {text} ELSE {level} END", self.strings(field.padded_levels()))
            }
            None => level,
        }
    }

    /// As [`Self::level`], and any spelling of yes or no as the model's own.
    fn category(self, field: &Field, text: &str) -> String {
        if !field.is_boolean() {
            return self.level(field, text);
        }
        let synonyms = field.synonyms().into_iter();
        let synonyms = synonyms.map(|(word, level)| format!("WHEN {} THEN {} ", self.string(word), self.string(level)));
        format!("CASE LOWER({}) {}ELSE {text} END", self.level(field, text), synonyms.format(""))
    }

    /// The one of `named_levels` that the text spells in any letter case, or else the text. Each database has rules of
    /// its own for the case of letters outside ASCII, so the letters are listed.
    fn in_any_case(self, field: &Field, named_levels: &[usize], text: String) -> String {
        let by_folded_text = field.levels_by_folded_text(named_levels);
        let [capitals, small] = letter_table(&by_folded_text);
        let cases = |test: &dyn Fn(&str) -> String| {
            let case = |(folded, level): &(String, &str)| format!("WHEN {} THEN {} ", test(folded), self.string(level));
            by_folded_text.iter().map(case).join("")
        };
        let folded = match self {
            _ if by_folded_text.is_empty() => return text,
            // SQLite's LOWER knows only ASCII, and it has no TRANSLATE.
            Self::Sqlite if capitals.is_ascii() => format!("LOWER({text})"),
            Self::Sqlite => {
                let cases = cases(&|folded| format!("spelling GLOB {}", self.string(&glob_of_any_case(folded))));
                return format!("(SELECT CASE {cases}ELSE spelling END FROM (SELECT {text} AS spelling))");
            }
            _ => format!("TRANSLATE({text}, {}, {})", self.string(&capitals), self.string(&small)),
        };
        format!("CASE {folded} {}ELSE {text} END", cases(&|folded| self.string(folded)))
    }

    fn is_missing(self, field: &Field, text: &str) -> String {
        let spellings = field.missing_spellings();
        let named = format!("{text} IN {}", self.strings(spellings.named.iter().map(String::as_str).chain([""])));
        let listed = match &spellings.usual[..] {
            [] => named,
            usual => format!("(LOWER({text}) IN {} OR {named})", self.strings(usual)),
        };
        if spellings.exceptions.is_empty() {
            listed
        } else {
            format!("{listed} AND {text} NOT IN {}", self.strings(&spellings.exceptions))
        }
    }

    /// Outside its ANSI mode, Spark would take text that it cannot cast for a missing value.
    pub(super) fn or_fail(self, field: &Field, cast: &str) -> String {
        let message = self.string(&format!("A cell of the column {} cannot be read.", field.name));
        format!("COALESCE({cast}, IF({} IS NULL, NULL, raise_error({message})))", self.column(field))
    }

    /// Rounds a 4-byte float to the decimal that it stands for, as predict does.
    fn as_decimal(self, field: &Field, cell: String) -> String {
        let Some(scale) = field.float_scale() else { return cell };
        let [scale, error] = [scale, FLOAT_ERROR].map(|number| self.constant(number));
        let rounded = format!("ROUND({cell} * {scale}) / {scale}");
        format!("CASE WHEN ABS({rounded} - {cell}) <= ABS({cell}) * {error} THEN {rounded} ELSE {cell} END")
    }

    fn without_sentinels(self, field: &Field, cell: String) -> String {
        let cell = self.as_decimal(field, cell);
        let sentinels = field.missing_spellings().numbers.into_iter().map(|sentinel| self.constant(sentinel));
        let not_a_number = match self {
            _ if field.kind.is_time() => None,
            Self::Sqlite => None,
            Self::Spark => Some(self.as_double("'NaN'")),
            Self::Postgresql | Self::Duckdb => Some("'NaN'".to_owned()),
        };
        sentinels.chain(not_a_number).fold(cell, |value, sentinel| format!("NULLIF({value}, {sentinel})"))
    }

    fn number(self, field: &Field) -> String {
        let [column, text] = [self.column(field), self.text(field)];
        let parsed = |text: &str| match self {
            Self::Spark => self.or_fail(field, &format!("TRY_CAST({text} AS DOUBLE)")),
            _ => self.as_double(text),
        };
        // By way of text, a real of 0.1 becomes the double 0.1, as it would in a file.
        let double = match self {
            Self::Sqlite => self.as_double(&column),
            // The text of a double follows the session's `extra_float_digits`, so that one is taken as it is.
            Self::Postgresql => format!(
                "CASE WHEN pg_typeof({column}) = CAST('double precision' AS regtype) THEN {} ELSE {} END",
                self.as_double(&column),
                parsed(&text),
            ),
            Self::Duckdb | Self::Spark => parsed(&text),
        };
        let value = self.without_sentinels(field, double);
        let limit = self.number_text(field);
        if field.has_limits {
            format!("CASE WHEN {limit} <> {text} THEN {} ELSE {value} END", parsed(&limit))
        } else {
            value
        }
    }

    /// `named_levels` are those that the model tells from a new one.
    pub(super) fn cell(self, field: &Field, named_levels: &[usize]) -> String {
        // Odd padding would make a level an unseen one, in silence. On a number it is an error.
        let text =
            if field.is_number() { self.text(field) } else { self.without_padding(&self.as_text(&self.column(field))) };
        let value = match field.kind {
            ColumnType::Number => self.number(field),
            ColumnType::Date | ColumnType::Datetime => self.without_sentinels(field, self.moment(field)),
            ColumnType::Category | ColumnType::Text => {
                self.in_any_case(field, named_levels, self.category(field, &text))
            }
        };
        format!("CASE WHEN {} THEN NULL ELSE {value} END", self.is_missing(field, &text))
    }

    /// For a column that has the right type, and NULL for the usual spellings of a missing value.
    /// What the upload named as missing, and what a number or a boolean may be stored as, is part of the model.
    pub(super) fn typed_cell(self, field: &Field) -> String {
        let [column, text] = [self.column(field), self.text(field)];
        let value = match field.kind {
            ColumnType::Number if self.is_sqlite() => return self.without_sentinels(field, column),
            ColumnType::Number => return self.without_sentinels(field, self.as_double(&column)),
            ColumnType::Date if self == Self::Spark => format!("unix_date({column})"),
            ColumnType::Date if !self.is_sqlite() => format!("{column} - DATE '1970-01-01'"),
            ColumnType::Date | ColumnType::Datetime => self.moment(field),
            _ if field.is_boolean() || field.has_numeric_levels() => {
                format!("NULLIF({}, '')", self.category(field, &text))
            }
            _ => format!("NULLIF({}, '')", self.as_text(&column)),
        };
        let value = if field.kind.is_time() { self.without_sentinels(field, value) } else { value };
        match &field.missing_spellings().named[..] {
            [] => value,
            named => format!("CASE WHEN {text} IN {} THEN NULL ELSE {value} END", self.strings(named)),
        }
    }

    /// SQLite casts any text to a number without complaint, so such a row must get no label.
    pub(super) fn is_unreadable(self, field: &Field) -> Option<String> {
        let [column, text, number] = [self.column(field), self.text(field), self.number_text(field)];
        let is_odd = match field.kind {
            // The cast gives the comparison numeric affinity, which converts only text that is wholly a number.
            ColumnType::Number if field.may_misread_point() => format!(
                "typeof({column}) = 'text' AND ({number} <> CAST({number} AS REAL) OR {text} GLOB '*.[0-9][0-9][0-9]')"
            ),
            ColumnType::Number => format!("typeof({column}) = 'text' AND +{number} <> CAST({number} AS REAL)"),
            ColumnType::Date | ColumnType::Datetime => {
                format!("({} IS NULL OR {text} NOT GLOB '????-??-??*') AND {column} IS NOT NULL", self.moment(field))
            }
            ColumnType::Category | ColumnType::Text => return None,
        };
        self.is_sqlite().then(|| format!("{is_odd} AND NOT ({})", self.is_missing(field, &text)))
    }
}

/// A pattern of SQLite's that matches just this text, in any letter case.
fn glob_of_any_case(text: &str) -> String {
    let pattern = |letter: char| match cases_of(letter).collect::<String>() {
        cases if cases.chars().count() > 1 || "*?[".contains(letter) => format!("[{cases}]"),
        itself => itself,
    };
    text.chars().map(pattern).collect()
}
