//! Aliases: movable names for models, each with the history of its moves.

use serde::Serialize;
use utoipa::ToSchema;

use super::database::Transaction;
use super::error::{Result, StoreError};
use super::lists::ListSql;
use super::sql::{Row, Statement, sql};
use super::{Filter, Invalidation, Notification, Page, PageRequest, Store};
use crate::diagnostics::{ErrorCode, Warning, quoted};
use crate::record::{ModelId, now};

/// Older moves stay stored, and a rollback still reaches them.
const SHOWN_MOVES: i64 = 100;

#[derive(Serialize, ToSchema)]
pub struct Alias {
    pub name: String,
    pub model_id: ModelId,
    /// After a move, a rollback or a dry run: the model that it had before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_model_id: Option<ModelId>,
    /// The latest moves, newest first. Lists leave it out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<AliasMove>,
    /// After those: what its callers will find changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

#[derive(Serialize, ToSchema)]
pub struct AliasMove {
    model_id: ModelId,
    #[schema(format = DateTime)]
    moved_at: String,
    /// When a rollback undid the move.
    #[schema(format = DateTime)]
    undone_at: Option<String>,
}

/// The `If-Match` or `If-None-Match` condition of a change to an alias.
#[derive(Clone, Default)]
pub struct Precondition {
    /// The alias must point to one of these models. If the list is empty, it may point to any.
    pub among: Vec<ModelId>,
    pub exists: Option<bool>,
}

impl Alias {
    fn new(name: String, model_id: ModelId) -> Self {
        Self { name, model_id, previous_model_id: None, history: Vec::new(), warnings: Vec::new() }
    }
}

impl Precondition {
    fn check(&self, present: Option<ModelId>) -> Result<()> {
        let is_among = self.among.is_empty() || present.is_some_and(|model| self.among.contains(&model));
        if is_among && self.exists.is_none_or(|exists| exists == present.is_some()) {
            return Ok(());
        }
        let detail = match present {
            Some(model) => {
                format!("The alias now points to {model}, which was not expected. Nothing was changed.")
            }
            None => "There is no such alias, and If-Match needs one.".to_owned(),
        };
        Err(StoreError::refused(ErrorCode::PreconditionFailed, detail))
    }
}

fn not_found(name: &str) -> StoreError {
    StoreError::not_found("model or alias", quoted(name))
}

/// Starts a statement with the alias's name as `$1`. A name with a NUL is no alias, and would be an error on
/// PostgreSQL.
fn sql_for_alias(name: &str, text: &'static str) -> Result<Statement> {
    if name.contains('\0') { Err(not_found(name)) } else { Ok(sql(text).bind(name)) }
}

fn read(row: &Row) -> Result<Alias> {
    Ok(Alias::new(row.get("name")?, row.text("model_id")?))
}

fn select_history(name: &str) -> Result<Statement> {
    let text = "SELECT a.name, a.model_id, m.model_id AS moved_to, m.moved_at, m.undone_at
         FROM aliases a JOIN alias_moves m ON m.alias = a.seq WHERE a.name = $1 ORDER BY m.seq DESC LIMIT $2";
    Ok(sql_for_alias(name, text)?.bind(SHOWN_MOVES))
}

fn with_history(name: &str, rows: &[Row]) -> Result<Alias> {
    let moved = |row: &Row| {
        Ok(AliasMove {
            model_id: row.text("moved_to")?,
            moved_at: row.get("moved_at")?,
            undone_at: row.get("undone_at")?,
        })
    };
    Ok(Alias {
        history: rows.iter().map(moved).collect::<Result<_>>()?,
        ..read(rows.first().ok_or_else(|| not_found(name))?)?
    })
}

/// Creates or updates the alias's row, and returns its `seq`.
async fn point(transaction: &mut Transaction, name: &str, model: ModelId) -> Result<i64> {
    let upsert = "INSERT INTO aliases (name, model_id) SELECT $1, id FROM models WHERE id = $2
         ON CONFLICT (name) DO UPDATE SET model_id = excluded.model_id RETURNING seq";
    transaction.announce(Notification::Stale(Invalidation::Alias(name.to_owned())));
    transaction
        .run(sql_for_alias(name, upsert)?.bind(model))
        .await?
        .pop()
        .ok_or_else(|| StoreError::not_found("model", model))?
        .get("seq")
}

pub(super) async fn model_of(transaction: &mut Transaction, name: &str) -> Result<Option<ModelId>> {
    let select = sql_for_alias(name, "SELECT model_id FROM aliases WHERE name = $1")?;
    transaction.run(select).await?.pop().map(|row| row.text("model_id")).transpose()
}

/// Points an alias to another model, and notes the move. The transaction must hold the write lock.
pub(super) async fn add_move(transaction: &mut Transaction, name: &str, model: ModelId) -> Result<()> {
    let alias = point(transaction, name, model).await?;
    let record = sql("INSERT INTO alias_moves (alias, model_id, moved_at) VALUES ($1, $2, $3)");
    transaction.run(record.bind(alias).bind(model).bind(now())).await.map(drop)
}

impl Store {
    pub async fn alias(&self, name: &str) -> Result<Alias> {
        with_history(name, &self.database.read(select_history(name)?).await?)
    }

    pub async fn points_to(&self, name: &str, model: ModelId) -> Result<bool> {
        let select = sql_for_alias(name, "SELECT 1 FROM aliases WHERE name = $1 AND model_id = $2")?;
        Ok(!self.database.read(select.bind(model)).await?.is_empty())
    }

    pub async fn has_pointed_to(&self, name: &str, model: ModelId) -> Result<bool> {
        let text = "SELECT 1 FROM alias_moves m JOIN aliases a ON a.seq = m.alias
             WHERE a.name = $1 AND m.model_id = $2 LIMIT 1";
        Ok(!self.database.read(sql_for_alias(name, text)?.bind(model)).await?.is_empty())
    }

    pub async fn aliases(&self, model: Option<ModelId>, filter: &Filter, request: PageRequest) -> Result<Page<Alias>> {
        let list = ListSql {
            table: "aliases",
            cursor: "seq",
            columns: "name, model_id",
            bytes: "octet_length(name)",
            condition: &model.map_or("TRUE".to_owned(), |model| format!("model_id = '{model}'")),
            terms: "",
        };
        self.page(list, filter, request, read).await
    }

    /// Takes the write lock and checks the precondition. Also returns the model to which the alias points now.
    async fn begin_change(&self, name: &str, precondition: &Precondition) -> Result<(Transaction, Option<ModelId>)> {
        let mut transaction = self.database.begin_locked().await?;
        let present = model_of(&mut transaction, name).await?;
        precondition.check(present)?;
        Ok((transaction, present))
    }

    /// Creates or moves an alias. Pointing it where it already points adds no move, so a retry is safe.
    pub async fn move_alias(&self, name: &str, model: ModelId, precondition: &Precondition) -> Result<Alias> {
        let (mut transaction, before) = self.begin_change(name, precondition).await?;
        if before != Some(model) {
            add_move(&mut transaction, name, model).await?;
        }
        let alias = with_history(name, &transaction.run(select_history(name)?).await?)?;
        transaction.commit_if_room().await.map(|()| Alias { previous_model_id: before, ..alias })
    }

    /// The alias as that move would leave it, without its history. Nothing is written.
    pub async fn try_move(&self, name: &str, model: ModelId, precondition: &Precondition) -> Result<Alias> {
        let before = match self.alias(name).await {
            Err(StoreError::NotFound { .. }) => None,
            alias => Some(alias?.model_id),
        };
        precondition.check(before)?;
        self.model_name(model).await?;
        Ok(Alias { previous_model_id: before, ..Alias::new(name.to_owned(), model) })
    }

    /// Undoes moves until the alias has another model that is still stored.
    pub async fn roll_back_alias(&self, name: &str, precondition: &Precondition) -> Result<Alias> {
        let (mut transaction, before) = self.begin_change(name, precondition).await?;
        before.ok_or_else(|| not_found(name))?;
        let select_earlier = "SELECT m.seq, m.model_id FROM aliases a JOIN alias_moves m ON m.alias = a.seq
             WHERE a.name = $1 AND m.undone_at IS NULL AND m.model_id != a.model_id
             AND EXISTS (SELECT 1 FROM models WHERE id = m.model_id) ORDER BY m.seq DESC LIMIT 1";
        let earlier = transaction.run(sql_for_alias(name, select_earlier)?).await?.pop().ok_or_else(|| {
            let detail =
                "The alias has no earlier model to go back to, or all were deleted. Move it to another model instead.";
            StoreError::refused(ErrorCode::NoEarlierModel, detail)
        })?;
        let alias = point(&mut transaction, name, earlier.text("model_id")?).await?;
        let undo = sql("UPDATE alias_moves SET undone_at = $1 WHERE alias = $2 AND seq > $3 AND undone_at IS NULL");
        transaction.run(undo.bind(now()).bind(alias).bind(earlier.get::<i64>("seq")?)).await?;
        let alias = with_history(name, &transaction.run(select_history(name)?).await?)?;
        transaction.commit().await.map(|()| Alias { previous_model_id: before, ..alias })
    }

    pub async fn delete_alias(&self, name: &str, precondition: &Precondition) -> Result<()> {
        let delete = || async {
            let (mut transaction, before) = self.begin_change(name, precondition).await?;
            before.ok_or_else(|| not_found(name))?;
            transaction.run(sql_for_alias(name, "DELETE FROM aliases WHERE name = $1")?).await?;
            transaction.announce(Notification::Stale(Invalidation::Alias(name.to_owned())));
            transaction.commit().await
        };
        self.database.delete_and_erase(delete).await
    }
}
