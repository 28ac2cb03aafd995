//! A date column's order of day and month, and whether it has times.

use itertools::Itertools;

use super::problems::Remedy;
use super::{DistinctCell, Inference};
use crate::diagnostics::{ErrorCode, WarningCode, quoted};
use crate::table::cell::date::{self, SECONDS_PER_DAY};
use crate::table::{ColumnType, DateOrder, Field};

impl Inference<'_> {
    pub(super) fn infer_dates(&mut self, field: &mut Field, present: &[DistinctCell], is_asked: bool) {
        let moments = present.iter().filter_map(|cell| Some((*cell, date::parse(cell.0)?))).collect_vec();
        let mut unambiguous = moments.iter().filter_map(|((text, _), moment)| Some((*text, moment.order()?)));
        let own = unambiguous.next();
        field.date_order = self.options.dates.or(own.map(|(_, order)| order));
        // The option applies to the whole file, so a column that is valid only in the other order overrides it.
        if let Some((text, order)) =
            own.filter(|&(_, order)| field.date_order != Some(order) && unambiguous.all(|(_, other)| other == order))
        {
            field.date_order = Some(order);
            self.warn(
                WarningCode::OptionOverruled,
                &field.name,
                &format!("has dates such as {}, so `dates` does not hold for it.", quoted(text)),
            );
        }
        if field.date_order.is_none()
            && let Some(&(ambiguous, _)) = moments.iter().find(|(_, moment)| moment.with(None).is_none())
        {
            if self.conventions.order().is_none() {
                let what = "may have the day or the month first. Pass dates=dmy or dates=mdy.";
                self.add_problem(
                    ErrorCode::AmbiguousDate,
                    field,
                    ambiguous,
                    what,
                    Remedy::Choice("dates=dmy (or mdy)"),
                );
            }
            field.date_order = Some(self.conventions.order().unwrap_or(DateOrder::Dmy));
        }
        let mut seconds = moments.iter().filter_map(|(_, moment)| moment.with(field.date_order));
        if !is_asked && seconds.all(|seconds| seconds % SECONDS_PER_DAY == 0.0) {
            field.kind = ColumnType::Date;
        }
        if let Some(((short, _), _)) = moments.iter().find(|(_, moment)| moment.has_short_year) {
            let what = format!(
                "has years of two digits, as in {}. They were read as 1969 to 2068, with the year last.",
                quoted(short)
            );
            self.warn(WarningCode::ShortYears, &field.name, &what);
        }
    }
}
