//! The HTTP interface.
//!
//! `server/` accepts a connection and routes its requests through `middleware/` to a handler in `routes/`. The
//! handler's arguments come from `extract/`, and `admission/` limits how many requests hold memory at once. Every
//! error is a `Problem`.

mod admission;
mod app;
mod console;
mod drift_recorder;
mod extract;
mod headers;
mod middleware;
mod model_cache;
mod openapi;
mod problem;
mod response_writer;
mod routes;
mod server;

pub use app::{App, Settings, ShutdownTokens};
pub use middleware::access::Access;
pub use openapi::openapi_yaml;
pub use server::serve;
