//! The layers that every request passes. `server/router.rs` puts them in order.

pub mod access;
pub mod inference_errors;
pub mod model_id;
pub mod telemetry;
