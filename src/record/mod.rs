//! What the server and the library both keep: a model with its origin, ids, and the model file. And what both work out
//! from such a model: its evaluation on a table, and whether it may take another's place.

mod adjusted;
mod checksum;
mod clock;
mod evaluation;
mod evidence;
mod file;
mod format_1;
mod ids;
mod mean_points;
mod model;
mod promotion;
mod proof;
mod version;

pub use clock::{now, spell_time};
pub use evaluation::{EvaluatedModel, ModelEvaluation};
pub use evidence::EvidenceRecord;
pub use file::{Integrity, ModelFile};
pub use ids::{DatasetId, JobId, ModelId};
pub use model::{ModelRecord, Origin, RangeOrigin, Source};
pub use promotion::{LiveModel, Promotion, PromotionReason};
pub use proof::{Measure, Proof};
pub use version::read_definition;
