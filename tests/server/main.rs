//! Drives the real program over loopback, with real CBC, and with real SQLite or PostgreSQL.

#![cfg(feature = "server")]

#[path = "../support/mod.rs"]
mod support;

mod access;
mod additive;
mod aliases;
mod cells;
mod claims;
mod cli;
mod cpnet;
mod crowds;
mod datasets;
mod decision;
mod declared;
mod disk;
mod drift;
mod evaluation;
mod faults;
mod files;
mod folds;
mod format_1;
mod formats;
mod host;
mod http;
mod hypercube;
mod hyperplane;
mod import;
mod inference;
mod jobs;
mod large;
mod openapi;
mod predict;
mod quality;
mod readme;
mod reasons;
mod refit;
mod registry;
mod regression;
mod report;
mod rules;
mod upgrade;
mod warnings;
