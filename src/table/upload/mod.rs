//! A whole file to typed columns.

mod column_builder;
mod frame;
mod sheet;

use super::packed::PackedColumn;
use super::sheet::Sheet;
use super::source::{self, Projection, Source};
use super::{Dialect, Profile, ReadOptions};
use crate::diagnostics::{Refusal, Warning};

#[derive(Debug)]
pub struct Upload {
    pub rows: usize,
    pub columns: Vec<PackedColumn>,
    pub dialect: Dialect,
    pub warnings: Vec<Warning>,
}

impl Upload {
    pub fn profiles(&self) -> Vec<Profile> {
        self.columns.iter().map(PackedColumn::profile).collect()
    }
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Upload, Refusal> {
    let layout = &options.layout;
    match source::open(bytes, layout, Projection(None))? {
        Source::Text(text) => sheet::read(Sheet::from_text(text, layout, &[])?, options),
        Source::Grid(grid) => sheet::read(Sheet::from_grid(grid, layout, &[])?, options),
        Source::Frame(frame) => frame::read(frame, options),
    }
}
