//! Dates as days and times as whole seconds since 1970, whatever the session's zone. Text without a zone is UTC.

use super::dialect::SqlDialect;
use crate::table::{ColumnType, Field};

const HAS_A_ZONE: &str = ":.*[-+Zz]";

impl SqlDialect {
    pub(super) fn moment(self, field: &Field) -> String {
        let [column, text] = [self.column(field), self.text(field)];
        let by_zone = |iso: &str| {
            let [zoned, plain] =
                ["TIMESTAMPTZ", "TIMESTAMP"].map(|kind| format!("EXTRACT(EPOCH FROM CAST({iso} AS {kind}))"));
            self.as_double(&format!("FLOOR(CASE WHEN {} THEN {zoned} ELSE {plain} END)", self.matches(iso, HAS_A_ZONE)))
        };
        let seconds = match self {
            Self::Sqlite if field.kind == ColumnType::Date => {
                return format!("julianday(date({})) - 2440587.5", for_sqlite(&text));
            }
            Self::Sqlite => format!("CAST(strftime('%s', {}) AS REAL)", for_sqlite(&text)),
            // A date's own text follows the session's `datestyle`, and JSON has it in ISO 8601.
            Self::Postgresql => by_zone(&format!("TRIM(to_jsonb({column}) #>> '{{}}')")),
            Self::Duckdb => by_zone(&text),
            // The text of a `timestamp` is in the session's zone, and does not say so.
            Self::Spark => {
                let suffix = format!(
                    "CASE WHEN {} THEN '' WHEN {text} LIKE '%:%' THEN 'Z' ELSE 'T00:00:00Z' END",
                    self.matches(&text, HAS_A_ZONE)
                );
                let whole_minutes =
                    format!("regexp_replace({text} || {suffix}, '([T ][0-9]+:[0-9]+)([-+Z])', '$1:00$2')");
                let instant = format!(
                    "IF(typeof({column}) = 'timestamp', TRY_CAST({column} AS TIMESTAMP), \
                     TRY_CAST({whole_minutes} AS TIMESTAMP))"
                );
                self.as_double(&self.or_fail(field, &format!("unix_seconds({instant})")))
            }
        };
        if field.kind == ColumnType::Date { format!("FLOOR({seconds} / 86400)") } else { seconds }
    }
}

/// SQLite rounds a fraction of a second, which must be dropped, and reads a zone only as `+02:00` or `Z`.
fn for_sqlite(text: &str) -> String {
    let zone = format!("LTRIM(substr({text}, 20), '.0123456789 ')");
    let whole_zone = format!(
        "CASE length({zone}) WHEN 3 THEN {zone} || ':00' \
         WHEN 5 THEN substr({zone}, 1, 3) || ':' || substr({zone}, 4) ELSE {zone} END"
    );
    format!(
        "CASE WHEN {text} GLOB '??????????[T ]??:??:??*' THEN substr({text}, 1, 19) || {whole_zone} ELSE {text} END"
    )
}
