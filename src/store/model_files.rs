//! Models as the API shows them, written ahead so that a list need not parse and checksum each one.
//!
//! A file is used only by the version that wrote it, since another may show the same model with other fields. A model
//! that has none is written out for the request.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;

use super::error::{Result, StoreError};
use super::page::Listing;
use super::sql::{Row, Value, sql};
use super::{Filter, Order, Page, PageRequest, Store, models};
use crate::record::ModelFile;

const VERSION: i64 = whole(env!("CARGO_PKG_VERSION_MAJOR")) * 1_000_000
    + whole(env!("CARGO_PKG_VERSION_MINOR")) * 1_000
    + whole(env!("CARGO_PKG_VERSION_PATCH"));
const FILES_AT_ONCE: usize = 100;
/// In stored bytes. Writing a file takes several times as much memory, which only a request may ask for.
const LARGEST_MODEL: usize = 1 << 20;
const BYTES: &str = "octet_length(definition) + octet_length(origin)";

const fn whole(digits: &str) -> i64 {
    match i64::from_str_radix(digits, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo's versions are whole numbers"),
    }
}

fn listing<'a>(columns: &'a str, join: &'a str) -> Listing<'a> {
    Listing { table: "models", cursor: "seq", columns, join, bytes: BYTES, condition: "TRUE", terms: "model_terms" }
}

/// The columns that [`write_out`] needs, with the large ones null unless `condition` holds.
fn model_if(condition: &str) -> String {
    let large = ["definition", "origin"].map(|column| format!("CASE WHEN {condition} THEN {column} END AS {column}"));
    format!("id, created_at, {}", large.join(", "))
}

fn write_out(row: &Row) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&ModelFile::from(&models::read(row)?))?)
}

impl Store {
    /// Each as the JSON of its [`ModelFile`].
    pub async fn model_files(&self, filter: &Filter, request: PageRequest) -> Result<Page<Vec<u8>>> {
        let columns = format!("json, {}", model_if("json IS NULL"));
        let join = format!("LEFT JOIN model_files ON model = seq AND version = {VERSION}");
        let read = |row: &Row| row.get::<Option<Vec<u8>>>("json")?.map_or_else(|| write_out(row), Ok);
        self.page(listing(&columns, &join), filter, request, read).await
    }

    /// Writes the files that are lacking, oldest first. It leaves them to a newer version, or to a replica that is
    /// ahead of this one.
    pub async fn write_model_files(&self) -> Result<()> {
        let columns = format!("seq, {}", model_if(&format!("{BYTES} <= {LARGEST_MODEL}")));
        // A damaged model must not hold up the others. A list that has it says what is wrong.
        let read = |row: &Row| {
            let json = catch_unwind(AssertUnwindSafe(|| write_out(row).ok()));
            Ok((row.get("seq")?, json.unwrap_or_default()))
        };
        while let Some(last) = self.last_model_with_file().await? {
            let request = PageRequest { after: Some(last), limit: FILES_AT_ONCE, order: Order::Oldest };
            let page = self.page(listing(&columns, ""), &Filter::default(), request, read).await?;
            if page.results.is_empty() || !self.keep_files(page.results).await? || page.next.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Its `seq`, or 0. None if a newer version has written a file.
    async fn last_model_with_file(&self) -> Result<Option<i64>> {
        let select = sql("SELECT version, model FROM model_files WHERE version >= $1
             ORDER BY version DESC, model DESC LIMIT 1");
        let Some(row) = self.database.read(select.bind(VERSION)).await?.pop() else { return Ok(Some(0)) };
        Ok((row.get::<i64>("version")? == VERSION).then_some(row.get("model")?))
    }

    /// They must be in order, or two replicas could wait for each other. Returns whether any was new, and of a model
    /// that is still stored.
    async fn keep_files(&self, files: Vec<(i64, Option<Vec<u8>>)>) -> Result<bool> {
        if !self.database.has_room_to_spare() {
            return Err(StoreError::DiskFull);
        }
        let lock = sql("SELECT seq FROM models WHERE seq IN").rows([files.iter().map(|(model, _)| *model)]);
        let mut transaction = self.database.begin().await?;
        let locked = transaction.run(lock.then(self.database.dialect().keep)).await?;
        let stored: Vec<i64> = locked.iter().map(|row| row.get("seq")).try_collect()?;
        if stored.is_empty() {
            return Ok(false);
        }
        let files = files.into_iter().filter(|(model, _)| stored.contains(model));
        let rows = files.map(|(model, json)| [Value::from(model), VERSION.into(), json.into()]);
        let upsert = sql("INSERT INTO model_files AS old (model, version, json) VALUES").rows(rows).then(
            "ON CONFLICT (model) DO UPDATE SET version = excluded.version, json = excluded.json
             WHERE old.version < excluded.version RETURNING model",
        );
        let written = transaction.run(upsert).await?;
        transaction.commit_growth().await.map(|()| !written.is_empty())
    }
}
