//! What the server and the library both keep: a model with its origin, ids, and the model file.

mod adjusted;
mod checksum;
mod clock;
mod evidence;
mod file;
mod format_1;
mod ids;
mod mean_points;
mod model;
mod proof;
mod version;

pub use clock::{now, spell_time};
pub use evidence::EvidenceRecord;
pub use file::{Integrity, ModelFile};
pub use ids::{DatasetId, JobId, ModelId};
pub use model::{ModelRecord, Origin, RangeOrigin, Source};
pub use proof::{Measure, Proof};
pub use version::read_definition;
