//! The server as an operator runs it: access, limits, jobs, storage and faults.

mod access;
mod cli;
mod crowds;
mod deadlines;
mod disk;
mod faults;
mod host;
mod http;
mod jobs;
mod outcomes;
mod registry;
mod search;
mod upgrade;
