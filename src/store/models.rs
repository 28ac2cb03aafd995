//! Models. Only the name of a stored model ever changes, and it depends on no other stored item.

use super::database::Transaction;
use super::error::{Result, StoreError};
use super::lists::{ListSql, NAME_TERM, name_in, select_name};
use super::sql::{Row, Statement, sql, to_json};
use super::{Filter, Idempotency, Invalidation, Notification, Page, PageRequest, Store};
use crate::blocking::blocking;
use crate::diagnostics::ErrorCode;
use crate::learn::Evidence;
use crate::record::{EvidenceRecord, ModelFile, ModelId, ModelRecord, read_definition};

const COLUMNS: &str = "id, created_at, definition, origin";

fn read(row: &Row) -> Result<ModelRecord> {
    let definition = read_definition(row.json("definition")?)?;
    let origin = row.json("origin").map_err(|error| error.or_newer("model"))?;
    Ok(ModelRecord::recalled(row.text("id")?, row.get("created_at")?, definition, origin))
}

/// A model that is serialized ahead of its transaction, to keep that short.
pub(super) struct NewModel {
    insert: Statement,
    terms: Filter,
}

impl NewModel {
    pub fn new(model: &ModelRecord, evidence: Option<Evidence>, idempotency: &Idempotency) -> Result<Self> {
        let insert =
            sql("INSERT INTO models (id, created_at, definition, origin, evidence, idempotency_key, fingerprint)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING seq")
            .bind(model.id)
            .bind(model.created_at.as_str())
            .bind(to_json(&model.definition)?)
            .bind(to_json(&model.origin)?)
            .bind(evidence.map(|evidence| to_json(&EvidenceRecord::from(evidence))).transpose()?)
            .bind(idempotency.key.clone())
            .bind(idempotency.fingerprint.clone());
        Ok(Self { insert, terms: Filter::for_request(&model.origin.request, &model.definition.target_column) })
    }

    /// The transaction must hold the write lock. Returns the model's `seq`.
    pub async fn insert(self, transaction: &mut Transaction) -> Result<i64> {
        let row = transaction.run(self.insert).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        let seq = row.get("seq")?;
        transaction.run(self.terms.index("model_terms", seq)).await?;
        Ok(seq)
    }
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
        let select = sql(format!("SELECT {COLUMNS} FROM models WHERE id = $1")).bind(id);
        let row = self.database.read(select).await?.pop().ok_or_else(|| StoreError::not_found("model", id))?;
        blocking(move || read(&row)).await
    }

    /// Each model's checksum is computed as its row is read, so that a page's work is spread over several cores.
    pub async fn models(&self, filter: &Filter, request: PageRequest) -> Result<Page<ModelFile>> {
        let list = ListSql {
            table: "models",
            cursor: "seq",
            columns: COLUMNS,
            bytes: "octet_length(definition) + octet_length(origin)",
            condition: "TRUE",
            terms: "model_terms",
        };
        self.page(list, filter, request, |row| Ok(ModelFile::from(&read(row)?))).await
    }

    /// It reads only an index, and not the model.
    pub async fn model_name(&self, id: ModelId) -> Result<Option<String>> {
        let select = select_name("model_terms", "seq").then("FROM models").and("WHERE id =", id);
        name_in(&self.database.read(select).await?.pop().ok_or_else(|| StoreError::not_found("model", id))?)
    }

    /// The stored JSON is edited as it is, so that all else in it stays as its release wrote it.
    pub async fn rename_model(&self, id: ModelId, name: &str) -> Result<()> {
        let mut transaction = self.database.begin_locked().await?;
        let found = transaction.run(sql("SELECT seq, origin FROM models WHERE id = $1").bind(id)).await?.pop();
        let row = found.ok_or_else(|| StoreError::not_found("model", id))?;
        let (seq, mut origin): (i64, serde_json::Value) = (row.get("seq")?, row.json("origin")?);
        let request = origin.get_mut("request").and_then(serde_json::Value::as_object_mut);
        request.ok_or_else(|| StoreError::damaged("a model's origin"))?.insert("name".to_owned(), name.into());
        transaction.run(sql("UPDATE models SET origin = $1 WHERE seq = $2").bind(to_json(&origin)?).bind(seq)).await?;
        let forget =
            sql(format!("DELETE FROM model_terms WHERE item = $1 AND substr(term, 1, {}) = $2", NAME_TERM.len()));
        transaction.run(forget.bind(seq).bind(NAME_TERM.as_bytes().to_vec())).await?;
        transaction.run(Filter::for_labels(Some(&name.to_owned()), None).index("model_terms", seq)).await?;
        transaction.announce(Notification::Stale(Invalidation::Model(id)));
        transaction.commit_if_room().await
    }

    pub async fn evidence(&self, id: ModelId) -> Result<Option<EvidenceRecord>> {
        let found = self.database.read(sql("SELECT evidence FROM models WHERE id = $1").bind(id)).await?.pop();
        let row = found.ok_or_else(|| StoreError::not_found("model", id))?;
        blocking(move || row.json("evidence")).await
    }

    /// Returns the model that an earlier request with this key stored, if there is one.
    pub async fn insert_model(&self, model: ModelRecord, idempotency: &Idempotency) -> Result<ModelRecord> {
        let new = NewModel::new(&model, None, idempotency)?;
        let mut transaction = self.database.begin_locked().await?;
        if let Some(earlier) = idempotency.earlier(transaction.run(idempotency.select("id", "models"))).await? {
            drop(transaction);
            return self.model(earlier.text("id")?).await;
        }
        new.insert(&mut transaction).await?;
        transaction.commit_if_room().await.map(|()| model)
    }

    pub async fn delete_model(&self, id: ModelId) -> Result<()> {
        self.database.delete_and_erase(|| self.remove_model(id)).await
    }

    async fn remove_model(&self, id: ModelId) -> Result<()> {
        let mut transaction = self.database.begin_locked().await?;
        if let Some(alias) =
            transaction.run(sql("SELECT name FROM aliases WHERE model_id = $1 LIMIT 1").bind(id)).await?.pop()
        {
            let alias: String = alias.get("name")?;
            let detail = format!("The alias {alias} points to this model. Move or delete the alias first.");
            return Err(StoreError::refused(ErrorCode::InUse, detail));
        }
        let refit = sql("SELECT id FROM jobs WHERE status IN ('queued', 'running') AND parent_id = $1 LIMIT 1");
        if let Some(job) = transaction.run(refit.bind(id)).await?.pop() {
            let job: String = job.get("id")?;
            let detail = format!("Job {job} refits this model. Wait for it, or cancel it.");
            return Err(StoreError::refused(ErrorCode::InUse, detail));
        }
        let deleted = transaction.run(sql("DELETE FROM models WHERE id = $1 RETURNING seq").bind(id)).await?;
        deleted.first().ok_or_else(|| StoreError::not_found("model", id))?;
        transaction.announce(Notification::Stale(Invalidation::Model(id)));
        transaction.commit().await
    }
}
