//! The HTTP interface: routes, wire types, and errors as statuses.

mod aliases;
mod catalog;
mod console;
mod datasets;
mod events;
mod exports;
mod extract;
mod guard;
mod inference;
mod jobs;
mod listen;
mod models;
mod openapi;
mod operations;
mod predict;
mod problem;
mod telemetry;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use guard::Access;
pub use listen::serve;
pub use openapi::openapi_yaml;

use crate::jobs::Jobs;
use crate::store::Store;
use crate::table::Limits;
use catalog::Catalog;
use problem::Problem;
use telemetry::Telemetry;

#[derive(Clone)]
pub struct Settings {
    pub access: Access,
    pub limits: Limits,
    /// Uploads at once, and as many large requests of other kinds.
    pub max_uploads: usize,
    pub model_cache_bytes: usize,
    /// The longest that a client may leave a request or a reply waiting.
    pub client_timeout: Duration,
    pub max_connections: usize,
}

pub struct App {
    store: Store,
    jobs: Arc<Jobs>,
    settings: Settings,
    catalog: Catalog,
    telemetry: Telemetry,
    uploads: Arc<Semaphore>,
    large_batches: Arc<Semaphore>,
    shutdown: CancellationToken,
}

type Shared = Arc<App>;
type State = axum::extract::State<Shared>;
type Reply<T> = Result<T, Problem>;

impl App {
    pub fn new(store: Store, jobs: Arc<Jobs>, settings: Settings, shutdown: CancellationToken) -> Shared {
        Arc::new(Self {
            catalog: Catalog::new(store.clone(), settings.model_cache_bytes),
            telemetry: Telemetry::new(),
            uploads: Arc::new(Semaphore::new(settings.max_uploads)),
            large_batches: Arc::new(Semaphore::new(settings.max_uploads)),
            store,
            jobs,
            settings,
            shutdown,
        })
    }
}

/// Every route, with its part of the OpenAPI document.
fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(datasets::upload_dataset, datasets::list_datasets))
        .routes(routes!(datasets::get_dataset, datasets::delete_dataset))
        .routes(routes!(datasets::list_rows))
        .routes(routes!(jobs::submit_job, jobs::list_jobs))
        .routes(routes!(jobs::get_job, jobs::delete_job))
        .routes(routes!(jobs::cancel_job))
        .routes(routes!(events::list_events))
        .routes(routes!(models::list_models, models::import_model))
        .routes(routes!(models::get_model, models::delete_model))
        .routes(routes!(predict::predict))
        .routes(routes!(exports::get_rules))
        .routes(routes!(exports::export_model))
        .routes(routes!(models::get_evidence))
        .routes(routes!(models::evaluate_model))
        .routes(routes!(aliases::list_aliases))
        .routes(routes!(aliases::get_alias, aliases::put_alias, aliases::delete_alias))
        .routes(routes!(aliases::roll_back_alias))
        .routes(routes!(inference::get_server_metadata))
        .routes(routes!(inference::get_server_live))
        .routes(routes!(inference::get_server_ready))
        .routes(routes!(inference::get_model_metadata))
        .routes(routes!(inference::get_model_ready))
        .routes(routes!(inference::infer))
        .routes(routes!(operations::get_health))
        .routes(routes!(operations::get_readiness))
        .routes(routes!(operations::get_metrics))
        .routes(routes!(operations::get_openapi))
}

fn router(app: &Shared) -> Router {
    let router = Router::from(routes())
        .merge(console::routes())
        .fallback(problem::no_such_route)
        .method_not_allowed_fallback(problem::no_such_method)
        // `extract` keeps the limits on bodies, with errors that name them.
        .layer(DefaultBodyLimit::disable())
        .layer(CatchPanicLayer::custom(problem::panicked))
        .layer(from_fn_with_state(Arc::clone(app), guard::admit))
        .layer(from_fn(inference::errors_as_the_protocol_has_them));
    let router = match app.settings.access.cors() {
        Some(cors) => router.layer(cors),
        None => router,
    };
    router
        .layer(from_fn_with_state(Arc::clone(app), telemetry::observe))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
        .with_state(Arc::clone(app))
}

/// Runs a change to its end even if the client hangs up, which drops the handler at any await.
async fn to_the_end<T: Send + 'static>(change: impl Future<Output = Reply<T>> + Send + 'static) -> Reply<T> {
    tokio::spawn(change).await.unwrap_or_else(|error| Err(Problem::internal(&error)))
}
