//! Lists, on a real data folder against brute force.

use std::sync::LazyLock;
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::record::{ModelFile, ModelId, ModelRecord};
use crate::store::Idempotency;

const FIRST_PAGE: PageRequest = PageRequest { after: None, limit: 1000, order: Order::Oldest };

async fn empty_store() -> (Store, TempDir) {
    let folder = TempDir::new().unwrap();
    (Store::in_folder(folder.path(), Duration::ZERO).await.unwrap(), folder)
}

fn some_model() -> ModelRecord {
    static RECORDED: LazyLock<Value> =
        LazyLock::new(|| serde_json::from_str(include_str!("../../../tests/fixtures/format-1/replies.json")).unwrap());
    ModelRecord { id: ModelId::random(), ..ModelFile::read(RECORDED["exports"][0].clone()).unwrap().0 }
}

/// Returns each model's JSON, as a request for that model alone would show it.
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
        let page = store.models(filter, request).await.unwrap();
        files.extend(page.results.iter().map(|file| json!(file)));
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
    let seconds = (0..60).map(|index| if index == 30 { 0 } else { index + rng.usize(..10) }).collect_vec();
    let files = insert_models(&store, seconds.iter().copied().map(time)).await;
    let ends = [0, 1, seconds[25], seconds[51], 60, 70].map(Some).into_iter().chain([None]);
    for (from, to) in ends.clone().cartesian_product(ends) {
        let filter = Filter { created_after: from.map(time), created_before: to.map(time), ..Filter::default() };
        let order = if rng.bool() { Order::Oldest } else { Order::Newest };
        let mut found = listed(&store, &filter, PageRequest { after: None, limit: 15, order }).await;
        if order == Order::Newest {
            found.reverse();
        }
        let period = from.unwrap_or(0)..to.unwrap_or(usize::MAX);
        let expected = files.iter().zip(&seconds).filter(|(_, second)| period.contains(second));
        assert!(found.iter().eq(expected.map(|(file, _)| file)), "{period:?}");
    }
}

#[tokio::test]
async fn tags_find_just_the_models_that_have_them_all() {
    let (store, _folder) = empty_store().await;
    let mut rng = fastrand::Rng::with_seed(1);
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
