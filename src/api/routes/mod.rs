//! Every route of the API, with its part of the OpenAPI document.

mod adjust;
mod aliases;
mod datasets;
mod drift;
mod drift_reference;
mod evaluate;
mod events;
mod examples;
mod exports;
mod held_out;
mod inference;
mod jobs;
mod models;
mod operations;
mod outcome;
mod predict;
mod progress;
mod report;
mod schemas;
mod screen;
mod store_metrics;

use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};
use utoipa_axum::routes;

use super::app::SharedApp;

pub fn routes() -> OpenApiRouter<SharedApp> {
    OpenApiRouter::new()
        .routes(routes!(datasets::upload_dataset, datasets::list_datasets))
        .routes(routes!(datasets::get_dataset, datasets::delete_dataset))
        .routes(routes!(datasets::list_rows))
        .routes(routes!(screen::screen_dataset))
        .routes(routes!(jobs::submit_job, jobs::list_jobs))
        .routes(routes!(jobs::get_job, jobs::delete_job))
        .routes(routes!(jobs::cancel_job))
        .routes(routes!(events::list_events))
        .routes(routes!(held_out::list_held_out_predictions))
        .routes(routes!(models::list_models, models::import_model))
        .routes(routes!(models::get_model, models::rename_model, models::delete_model))
        .routes(routes!(adjust::adjust_model))
        .routes(routes!(predict::predict))
        .routes(routes!(exports::get_rules))
        .routes(routes!(exports::export_model))
        .routes(routes!(models::get_evidence))
        .routes(routes!(evaluate::evaluate_model))
        .routes(routes!(report::get_report))
        .routes(routes!(drift::get_drift, drift::measure_drift))
        .routes(routes!(drift::put_drift_reference))
        .routes(routes!(aliases::list_aliases))
        .routes(routes!(aliases::get_alias, aliases::put_alias, aliases::delete_alias))
        .routes(routes!(aliases::roll_back_alias))
        .routes(routes!(inference::get_server_metadata))
        .routes(routes!(inference::get_server_live))
        .routes(routes!(inference::get_server_ready))
        .routes(routes!(inference::get_model_metadata))
        .routes(routes!(inference::get_model_ready))
        .routes(routes!(inference::infer))
        .routes(at_version(routes!(inference::get_model_metadata), "get_version_metadata"))
        .routes(at_version(routes!(inference::get_model_ready), "get_version_ready"))
        .routes(at_version(routes!(inference::infer), "infer_with_version"))
        .routes(routes!(operations::get_health))
        .routes(routes!(operations::get_readiness))
        .routes(routes!(operations::get_metrics))
}

/// Moves a route of /v2 under `/versions/{version}`, as an operation of its own.
fn at_version(mut route: UtoipaMethodRouter<SharedApp>, operation_id: &str) -> UtoipaMethodRouter<SharedApp> {
    let (_, documented, _) = &mut route;
    for (path, mut item) in std::mem::take(&mut documented.paths) {
        for operation in item.get.iter_mut().chain(&mut item.post) {
            operation.operation_id = Some(operation_id.to_owned());
            operation.summary = operation.summary.take().map(|summary| summary + ", with a version");
        }
        documented.paths.insert(path.replace("{id}", "{id}/versions/{version}"), item);
    }
    route
}
