-- Ids are UUIDs and times RFC 3339, both as text. `seq` orders the lists and is never reused.

CREATE TABLE datasets (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    -- A dataset is hidden while its chunks are written or removed. Start-up clears what a crash left hidden.
    is_visible      INTEGER NOT NULL DEFAULT 0,
    created_at      TEXT NOT NULL,
    summary         TEXT NOT NULL, -- JSON
    idempotency_key TEXT UNIQUE,
    fingerprint     TEXT
) STRICT;

CREATE TABLE dataset_chunks (
    dataset  INTEGER NOT NULL REFERENCES datasets (seq),
    position INTEGER NOT NULL, -- of the column
    -- 'field' is the JSON of how the column is read. 'cells' is described in src/store/cells.rs.
    part     TEXT NOT NULL CHECK (part IN ('field', 'cells')),
    chunk    INTEGER NOT NULL,
    bytes    BLOB NOT NULL,
    PRIMARY KEY (dataset, position, part, chunk)
) STRICT;

-- Jobs and models name their datasets without a foreign key, since they outlive them.
CREATE TABLE jobs (
    seq              INTEGER PRIMARY KEY AUTOINCREMENT,
    id               TEXT NOT NULL UNIQUE,
    dataset_id       TEXT NOT NULL,
    test_dataset_id  TEXT,
    request          TEXT NOT NULL, -- JSON
    status           TEXT NOT NULL DEFAULT 'queued'
                     CHECK (status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    attempts         INTEGER NOT NULL DEFAULT 0,
    interruptions    INTEGER NOT NULL DEFAULT 0, -- by a crash, not by an orderly stop
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    created_at       TEXT NOT NULL,
    started_at       TEXT,
    finished_at      TEXT,
    report           TEXT NOT NULL, -- JSON
    idempotency_key  TEXT UNIQUE,
    fingerprint      TEXT
) STRICT;

CREATE INDEX jobs_by_status ON jobs (status, seq);

CREATE TABLE job_events (
    job      INTEGER NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    seq      INTEGER NOT NULL,
    progress TEXT NOT NULL, -- JSON
    PRIMARY KEY (job, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE models (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    definition TEXT NOT NULL, -- JSON, with its own format_version
    origin     TEXT NOT NULL, -- JSON
    evidence   TEXT           -- JSON
) STRICT;
