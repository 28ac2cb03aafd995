//! Models. One never changes once stored, and needs nothing else that is stored.

use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, SqliteConnection};
use utoipa::ToSchema;

use super::{JobId, ModelId, Page, PageRequest, Result, Store, StoreError, json_in, now, text_in, to_json};
use crate::learn::{Evidence, Metrics, Request, Trained};
use crate::model::Model;
use crate::notice::Warning;

/// Where a model came from.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Origin {
    pub job_id: Option<JobId>,
    /// As it was submitted.
    pub request: Request,
    /// Of the file that the model was trained on.
    pub dataset_sha256: String,
    /// The version of hyperplain that trained it, whose defaults filled in the request.
    pub trained_by: String,
    pub metrics: Metrics,
    pub warnings: Vec<Warning>,
    /// Whether the model was posted, not trained here. All else in its origin is then its sender's word.
    #[serde(default)]
    pub imported: bool,
}

impl Origin {
    pub fn new(job_id: Option<JobId>, request: Request, dataset_sha256: String, trained: &Trained) -> Self {
        let trained_by = env!("CARGO_PKG_VERSION").to_owned();
        Self {
            job_id,
            request,
            dataset_sha256,
            trained_by,
            metrics: trained.metrics.clone(),
            warnings: trained.warnings.clone(),
            imported: false,
        }
    }
}

pub struct NewModel {
    pub id: ModelId,
    pub definition: Model,
    pub origin: Origin,
    pub evidence: Option<Evidence>,
}

pub struct StoredModel {
    pub id: ModelId,
    pub created_at: String,
    pub definition: Model,
    pub origin: Origin,
}

fn read(row: &SqliteRow) -> Result<StoredModel> {
    Ok(StoredModel {
        id: text_in(row, "id")?,
        created_at: row.try_get("created_at")?,
        definition: json_in(row, "definition")?,
        origin: json_in(row, "origin")?,
    })
}

pub(super) async fn insert(connection: &mut SqliteConnection, model: &NewModel) -> Result<()> {
    let insert =
        sqlx::query("INSERT INTO models (id, created_at, definition, origin, evidence) VALUES (?, ?, ?, ?, ?)")
            .bind(model.id.to_string())
            .bind(now());
    insert
        .bind(to_json(&model.definition)?)
        .bind(to_json(&model.origin)?)
        .bind(model.evidence.as_ref().map(to_json).transpose()?)
        .execute(connection)
        .await?;
    Ok(())
}

impl Store {
    pub async fn model(&self, id: ModelId) -> Result<StoredModel> {
        let select =
            sqlx::query("SELECT id, created_at, definition, origin FROM models WHERE id = ?").bind(id.to_string());
        read(&select.fetch_optional(&self.readers).await?.ok_or_else(|| id.not_found())?)
    }

    pub async fn evidence(&self, id: ModelId) -> Result<Option<Evidence>> {
        let select = sqlx::query("SELECT evidence FROM models WHERE id = ?").bind(id.to_string());
        json_in(&select.fetch_optional(&self.readers).await?.ok_or_else(|| id.not_found())?, "evidence")
    }

    pub async fn models(&self, request: PageRequest) -> Result<Page<StoredModel>> {
        self.page(
            QueryBuilder::new("SELECT seq, id, created_at, definition, origin FROM models WHERE TRUE"),
            request,
            read,
        )
        .await
    }

    pub async fn insert_model(&self, model: &NewModel) -> Result<()> {
        insert(&mut *self.writer.acquire().await?, model).await
    }

    pub async fn delete_model(&self, id: ModelId) -> Result<()> {
        let mut transaction = self.begin().await?;
        let alias: Option<String> = sqlx::query_scalar("SELECT name FROM aliases WHERE model_id = ?")
            .bind(id.to_string())
            .fetch_optional(&mut *transaction)
            .await?;
        if let Some(alias) = alias {
            return Err(StoreError::InUse(format!(
                "The alias {alias} points to this model. Move or delete the alias first."
            )));
        }
        match sqlx::query("DELETE FROM models WHERE id = ?")
            .bind(id.to_string())
            .execute(&mut *transaction)
            .await?
            .rows_affected()
        {
            0 => Err(id.not_found()),
            _ => Ok(transaction.commit().await?),
        }
    }
}
