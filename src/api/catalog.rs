//! The models in use, kept in memory so that predict does not touch the database.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use tokio::sync::RwLock;

use crate::store::{ModelId, Store, StoreError, StoredModel};

const MOST_ALIASES: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

pub struct Catalog {
    store: Store,
    most_bytes: usize,
    cache: Mutex<Cache>,
    /// Loading reads it and changes write it, so that nothing stale enters the cache after a change.
    changing: RwLock<()>,
}

struct Cache {
    /// Each with a guess at its size.
    models: LruCache<ModelId, (Arc<StoredModel>, usize)>,
    bytes: usize,
    aliases: LruCache<String, ModelId>,
}

impl Catalog {
    pub fn new(store: Store, most_bytes: usize) -> Self {
        Self {
            store,
            most_bytes,
            cache: Mutex::new(Cache { models: LruCache::unbounded(), bytes: 0, aliases: LruCache::new(MOST_ALIASES) }),
            changing: RwLock::default(),
        }
    }

    /// The model with this id or alias.
    pub async fn named(&self, name: &str) -> Result<Arc<StoredModel>, StoreError> {
        if let Ok(id) = name.parse() {
            return self.get(ModelId(id)).await;
        }
        loop {
            let id = self.resolve(name).await?;
            match self.get(id).await {
                // The alias moved on, and its old model was deleted, between the two steps.
                Err(StoreError::NotFound { .. }) if self.resolve(name).await? != id => {}
                found => return found,
            }
        }
    }

    async fn resolve(&self, alias: &str) -> Result<ModelId, StoreError> {
        if let Some(&id) = self.cache.lock().aliases.get(alias) {
            return Ok(id);
        }
        let _loading = self.changing.read().await;
        let id = self.store.alias(alias).await?.model_id;
        self.cache.lock().aliases.put(alias.to_owned(), id);
        Ok(id)
    }

    /// Runs a change to an alias in the store, and forgets where the alias pointed.
    pub async fn changing_alias<T>(&self, alias: &str, change: impl Future<Output = T>) -> T {
        let _changing = self.changing.write().await;
        let changed = change.await;
        self.cache.lock().aliases.pop(alias);
        changed
    }

    async fn get(&self, id: ModelId) -> Result<Arc<StoredModel>, StoreError> {
        if let Some((model, _)) = self.cache.lock().models.get(&id) {
            return Ok(Arc::clone(model));
        }
        let _loading = self.changing.read().await;
        let model = Arc::new(self.store.model(id).await?);
        let size = 2 * serde_json::to_vec(&(&model.definition, &model.origin))?.len();
        let mut cache = self.cache.lock();
        cache.bytes += size;
        cache.bytes -= cache.models.put(id, (Arc::clone(&model), size)).map_or(0, |(_, size)| size);
        while cache.bytes > self.most_bytes && cache.models.len() > 1 {
            cache.bytes -= cache.models.pop_lru().map_or(0, |(_, (_, size))| size);
        }
        Ok(model)
    }

    pub async fn delete(&self, id: ModelId) -> Result<(), StoreError> {
        let _changing = self.changing.write().await;
        self.store.delete_model(id).await?;
        let mut cache = self.cache.lock();
        cache.bytes -= cache.models.pop(&id).map_or(0, |(_, size)| size);
        Ok(())
    }
}
