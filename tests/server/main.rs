//! Drives the real program over loopback, with real SQLite and real CBC.

#[path = "../support/mod.rs"]
mod support;

mod cpnet;
mod datasets;
mod evaluation;
mod files;
mod hypercube;
mod hyperplane;
mod jobs;
mod openapi;
mod predict;
mod readme;
mod rules;
