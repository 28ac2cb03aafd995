//! The files of `migrations/`, embedded in the program.
//!
//! `sqlx::migrate!` would embed them too, but a macro makes cargo build sqlx and its drivers a second time.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

pub fn for_sqlite() -> Migrator {
    Migrator::with_migrations(vec![
        migration(1, "initial", include_str!("../../migrations/0001_initial.sql")),
        migration(2, "aliases", include_str!("../../migrations/0002_aliases.sql")),
        migration(3, "job predictions", include_str!("../../migrations/0003_job_predictions.sql")),
        migration(4, "fleet", include_str!("../../migrations/0004_fleet.sql")),
        migration(5, "plain indexes", include_str!("../../migrations/0005_plain_indexes.sql")),
        migration(6, "training rows", include_str!("../../migrations/0006_training_rows.sql")),
    ])
}

pub fn for_postgres() -> Migrator {
    Migrator::with_migrations(vec![
        migration(1, "initial", include_str!("../../migrations/postgres/0001_initial.sql")),
        migration(2, "plain indexes", include_str!("../../migrations/postgres/0002_plain_indexes.sql")),
        migration(3, "training rows", include_str!("../../migrations/postgres/0003_training_rows.sql")),
    ])
}

/// A database keeps the checksum of each migration's text, and refuses to open if a released text has changed.
fn migration(version: i64, description: &'static str, text: &'static str) -> Migration {
    let skips_transaction = false;
    Migration::new(version, description.into(), MigrationType::Simple, text.into_sql_str(), skips_transaction)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use itertools::Itertools;

    use super::*;

    #[tokio::test]
    async fn every_file_is_listed_as_sqlx_reads_it_from_its_folder() {
        let summary = |migrator: Migrator| {
            let fields = |own: &Migration| (own.version, own.description.clone(), own.checksum.clone(), own.no_tx);
            migrator.iter().map(fields).collect_vec()
        };
        for (folder, embedded) in [("migrations", for_sqlite()), ("migrations/postgres", for_postgres())] {
            let on_disk = Migrator::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).await.unwrap();
            assert_eq!(summary(embedded), summary(on_disk), "{folder}");
        }
    }
}
