//! The listener, its connections, and the router that answers their requests.

mod connection;
mod listener;
mod router;

pub use listener::serve;
