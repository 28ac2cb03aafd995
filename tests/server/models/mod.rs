//! Stored models: their rules, their answers and their files.

mod aliases;
mod drift;
mod format_1;
mod import;
mod inference;
mod predict;
mod reasons;
mod report;
mod rules;
