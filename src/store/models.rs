//! Models. One never changes once stored, and needs nothing else that is stored.

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::error::Missing;
use super::page::Listing;
use super::{Page, PageRequest, Result, Store, StoreError, json_in, text_in, to_json};
use crate::blocking::blocking;
use crate::learn::Evidence;
use crate::record::{EvidenceRecord, ModelId, ModelRecord, read_definition};

fn read(row: &SqliteRow) -> Result<ModelRecord> {
    let definition = read_definition(json_in(row, "definition")?)?;
    Ok(ModelRecord::recalled(text_in(row, "id")?, row.try_get("created_at")?, definition, json_in(row, "origin")?))
}

pub(super) async fn insert(
    connection: &mut SqliteConnection,
    model: &ModelRecord,
    evidence: Option<Evidence>,
) -> Result<()> {
    sqlx::query("INSERT INTO models (id, created_at, definition, origin, evidence) VALUES (?, ?, ?, ?, ?)")
        .bind(model.id.to_string())
        .bind(&model.created_at)
        .bind(to_json(&model.definition)?)
        .bind(to_json(&model.origin)?)
        .bind(evidence.map(|evidence| to_json(&EvidenceRecord::from(evidence))).transpose()?)
        .execute(connection)
        .await?;
    Ok(())
}

impl Store {
    /// The model whose id or alias a request's `field` gives.
    pub async fn model_named(&self, field: &str, name: &str) -> Result<ModelRecord> {
        let find = async {
            let id = if let Ok(id) = name.parse() { ModelId(id) } else { self.alias(name).await?.model_id };
            self.model(id).await
        };
        find.await.map_err(|error| error.for_field(field, name))
    }

    pub async fn model(&self, id: ModelId) -> Result<ModelRecord> {
        let select =
            sqlx::query("SELECT id, created_at, definition, origin FROM models WHERE id = ?").bind(id.to_string());
        let row = select.fetch_optional(&self.readers).await?.ok_or_else(|| id.not_found())?;
        blocking(move || read(&row)).await
    }

    pub async fn evidence(&self, id: ModelId) -> Result<Option<EvidenceRecord>> {
        let select = sqlx::query("SELECT evidence FROM models WHERE id = ?").bind(id.to_string());
        let row = select.fetch_optional(&self.readers).await?.ok_or_else(|| id.not_found())?;
        blocking(move || json_in(&row, "evidence")).await
    }

    pub async fn models(&self, request: PageRequest) -> Result<Page<ModelRecord>> {
        let listing = Listing {
            columns: "seq, id, created_at, definition, origin",
            source: "models WHERE TRUE",
            bytes: "octet_length(definition) + octet_length(origin)",
        };
        self.page(listing, request, read).await
    }

    pub async fn insert_model(&self, model: &ModelRecord) -> Result<()> {
        let mut transaction = self.begin().await?;
        insert(&mut transaction, model, None).await?;
        self.commit_growth(transaction).await
    }

    pub async fn delete_model(&self, id: ModelId) -> Result<()> {
        self.erasing(|| self.remove_model(id)).await
    }

    async fn remove_model(&self, id: ModelId) -> Result<()> {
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
        let refit: Option<String> = sqlx::query_scalar(
            "SELECT id FROM jobs WHERE status IN ('queued', 'running') AND request ->> '$.refit' = ?",
        )
        .bind(id.to_string())
        .fetch_optional(&mut *transaction)
        .await?;
        if let Some(job) = refit {
            return Err(StoreError::InUse(format!("Job {job} refits this model. Wait for it, or cancel it.")));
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
