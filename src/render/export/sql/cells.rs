//! A table's columns, cleaned as predict reads cells.

use itertools::Itertools;

use super::dialect::{SqlDialect, identifier};
use crate::table::{ColumnType, Field};

impl SqlDialect {
    /// Qualified, because SQLite takes an unknown name in double quotes for a string.
    fn text(self, field: &Field) -> String {
        format!("TRIM(CAST(t.{} AS TEXT))", identifier(&field.name))
    }

    /// Without the sign of a reading past a detection limit, if training had any.
    fn number_text(self, field: &Field) -> String {
        if field.has_limits { format!("LTRIM({}, '<>=≤≥ ')", self.text(field)) } else { self.text(field) }
    }

    /// Zeros that end a fraction do not count: 2.0 is the level 2.
    fn level(self, field: &Field) -> String {
        let text = self.text(field);
        if !field.has_numeric_levels() {
            return text;
        }
        let is_decimal = if self.is_sqlite() {
            let digits = format!("LTRIM({text}, '-')");
            format!("{digits} GLOB '[0-9]*.*' AND {digits} NOT GLOB '*[^0-9.]*' AND {digits} NOT GLOB '*.*.*'")
        } else {
            format!("{text} ~ '^-*[0-9]+[.][0-9]*$'")
        };
        let shortest = format!("CASE WHEN {is_decimal} THEN RTRIM(RTRIM({text}, '0'), '.') ELSE {text} END");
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

    fn is_missing(self, field: &Field) -> String {
        let text = self.text(field);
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

    pub(super) fn cell(self, field: &Field) -> String {
        let text = self.text(field);
        let column = format!("t.{}", identifier(&field.name));
        let seconds = || {
            if self.is_sqlite() {
                return format!("CAST(strftime('%s', {text}) AS REAL)");
            }
            // A date's own text follows the session's `datestyle` and `timezone`, and JSON has it in ISO 8601.
            // Text without a zone is UTC.
            let iso = format!("TRIM(to_jsonb({column}) #>> '{{}}')");
            let epoch = |kind: &str| format!("EXTRACT(EPOCH FROM CAST({iso} AS {kind}))");
            format!(
                "CAST(FLOOR(CASE WHEN {iso} ~ ':.*[-+Zz]' THEN {} ELSE {} END) AS DOUBLE PRECISION)",
                epoch("TIMESTAMPTZ"),
                epoch("TIMESTAMP"),
            )
        };
        let value = match field.kind {
            ColumnType::Number => {
                // By way of text, PostgreSQL's real 0.1 becomes the double 0.1, as it would in a file.
                let double = if self.is_sqlite() {
                    format!("CAST({column} AS REAL)")
                } else {
                    // The text of a double follows the session's `extra_float_digits`, so that one is taken as it is.
                    let is_double = format!("pg_typeof({column}) = CAST('double precision' AS regtype)");
                    format!(
                        "CASE WHEN {is_double} THEN CAST({column} AS DOUBLE PRECISION) ELSE CAST({text} AS DOUBLE \
                         PRECISION) END"
                    )
                };
                let sentinels = field.missing_spellings().numbers.into_iter().map(|sentinel| self.constant(sentinel));
                let value = sentinels
                    .chain((!self.is_sqlite()).then(|| "'NaN'".to_owned()))
                    .fold(double, |value, sentinel| format!("NULLIF({value}, {sentinel})"));
                if !field.has_limits {
                    value
                } else {
                    let limit = self.number_text(field);
                    format!("CASE WHEN {limit} <> {text} THEN CAST({limit} AS DOUBLE PRECISION) ELSE {value} END")
                }
            }
            ColumnType::Datetime => seconds(),
            ColumnType::Date if self.is_sqlite() => format!("julianday(date({text})) - 2440587.5"),
            ColumnType::Date => format!("FLOOR({} / 86400)", seconds()),
            ColumnType::Category | ColumnType::Text if field.is_boolean() => {
                let synonyms = field
                    .synonyms()
                    .into_iter()
                    .map(|(word, level)| format!("WHEN {} THEN {} ", self.string(word), self.string(level)));
                format!("CASE LOWER({}) {}ELSE {text} END", self.level(field), synonyms.format(""))
            }
            ColumnType::Category | ColumnType::Text => self.level(field),
        };
        format!("CASE WHEN {} THEN NULL ELSE {value} END", self.is_missing(field))
    }

    /// SQLite casts any text to a number without complaint, so such a row must get no label.
    pub(super) fn is_unreadable(self, field: &Field) -> Option<String> {
        let text = self.text(field);
        let column = format!("t.{}", identifier(&field.name));
        let number = self.number_text(field);
        let is_odd = match field.kind {
            // The cast gives the comparison numeric affinity, which converts only text that is wholly a number.
            ColumnType::Number if field.may_misread_point() => format!(
                "typeof({column}) = 'text' AND ({number} <> CAST({number} AS REAL) OR {text} GLOB '*.[0-9][0-9][0-9]')"
            ),
            ColumnType::Number => format!("typeof({column}) = 'text' AND +{number} <> CAST({number} AS REAL)"),
            ColumnType::Date | ColumnType::Datetime => {
                format!("(date({text}) IS NULL OR {text} NOT GLOB '????-??-??*') AND {column} IS NOT NULL")
            }
            ColumnType::Category | ColumnType::Text => return None,
        };
        self.is_sqlite().then(|| format!("{is_odd} AND NOT ({})", self.is_missing(field)))
    }
}
