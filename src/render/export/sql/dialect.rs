//! Names and literals, as each database writes them.

use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::decimal::{Decimal, EXACT_WHOLE};
use crate::table::PADDING;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SqlDialect {
    #[default]
    Sqlite,
    #[serde(alias = "postgres")]
    Postgresql,
    Duckdb,
    Spark,
}

impl SqlDialect {
    pub fn is_sqlite(self) -> bool {
        self == Self::Sqlite
    }

    pub fn identifier(self, name: &str) -> String {
        let mark = if self == Self::Spark { "`" } else { "\"" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }

    pub fn as_text(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Self::Spark { "STRING" } else { "TEXT" })
    }

    pub fn as_double(self, value: &str) -> String {
        let name = match self {
            Self::Sqlite => "REAL",
            Self::Postgresql => "DOUBLE PRECISION",
            Self::Duckdb | Self::Spark => "DOUBLE",
        };
        format!("CAST({value} AS {name})")
    }

    /// Without these characters at its start, or at its end.
    pub fn trimmed(self, text: &str, characters: &str, at_start: bool) -> String {
        let [function, side] = if at_start { ["LTRIM", "LEADING"] } else { ["RTRIM", "TRAILING"] };
        if self == Self::Spark {
            format!("TRIM({side} '{characters}' FROM {text})")
        } else {
            format!("{function}({text}, '{characters}')")
        }
    }

    /// Without any of the padding that predict drops. It is spelled in ASCII, which every editor and encoding keeps.
    pub fn without_padding(self, text: &str) -> String {
        let escape = |c: &char| {
            let code = u32::from(*c);
            if self == Self::Duckdb { format!("\\x{{{code:X}}}") } else { format!("\\u{code:04X}") }
        };
        let class =
            PADDING.map(|range| [range.start(), range.end()].into_iter().dedup().map(escape).join("-")).concat();
        let pattern = self.string(&format!("^[{class}]+|[{class}]+$"));
        match self {
            Self::Sqlite => format!("TRIM({text}, char({}))", PADDING.into_iter().flatten().map(u32::from).join(",")),
            Self::Spark => format!("regexp_replace({text}, {pattern}, '')"),
            Self::Postgresql | Self::Duckdb => format!("regexp_replace({text}, {pattern}, '', 'g')"),
        }
    }

    /// Whether the pattern occurs in the text. SQLite has no such test.
    pub fn matches(self, text: &str, pattern: &str) -> String {
        match self {
            Self::Spark => format!("{text} RLIKE '{pattern}'"),
            Self::Duckdb => format!("regexp_matches({text}, '{pattern}')"),
            Self::Sqlite | Self::Postgresql => format!("{text} ~ '{pattern}'"),
        }
    }

    pub fn string(self, text: &str) -> String {
        let quoted = || format!("'{}'", text.replace('\'', "''"));
        match self {
            // Spark puts its own settings in the place of `${...}`.
            Self::Spark => format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace("${", "$\\u007B")),
            // What a backslash means in a plain string hangs on a setting of the server.
            Self::Postgresql if text.contains('\\') => format!("E{}", quoted().replace('\\', "\\\\")),
            _ => quoted(),
        }
    }

    pub fn strings<T: AsRef<str>>(self, texts: impl IntoIterator<Item = T>) -> String {
        format!("({})", texts.into_iter().map(|text| self.string(text.as_ref())).join(", "))
    }

    /// Many releases of SQLite round a decimal literal twice. Whole numbers and one division are exact.
    pub fn constant(self, value: f64) -> String {
        let Decimal { digits, exponent } = Decimal::from_f64(value);
        match exponent {
            _ if self == Self::Postgresql => format!("'{value:?}'::float8"),
            _ if self == Self::Spark => format!("{value:?}D"),
            // Only a literal with an exponent is a double.
            _ if self == Self::Duckdb => {
                let text = format!("{value:?}");
                if text.contains('e') { text } else { text + "e0" }
            }
            _ if (value * 16.0).fract() == 0.0 && value.abs() < EXACT_WHOLE / 1e4 => format!("{:?}", value + 0.0),
            -18..0 if (digits.abs() as f64) < EXACT_WHOLE => {
                format!("({digits}.0 / {})", 10_i64.pow(exponent.unsigned_abs()))
            }
            _ => {
                let (mantissa, power, sign) = num_traits::Float::integer_decode(value);
                let steps = (0..power.unsigned_abs())
                    .chunks(60)
                    .into_iter()
                    .map(|step| format!(" {} {}", if power < 0 { '/' } else { '*' }, 1_u64 << step.count()))
                    .join("");
                format!("(CAST({} AS REAL){steps})", i64::from(sign) * mantissa as i64)
            }
        }
    }
}
