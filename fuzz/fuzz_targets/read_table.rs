//! Any bytes are a table or a refusal, and never a panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    drop(hyperplain::Table::read(file));
});
