//! The models in use, kept in memory so that predict does not touch the database.
//!
//! An entry has no expiry, and is dropped only for space or when it is known to be stale. So cached models keep
//! predicting through an outage of the database.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tokio::sync::Semaphore;

use crate::blocking::blocking;
use crate::record::{ModelId, ModelRecord};
use crate::store::{Invalidation, Notification, Store, StoreError, Subscription};
use crate::validate::Slots;

const MOST_ALIASES: usize = 10_000;
/// A value that was read during an invalidation is not cached. It is read again, up to this many times in all.
const MOST_READ_ATTEMPTS: usize = 3;
const RETRY: Duration = Duration::from_millis(250);
const LOADS_AT_ONCE: usize = 2;
/// The size of a usual model, from which the cache guesses how many it will hold.
const USUAL_BYTES: u64 = 16 << 10;

pub struct ModelCache {
    store: Store,
    models: Cache<ModelId, Arc<ServedModel>, BySize>,
    aliases: Cache<String, ModelId>,
    /// Pairs of an alias and a model to which it has pointed. /v2 calls such a model a version of the alias.
    versions: Cache<(String, ModelId), ()>,
    /// Counts invalidations, so that a value which was read before one is not cached after it.
    generation: Mutex<u64>,
    loads: Semaphore,
}

/// A cached model, with what every request would otherwise compute again.
#[derive(derive_more::Deref)]
pub struct ServedModel {
    #[deref]
    record: ModelRecord,
    /// The model's approximate size in memory.
    pub bytes: usize,
    pub slots: Slots,
}

impl ServedModel {
    fn new(record: ModelRecord) -> Result<Self, StoreError> {
        // In memory, a model takes about twice the bytes of its JSON.
        let bytes = 2 * serde_json::to_vec(&(&record.definition, &record.origin))?.len();
        Ok(Self { slots: Slots::new(&record.definition), record, bytes })
    }
}

/// Where a request notes which model its path named, for the reply's header.
#[derive(Clone)]
pub struct ResolvedModel(pub Arc<OnceLock<ModelId>>);

#[derive(Clone)]
struct BySize {
    /// A cap on the weight. The cache would refuse a model that fills it, and predict would load that one each time.
    most: u64,
}

impl Weighter<ModelId, Arc<ServedModel>> for BySize {
    fn weight(&self, _: &ModelId, model: &Arc<ServedModel>) -> u64 {
        ((model.bytes + model.slots.bytes()) as u64).clamp(1, self.most)
    }
}

impl ModelCache {
    pub fn new(store: Store, most_bytes: usize) -> Arc<Self> {
        let capacity = most_bytes.max(1) as u64;
        // One shard: each of several would get only a part of the capacity, and hits share a read lock anyway.
        let options = OptionsBuilder::new()
            .shards(1)
            .weight_capacity(capacity)
            .estimated_items_capacity(capacity.div_ceil(USUAL_BYTES) as usize)
            .build()
            .expect("both capacities are given");
        let weighter = BySize { most: (capacity / 10 * 9).max(1) };
        let notifications = store.subscribe();
        let cache = Arc::new(Self {
            store,
            models: Cache::with_options(options, weighter, DefaultHashBuilder::default(), DefaultLifecycle::default()),
            aliases: Cache::new(MOST_ALIASES),
            versions: Cache::new(MOST_ALIASES),
            generation: Mutex::default(),
            loads: Semaphore::new(LOADS_AT_ONCE),
        });
        tokio::spawn(Arc::clone(&cache).apply_invalidations(notifications));
        cache
    }

    /// The model with this id or alias.
    pub async fn named(&self, name: &str) -> Result<Arc<ServedModel>, StoreError> {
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
        if let Some(id) = self.aliases.get(alias) {
            return Ok(id);
        }
        let read = || async { Ok(self.store.alias(alias).await?.model_id) };
        self.read_and_cache(read, |id| self.aliases.insert(alias.to_owned(), *id)).await
    }

    pub async fn get(&self, id: ModelId) -> Result<Arc<ServedModel>, StoreError> {
        if let Some(model) = self.models.get(&id) {
            return Ok(model);
        }
        let _permit = self.loads.acquire().await;
        // A request that waited ahead of this one may have loaded the model.
        if let Some(model) = self.models.get(&id) {
            return Ok(model);
        }
        let read = || async {
            let record = self.store.model(id).await?;
            blocking(|| ServedModel::new(record)).await.map(Arc::new)
        };
        self.read_and_cache(read, |model| self.models.insert(id, Arc::clone(model))).await
    }

    pub async fn has_pointed_to(&self, alias: &str, model: ModelId) -> Result<bool, StoreError> {
        let version = (alias.to_owned(), model);
        if self.versions.get(&version).is_some() {
            return Ok(true);
        }
        let keep = |&has: &bool| {
            if has {
                self.versions.insert(version, ());
            }
        };
        self.read_and_cache(|| self.store.has_pointed_to(alias, model), keep).await
    }

    async fn read_and_cache<T, F: Future<Output = Result<T, StoreError>>>(
        &self,
        read: impl Fn() -> F,
        keep: impl FnOnce(&T),
    ) -> Result<T, StoreError> {
        for _ in 1..MOST_READ_ATTEMPTS {
            let before = *self.generation.lock();
            let found = read().await?;
            let generation = self.generation.lock();
            if *generation == before {
                keep(&found);
                return Ok(found);
            }
        }
        read().await
    }

    pub async fn delete(&self, id: ModelId) -> Result<(), StoreError> {
        self.store.delete_model(id).await.map(|()| _ = self.forget_model(id))
    }

    pub async fn rename(self: &Arc<Self>, id: ModelId, name: &str) -> Result<Arc<ServedModel>, StoreError> {
        self.store.rename_model(id, name).await?;
        self.forget_model(id);
        self.get(id).await
    }

    /// Drops a cached model. If it was cached and is still stored, it is read again at once, as an alias is.
    fn refresh_model(self: &Arc<Self>, id: ModelId) {
        if self.forget_model(id) {
            let cache = Arc::clone(self);
            tokio::spawn(async move { cache.get(id).await.ok() });
        }
    }

    /// For a caller who is told of a move that this replica may not have heard of yet.
    pub fn expect_alias(self: &Arc<Self>, alias: &str, model: ModelId) {
        if self.aliases.peek(alias).is_some_and(|cached| cached != model) {
            self.refresh_alias(alias);
        }
    }

    /// Returns whether it was cached.
    fn forget_model(&self, id: ModelId) -> bool {
        *self.generation.lock() += 1;
        self.models.remove(&id).is_some()
    }

    /// Drops a cached alias. If it was cached, it is read again at once, so that it still works in a later outage.
    pub fn refresh_alias(self: &Arc<Self>, alias: &str) {
        *self.generation.lock() += 1;
        self.versions.retain(|(name, _), ()| name != alias);
        if let Some((alias, _)) = self.aliases.remove(alias) {
            let cache = Arc::clone(self);
            tokio::spawn(async move { cache.named(&alias).await.ok() });
        }
    }

    async fn apply_invalidations(self: Arc<Self>, mut notifications: Subscription) {
        loop {
            let Notification::Stale(stale) = notifications.next().await else { continue };
            match stale {
                Invalidation::Alias(alias) => self.refresh_alias(&alias),
                Invalidation::Model(id) => self.refresh_model(id),
                Invalidation::Everything => {
                    while self.revalidate_all().await.is_err() {
                        tokio::time::sleep(RETRY).await;
                    }
                }
            }
        }
    }

    async fn revalidate_all(self: &Arc<Self>) -> Result<(), StoreError> {
        *self.generation.lock() += 1;
        self.versions.clear();
        for (name, model) in self.aliases.iter().collect_vec() {
            if !self.store.points_to(&name, model).await? {
                self.refresh_alias(&name);
            }
        }
        for (id, cached) in self.models.iter().collect_vec() {
            match self.store.model_name(id).await {
                Ok(name) if name == cached.origin.request.name => {}
                Ok(_) | Err(StoreError::NotFound { .. }) => self.refresh_model(id),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
