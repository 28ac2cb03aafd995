//! Any bytes are a table or a refusal, and never a panic: in an upload, and then in a batch to score.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the rest of the product is not here to use them")]

// Taken by path, so that fuzzing need not build CBC and the server.
#[path = "../../src/decimal.rs"]
mod decimal;
#[path = "../../src/notice.rs"]
mod notice;
#[path = "../../src/parallel.rs"]
mod parallel;
#[path = "../../src/table/mod.rs"]
mod table;

use table::{BatchReader, Layout, Limits, ReadOptions};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let layout = Layout { limits: Limits { bytes: 1 << 20, ..Limits::DEFAULT }, ..Layout::default() };
    if let Ok(upload) = table::read(file, &ReadOptions { layout: layout.clone(), ..ReadOptions::default() }) {
        upload.columns.iter().for_each(|column| drop(column.profile()));
        drop(BatchReader::plain(upload.columns.iter().map(|column| &column.field)).read_file(file, &layout));
    }
});
