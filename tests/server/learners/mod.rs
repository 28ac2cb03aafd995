//! What the learners find, and what they claim of it.

mod additive;
mod bins;
mod claims;
mod cpnet;
mod decision;
mod declared;
mod evaluation;
mod folds;
mod hypercube;
mod hyperplane;
mod quality;
mod refit;
mod regression;
