//! A number column's decimal mark, thousands separator and unit.

use itertools::Itertools;

use super::conventions::Conventions;
use super::problems::Remedy;
use super::{DistinctCell, Inference};
use crate::diagnostics::{ErrorCode, WarningCode, counted, quoted};
use crate::table::cell::number::{self, PERCENT, ParsedNumber};
use crate::table::{DecimalMark, Field};

impl Inference<'_> {
    pub(super) fn infer_numbers(&mut self, field: &mut Field, present: &[DistinctCell]) {
        let mut numbers =
            present.iter().filter_map(|cell| Some((*cell, number::parse_or_limit(cell.0)?))).collect_vec();
        self.infer_unit(field, &numbers);
        self.infer_limits(field, present);
        // A typed number has no decimal mark.
        numbers.retain(|((_, seen), _)| !seen.is_literal);
        let own = Conventions::from_texts(numbers.iter().map(|((text, _), _)| *text));
        let ambiguous = numbers.iter().find(|(_, number)| number.unambiguous().is_none()).map(|(cell, _)| *cell);
        field.decimal = match (self.options.decimal, own.mark(), ambiguous) {
            // The option applies to the whole file, so a column that is valid only with the other mark overrides it.
            (Some(asked), Some(mark), Some(_)) if asked != mark => {
                self.warn(
                    WarningCode::OptionOverruled,
                    &field.name,
                    "has only the other decimal mark, so `decimal` does not hold for it.",
                );
                mark
            }
            (Some(mark), ..) | (_, Some(mark), _) => mark,
            (None, None, None) => self.conventions.mark().unwrap_or_default(),
            (None, None, Some(_)) if own.marks == [true; 2] => DecimalMark::Point,
            (None, None, Some(ambiguous)) => self.mark_from_context(field, ambiguous).unwrap_or_else(|| {
                let what = "may have a decimal mark or a thousands separator. Pass decimal=point or decimal=comma.";
                self.add_problem(
                    ErrorCode::AmbiguousNumber,
                    field,
                    ambiguous,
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
        if let Some((ambiguous, _)) = ambiguous {
            let what = format!(
                "has another decimal mark than the rest, so {} may mean two things. Write all alike, or \
                 make the column a category with `types`.",
                quoted(ambiguous)
            );
            self.add_problem(ErrorCode::AmbiguousNumber, field, other, &what, Remedy::Category);
        } else {
            let what = format!(
                "has both decimal points and decimal commas, as in {}. Both were read as such.",
                quoted(other.0)
            );
            self.warn(WarningCode::MixedDecimalMarks, &field.name, &what);
        }
    }

    fn infer_limits(&mut self, field: &mut Field, present: &[DistinctCell]) {
        let mut limits = present.iter().filter(|(text, _)| number::limit(text).is_some());
        let rows = limits.clone().map(|(_, seen)| seen.rows).sum();
        if let Some((text, _)) = limits.next() {
            field.has_limits = true;
            let what = format!(
                "has {} past a detection limit, such as {}. Each counts as its limit.",
                counted(rows, "reading"),
                quoted(text)
            );
            self.warn(WarningCode::DetectionLimit, &field.name, &what);
        }
    }

    /// Infers the decimal mark from the rest of the file, for a column in which every separator has three digits after
    /// it.
    fn mark_from_context(&mut self, field: &Field, (ambiguous, _): DistinctCell) -> Option<DecimalMark> {
        let delimiter = self.dialect.delimiter.as_deref();
        // Semicolons are what a spreadsheet falls back on where the comma marks decimals.
        let is_usual_point = ambiguous.contains('.') && delimiter != Some(";") && !self.conventions.marks[1];
        let by_currency = matches!(field.unit.as_deref(), Some("$" | "US$" | "USD" | "£" | "GBP" | "₹"));
        let known = self.conventions.mark().or((is_usual_point || by_currency).then_some(DecimalMark::Point));
        let assumed = known.or((delimiter == Some(",") && !self.conventions.marks[1]).then_some(DecimalMark::Point))?;
        if !is_usual_point && !by_currency {
            let value = number::parse_or_limit(ambiguous)?.with(assumed)?;
            self.warn(
                WarningCode::AssumedDecimalMark,
                &field.name,
                &format!(
                    "has {} read as {value}, going by the rest of the file. Pass `decimal` if that is wrong.",
                    quoted(ambiguous)
                ),
            );
        }
        Some(assumed)
    }

    fn infer_unit(&mut self, field: &mut Field, numbers: &[(DistinctCell, ParsedNumber)]) {
        field.unit = numbers.iter().find_map(|(_, number)| number.unit).map(str::to_owned);
        if field.unit.as_deref() != Some(PERCENT) {
            return;
        }
        if let Some(&(bare, _)) =
            numbers.iter().find(|(_, number)| number.unit.is_none() && number.unambiguous() != Some(0.0))
        {
            let what = "has no percent sign, but other values do. Write all alike, or make the column a category with \
             `types`.";
            self.add_problem(ErrorCode::AmbiguousNumber, field, bare, what, Remedy::Category);
        }
        let what = "holds percentages, which count as fractions: 15% is 0.15, in the rules too.";
        self.warn(WarningCode::PercentAsFraction, &field.name, what);
    }
}
