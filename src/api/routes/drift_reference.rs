//! The distribution that a model's drift is measured against.

use std::sync::Arc;

use super::evaluate::run_table_work;
use crate::api::admission::Peer;
use crate::api::app::App;
use crate::api::model_cache::ServedModel;
use crate::api::problem::ApiResult;
use crate::store::{Reference, StoreError, StoredTable};
use crate::table::TableSource;

/// Counts a stored table's rows in the model's drift slots.
pub async fn count_table(
    app: &App,
    peer: &Arc<Peer>,
    model: &Arc<ServedModel>,
    table: StoredTable,
) -> ApiResult<Reference> {
    let bytes = 8 * table.rows() * (model.definition.features.len() + 3);
    let model = Arc::clone(model);
    let count = move || {
        let weight_column = model.origin.request.weights_of(&model.definition);
        let distribution = model.slots.count_table(&model.definition, &table, weight_column)?;
        Ok(Reference { dataset_id: table.dataset.id, distribution })
    };
    run_table_work(app, peer, bytes as u64, count).await
}

/// The model's stored reference. A model without one, such as an import, gets it from its training file if that is
/// stored.
pub async fn find_reference(app: &App, peer: &Arc<Peer>, model: &Arc<ServedModel>) -> ApiResult<Option<Reference>> {
    if let Some(reference) = app.store.reference(model.id).await? {
        return Ok(Some(reference));
    }
    let Some(table) = app.store.training_table(model).await? else { return Ok(None) };
    match count_table(app, peer, model, table).await {
        Ok(reference) => match app.store.set_reference(model.id, &reference, false).await {
            Ok(()) | Err(StoreError::DiskFull) => Ok(Some(reference)),
            Err(error) => Err(error.into()),
        },
        // The file was read in another way, or the model was edited, so that the two do not fit.
        Err(problem) if problem.is_unprocessable() => Ok(None),
        Err(problem) => Err(problem),
    }
}
