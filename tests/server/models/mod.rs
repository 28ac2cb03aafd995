//! Stored models: their rules, their answers and their files.

mod adjust;
mod aliases;
mod drift;
mod format_1;
mod import;
mod inference;
mod letter_case;
mod overlap;
mod predict;
mod reasons;
mod report;
mod rules;
mod unknown;
