//! Lists, on a real data folder against brute force, and with rows that no request could make.

use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::sql::sql;
use super::*;
use crate::record::{ModelFile, ModelId, ModelRecord};

const FIRST_PAGE: PageRequest = PageRequest { after: None, limit: 1000, order: Order::Oldest };

async fn empty_store() -> (Store, TempDir) {
    let folder = TempDir::new().unwrap();
    (Store::in_folder(folder.path(), Duration::ZERO).await.unwrap(), folder)
}

fn some_model() -> ModelRecord {
    static RECORDED: LazyLock<Value> =
        LazyLock::new(|| serde_json::from_str(include_str!("../../tests/fixtures/format-1/replies.json")).unwrap());
    ModelRecord { id: ModelId::random(), ..ModelFile::read(RECORDED["exports"][0].clone()).unwrap().0 }
}

/// Returns each one's file, as a request for it alone would show it.
async fn insert_models(store: &Store, times: impl IntoIterator<Item = String>) -> Vec<Value> {
    let mut files = Vec::new();
    for created_at in times {
        let model = ModelRecord { created_at, ..some_model() };
        let id = store.insert_model(model, &Idempotency::default()).await.unwrap().id;
        files.push(json!(ModelFile::from(&store.model(id).await.unwrap())));
    }
    files
}

async fn listed(store: &Store, filter: &Filter, mut request: PageRequest) -> Vec<Value> {
    let mut files = Vec::new();
    loop {
        let page = store.model_files(filter, request).await.unwrap();
        files.extend(page.results.iter().map(|json| serde_json::from_slice::<Value>(json).unwrap()));
        request.after = page.next;
        if page.next.is_none() {
            return files;
        }
    }
}

fn time(second: usize) -> String {
    format!("2026-01-01T00:{:02}:{:02}.000Z", second / 60, second % 60)
}

#[tokio::test]
async fn a_period_holds_just_its_models_however_their_times_are_out_of_order() {
    let (store, _folder) = empty_store().await;
    let mut rng = fastrand::Rng::with_seed(1);
    let seconds = (0..600).map(|place| if place == 300 { 0 } else { place + rng.usize(..40) }).collect_vec();
    let files = insert_models(&store, seconds.iter().copied().map(time)).await;
    store.write_model_files().await.unwrap();
    let ends = [0, 1, seconds[254], seconds[255], seconds[511], 600, 700].map(Some).into_iter().chain([None]);
    for (from, to) in ends.clone().cartesian_product(ends) {
        let filter = Filter { created_after: from.map(time), created_before: to.map(time), ..Filter::default() };
        let order = if rng.bool() { Order::Oldest } else { Order::Newest };
        let mut found = listed(&store, &filter, PageRequest { after: None, limit: 150, order }).await;
        if order == Order::Newest {
            found.reverse();
        }
        let period = from.unwrap_or(0)..to.unwrap_or(usize::MAX);
        let expected = files.iter().zip(&seconds).filter(|(_, second)| period.contains(second));
        assert!(found.iter().eq(expected.map(|(file, _)| file)), "{period:?}");
    }
}

#[tokio::test]
async fn a_list_uses_the_files_of_its_own_version_alone_and_only_older_ones_are_replaced() {
    let (store, _folder) = empty_store().await;
    let files = insert_models(&store, (0..3).map(time)).await;
    let list = async || listed(&store, &Filter::default(), FIRST_PAGE).await;
    let forge = async |step: i64| {
        let update = sql("UPDATE model_files SET json = CAST('0' AS BLOB), version = version + $1");
        store.database.write(update.bind(step)).await.unwrap();
    };
    let forged = async || store.database.read(sql("SELECT 1 FROM model_files WHERE length(json) = 1")).await.unwrap();
    assert_eq!(list().await, files);
    store.write_model_files().await.unwrap();
    assert_eq!(list().await, files);
    forge(0).await;
    assert_eq!(list().await, [0, 0, 0]);
    for (step, left) in [(-1, 0), (1, 3)] {
        forge(step).await;
        assert_eq!(list().await, files);
        store.write_model_files().await.unwrap();
        assert_eq!((list().await, forged().await.len()), (files.clone(), left));
    }
    store.delete_model(serde_json::from_value(files[0]["id"].clone()).unwrap()).await.unwrap();
    assert_eq!(forged().await.len(), 2);
}

#[tokio::test]
async fn a_large_or_damaged_model_gets_no_file_and_holds_up_no_other() {
    let (store, _folder) = empty_store().await;
    let files = insert_models(&store, (0..4).map(time)).await;
    for damage in [
        sql("UPDATE models SET definition = json_set(definition, '$.positive_class', 9) WHERE seq = 1"),
        sql("UPDATE models SET origin = '{' WHERE seq = 2"),
        sql("UPDATE models SET origin = origin || $1 WHERE seq = 3").bind(" ".repeat(1 << 20)),
    ] {
        store.database.write(damage).await.unwrap();
    }
    store.write_model_files().await.unwrap();
    let written = store.database.read(sql("SELECT model FROM model_files WHERE json IS NOT NULL")).await.unwrap();
    assert_eq!(written.iter().map(|row| row.get::<i64>("model").unwrap()).collect_vec(), [4]);
    let after = |seq| PageRequest { after: Some(seq), ..FIRST_PAGE };
    assert!(matches!(store.model_files(&Filter::default(), after(1)).await, Err(StoreError::Unreadable(_))));
    assert_eq!(listed(&store, &Filter::default(), after(2)).await, files[2..]);
}

#[tokio::test]
async fn tags_find_just_the_models_that_have_them_all() {
    let (store, _folder) = empty_store().await;
    let mut rng = fastrand::Rng::with_seed(1);
    // With so many tags, a signature lets through models that the index must then refuse.
    let mut draw = |keys: usize| (0..keys).map(|key| (key.to_string(), rng.u8(..2).to_string())).collect_vec();
    let tags = (0..60).map(|number| draw(number % 32)).collect_vec();
    let mut ids = Vec::new();
    for own in &tags {
        let mut model = some_model();
        model.origin.request.tags = Some(own.iter().cloned().collect());
        ids.push(json!(store.insert_model(model, &Idempotency::default()).await.unwrap().id));
    }
    for wanted in (0..40).map(|number| draw(1 + number % 4)) {
        let found = listed(&store, &Filter { tags: wanted.clone(), ..Filter::default() }, FIRST_PAGE).await;
        let expected = ids.iter().zip(&tags).filter(|(_, own)| own.starts_with(&wanted)).map(|(id, _)| id);
        assert!(found.iter().map(|file| &file["id"]).eq(expected), "{wanted:?}");
    }
}
