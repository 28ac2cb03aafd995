//! What the learners find, and what they claim of it.

mod additive;
mod bins;
mod bootstrap;
mod claims;
mod cpnet;
mod decision;
mod declared;
mod direction;
mod dual;
mod evaluation;
mod exact;
mod folds;
mod gaps;
mod hypercube;
mod hyperplane;
mod limits;
mod plain_rules;
mod quality;
mod ranges;
mod rates;
mod refit;
mod regression;
mod screening;
mod survival;
mod weights;
