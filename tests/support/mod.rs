pub mod brute_force;
pub mod client;
pub mod contract;
pub mod host;
pub mod json;
pub mod network;
pub mod pencil;
pub mod postgres;
pub mod seeded;
pub mod server;
pub mod tables;

pub use client::{Reply, Trained, codes, id};
pub use json::{Strict, merged, some};
pub use seeded::seeded;
pub use server::Server;
