//! Drives the real program over loopback, with real SQLite and real CBC.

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
mod evaluation;
mod faults;
mod files;
mod folds;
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
mod regression;
mod report;
mod rules;
mod upgrade;
