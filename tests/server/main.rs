//! Drives the real program over loopback, with real CBC, and with real SQLite or PostgreSQL.

#![cfg(feature = "server")]

#[path = "../support/mod.rs"]
mod support;

mod learners;
mod models;
mod openapi;
mod readme;
mod service;
mod tables;
mod warnings;
