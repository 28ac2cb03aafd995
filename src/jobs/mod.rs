//! The queue and its workers.
//!
//! The queue takes, shows and cancels jobs for the API. A worker is an async task that sleeps until
//! a job is submitted. It claims the job in the store, on a lease, loads its columns, and trains on a
//! thread of its own at low priority; the solvers fan out from there over the shared rayon pool. The
//! job's end is stored in one transaction with its model, and only while the worker still holds the job.
//!
//! The two sides need only the store, and so may be in different processes.

mod cpu_meter;
mod heartbeat;
mod inputs;
mod maintenance;
mod outcome;
mod priority;
mod promotion;
mod queue;
mod running_job;
mod tracker;
mod worker;

pub use cpu_meter::SOLVER_THREAD;
pub use maintenance::{Retention, run_maintenance};
pub use priority::lower_priority;
pub use queue::Queue;
pub use tracker::JobTracker;
pub use worker::start_workers;
