//! A number column's decimal mark, thousands separator and unit.

use itertools::Itertools;

use super::doubts::Remedy;
use super::habits::Habits;
use super::{Cell, Inference};
use crate::diagnostics::{ErrorCode, counted, quoted};
use crate::table::cell::number::{self, Number, PERCENT};
use crate::table::{DecimalMark, Field};

impl Inference<'_> {
    pub(super) fn settle_numbers(&mut self, field: &mut Field, present: &[Cell]) {
        let number_of = |cell: &Cell| number::parse(number::limit(cell.0).unwrap_or(cell.0));
        let mut numbers = present.iter().filter_map(|cell| Some((*cell, number_of(cell)?))).collect_vec();
        self.settle_unit(field, &numbers);
        self.settle_limits(field, present);
        // A typed number has no decimal mark.
        numbers.retain(|((_, seen), _)| !seen.is_literal);
        let own = Habits::of(numbers.iter().map(|((text, _), _)| *text));
        let unclear = numbers.iter().find(|(_, number)| number.sure().is_none()).map(|(cell, _)| *cell);
        field.decimal = match (self.options.decimal, own.mark(), unclear) {
            // One option serves all columns, so a column that can only be read the other way is.
            (Some(asked), Some(mark), Some(_)) if asked != mark => {
                self.warn(
                    "option_overruled",
                    &field.name,
                    "has only the other decimal mark, so `decimal` does not hold for it.",
                );
                mark
            }
            (Some(mark), ..) | (_, Some(mark), _) => mark,
            (None, None, None) => self.habits.mark().unwrap_or_default(),
            (None, None, Some(_)) if own.marks == [true; 2] => DecimalMark::Point,
            (None, None, Some(unclear)) => self.mark_from_outside(field, unclear).unwrap_or_else(|| {
                let what = "may have a decimal mark or a thousands separator. Pass decimal=point or decimal=comma.";
                self.doubt(
                    ErrorCode::AmbiguousNumber,
                    field,
                    unclear,
                    what,
                    Remedy::Choice("decimal=point (or comma)"),
                );
                DecimalMark::Point
            }),
        };
        let separator = if field.decimal == DecimalMark::Comma { '.' } else { ',' };
        field.has_thousands =
            numbers.iter().any(|((text, _), number)| text.contains(separator) && number.with(field.decimal).is_some());
        let Some(&(other, _)) = numbers.iter().find(|(_, number)| number.with(field.decimal).is_none()) else { return };
        if let Some((unclear, _)) = unclear {
            let what = format!(
                "has another decimal mark than the rest, so {} may mean two things. Write all alike, or \
                 make the column a category with `types`.",
                quoted(unclear)
            );
            self.doubt(ErrorCode::AmbiguousNumber, field, other, &what, Remedy::Category);
        } else {
            let what = format!(
                "has both decimal points and decimal commas, as in {}. Both were read as such.",
                quoted(other.0)
            );
            self.warn("mixed_decimal_marks", &field.name, &what);
        }
    }

    fn settle_limits(&mut self, field: &mut Field, present: &[Cell]) {
        let mut limits = present.iter().filter(|(text, _)| number::limit(text).is_some());
        let rows = limits.clone().map(|(_, seen)| seen.rows).sum();
        if let Some((text, _)) = limits.next() {
            field.has_limits = true;
            let what = format!(
                "has {} past a detection limit, such as {}. Each counts as its limit.",
                counted(rows, "reading"),
                quoted(text)
            );
            self.warn("detection_limit", &field.name, &what);
        }
    }

    /// For a column in which every separator has three digits after it.
    fn mark_from_outside(&mut self, field: &Field, (unclear, _): Cell) -> Option<DecimalMark> {
        let delimiter = self.dialect.delimiter.as_deref();
        // Semicolons are what a spreadsheet falls back on where the comma marks decimals.
        let is_usual_point = unclear.contains('.') && delimiter != Some(";") && !self.habits.marks[1];
        let by_currency = matches!(field.unit.as_deref(), Some("$" | "US$" | "USD" | "£" | "GBP" | "₹"));
        let known = self.habits.mark().or((is_usual_point || by_currency).then_some(DecimalMark::Point));
        let assumed = known.or((delimiter == Some(",") && !self.habits.marks[1]).then_some(DecimalMark::Point))?;
        if !is_usual_point && !by_currency {
            let value = number::parse(number::limit(unclear).unwrap_or(unclear))?.with(assumed)?;
            self.warn(
                "assumed_decimal_mark",
                &field.name,
                &format!(
                    "has {} read as {value}, going by the rest of the file. Pass `decimal` if that is wrong.",
                    quoted(unclear)
                ),
            );
        }
        Some(assumed)
    }

    fn settle_unit(&mut self, field: &mut Field, numbers: &[(Cell, Number)]) {
        field.unit = numbers.iter().find_map(|(_, number)| number.unit).map(str::to_owned);
        if field.unit.as_deref() != Some(PERCENT) {
            return;
        }
        if let Some(&(bare, _)) = numbers.iter().find(|(_, number)| number.unit.is_none() && number.sure() != Some(0.0))
        {
            let what = "has no percent sign, but other values do. Write all alike, or make the column a category with \
             `types`.";
            self.doubt(ErrorCode::AmbiguousNumber, field, bare, what, Remedy::Category);
        }
        let what = "holds percentages, which count as fractions: 15% is 0.15, in the rules too.";
        self.warn("percent_as_fraction", &field.name, what);
    }
}
