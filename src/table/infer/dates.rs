//! A date column's order of day and month, and whether it has times.

use itertools::Itertools;

use super::problems::Remedy;
use super::{DistinctCell, Inference};
use crate::diagnostics::{ErrorCode, WarningCode, counted, quoted};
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
        let mut short = moments.iter().filter(|(_, moment)| moment.has_short_year).peekable();
        let Some(((example, _), _)) = short.peek() else { return };
        let mut what = format!(
            "has years of two digits, as in {}. They were read as 1969 to 2068, with the year last.",
            quoted(example)
        );
        let now = jiff::Timestamp::now().as_second() as f64;
        let dated = short.filter_map(|(cell, moment)| Some((cell, moment.with(field.date_order)?)));
        let future = dated.filter(|(_, seconds)| *seconds > now).collect_vec();
        if let Some(((text, _), seconds)) = future.iter().max_by(|(_, a), (_, b)| a.total_cmp(b)) {
            what += &format!(
                " That puts {} in the future, such as {} on {}. If those are past dates, such as births, save the file \
                 with four-digit years.",
                counted(future.iter().map(|((_, seen), _)| seen.rows).sum(), "row"),
                quoted(text),
                date::spell_days((seconds / SECONDS_PER_DAY).floor()),
            );
        }
        self.warn(WarningCode::ShortYears, &field.name, &what);
    }
}
