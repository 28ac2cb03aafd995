//! What the unit tests share with the tests that drive the server.

#[path = "../tests/support/brute_force.rs"]
pub mod brute_force;
#[path = "../tests/support/seeded.rs"]
mod seeded;

pub use seeded::seeded;
