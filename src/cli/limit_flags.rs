//! The limits on a table, which every command that reads one takes.

use clap::Args;

use crate::table::Limits;

#[derive(Args)]
pub struct LimitFlags {
    /// The largest file or batch, also after decompression.
    #[arg(long, env = "HYPERPLAIN_MAX_BODY_MB", default_value_t = Limits::DEFAULT.bytes >> 20, help_heading = "Limits")]
    max_body_mb: usize,
    /// The most rows in a file.
    #[arg(long, env = "HYPERPLAIN_MAX_ROWS", default_value_t = Limits::DEFAULT.rows as u32, help_heading = "Limits")]
    max_rows: u32,
    /// The most columns in a file.
    #[arg(long, env = "HYPERPLAIN_MAX_COLUMNS", default_value_t = Limits::DEFAULT.columns, help_heading = "Limits")]
    max_columns: usize,
    /// The longest cell of a file.
    #[arg(
        long,
        env = "HYPERPLAIN_MAX_CELL_BYTES",
        default_value_t = Limits::DEFAULT.cell_bytes,
        help_heading = "Limits",
    )]
    max_cell_bytes: usize,
}

impl LimitFlags {
    pub fn checked(&self) -> Limits {
        Limits {
            bytes: self.max_body_mb.min(1 << 20).saturating_mul(1 << 20),
            rows: self.max_rows as usize,
            columns: self.max_columns,
            cell_bytes: self.max_cell_bytes,
        }
    }
}
