//! Drives the real program over loopback, with real SQLite and real CBC.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod aliases;
mod cli;
mod cpnet;
mod datasets;
mod evaluation;
mod faults;
mod files;
mod hypercube;
mod hyperplane;
mod import;
mod inference;
mod jobs;
mod openapi;
mod predict;
mod readme;
mod rules;
mod upgrade;
