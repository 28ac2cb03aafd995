//! Any bytes are a table or a refusal, and never a panic: in an upload, and then in a batch to score.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the rest of the product is not here to use them")]

// Taken by path, so that fuzzing need not build CBC and the server.
#[path = "../../src/child.rs"]
mod child;
#[path = "../../src/decimal.rs"]
mod decimal;
#[path = "../../src/diagnostics/mod.rs"]
mod diagnostics;
#[path = "../../src/parallel.rs"]
mod parallel;
#[path = "../../src/processor.rs"]
mod processor;
#[path = "../../src/table/mod.rs"]
mod table;

use table::{BatchReader, CheckedRows, Layout, Limits, ReadOptions, ReplyLines};

/// The reader turns a panic of a binary format's library into a refusal, but the fuzzer's hook would abort first.
/// A panic in the reader's own code, or one that escapes it, still ends the run.
fn let_libraries_unwind() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_none_or(|place| place.file().contains("/../../src/")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: let_libraries_unwind(), |file: &[u8]| {
    let layout = Layout { limits: Limits { bytes: 1 << 20, ..Limits::DEFAULT }, ..Layout::default() };
    if let Ok(upload) = table::read(file, &ReadOptions { layout: layout.clone(), ..ReadOptions::default() }) {
        upload.columns.iter().for_each(|column| drop(column.profile()));
        let reader = BatchReader::plain(upload.columns.iter().map(|column| &column.field));
        if let Ok(rows) = table::file_rows(reader, file, &layout, ReplyLines::EveryLine) {
            drop(CheckedRows::read_whole(&*rows, layout.limits));
        }
    }
});
