//! Stored models: their rules, their answers and their files.

mod adjust;
mod aliases;
mod drift;
mod format_1;
mod grades;
mod import;
mod inference;
mod labels;
mod letter_case;
mod overlap;
mod predict;
mod promotion;
mod reasons;
mod recalibration;
mod report;
mod rules;
mod unknown;
