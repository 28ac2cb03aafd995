-- Leases, the registry's indexes, and drift. postgres/0001_initial.sql has the same tables and columns.
-- A lease ends at a time on the database's clock, in milliseconds since 1970.

ALTER TABLE jobs ADD COLUMN lease_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN progress TEXT; -- JSON, while the job runs, for other replicas to show
ALTER TABLE jobs ADD COLUMN parent_id TEXT; -- the model that it refits
UPDATE jobs SET parent_id = request ->> '$.refit' WHERE status IN ('queued', 'running');

ALTER TABLE models ADD COLUMN idempotency_key TEXT;
ALTER TABLE models ADD COLUMN fingerprint TEXT;
CREATE UNIQUE INDEX models_by_key ON models (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- A hidden dataset whose lease has ended is cleared away. 0 says that this has begun.
ALTER TABLE datasets ADD COLUMN lease_until INTEGER NOT NULL DEFAULT 0;
CREATE INDEX datasets_hidden ON datasets (lease_until) WHERE is_visible = 0;

-- A dataset gets its place in the list when it becomes visible, so that a slow upload lands behind no cursor.
ALTER TABLE datasets ADD COLUMN listed INTEGER;
UPDATE datasets SET listed = seq WHERE is_visible = 1;
CREATE UNIQUE INDEX datasets_in_order ON datasets (listed);
CREATE TABLE dataset_order (last_listed INTEGER NOT NULL) STRICT;
INSERT INTO dataset_order SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'datasets';

-- For retention.
CREATE INDEX datasets_by_time ON datasets (created_at);
CREATE INDEX jobs_by_time ON jobs (created_at);

-- When the items of each 256 places in a list were created. See src/store/periods.rs.
CREATE TABLE list_spans (
    list     TEXT NOT NULL, -- its table
    first    INTEGER NOT NULL,
    earliest TEXT NOT NULL,
    latest   TEXT NOT NULL,
    PRIMARY KEY (list, first)
) STRICT, WITHOUT ROWID;

INSERT INTO list_spans
SELECT list, place - place % 256, min(created_at), max(created_at)
FROM (
    SELECT 'datasets' AS list, listed AS place, created_at FROM datasets WHERE is_visible = 1
    UNION ALL SELECT 'jobs', seq, created_at FROM jobs
    UNION ALL SELECT 'models', seq, created_at FROM models
)
GROUP BY 1, 2;

-- Models as the API shows them. Any of these rows may be lacking. See src/store/model_files.rs.
CREATE TABLE model_files (
    model   INTEGER PRIMARY KEY REFERENCES models (seq) ON DELETE CASCADE,
    version INTEGER NOT NULL, -- of the program that wrote it: 1002003 is 1.2.3
    json    BLOB              -- null for a model that is too large, or cannot be read
) STRICT;

CREATE INDEX model_files_by_version ON model_files (version, model);

-- What a list can be filtered by, as src/store/terms.rs spells it. A signature of -1 has every bit, and so rules out
-- no term.
CREATE TABLE dataset_terms (
    term        BLOB NOT NULL,
    item        INTEGER NOT NULL REFERENCES datasets (listed) ON DELETE CASCADE,
    signature_0 INTEGER NOT NULL DEFAULT -1,
    signature_1 INTEGER NOT NULL DEFAULT -1,
    PRIMARY KEY (term, item)
) STRICT, WITHOUT ROWID;

CREATE TABLE job_terms (
    term        BLOB NOT NULL,
    item        INTEGER NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    signature_0 INTEGER NOT NULL DEFAULT -1,
    signature_1 INTEGER NOT NULL DEFAULT -1,
    PRIMARY KEY (term, item)
) STRICT, WITHOUT ROWID;

CREATE TABLE model_terms (
    term        BLOB NOT NULL,
    item        INTEGER NOT NULL REFERENCES models (seq) ON DELETE CASCADE,
    signature_0 INTEGER NOT NULL DEFAULT -1,
    signature_1 INTEGER NOT NULL DEFAULT -1,
    PRIMARY KEY (term, item)
) STRICT, WITHOUT ROWID;

CREATE INDEX dataset_terms_by_item ON dataset_terms (item);
CREATE INDEX job_terms_by_item ON job_terms (item);
CREATE INDEX model_terms_by_item ON model_terms (item);

INSERT INTO dataset_terms (term, item)
SELECT substr(CAST(kinds.key || ':' || kinds.value AS BLOB), 1, 1024), listed
FROM (SELECT listed, summary FROM datasets WHERE is_visible = 1 LIMIT -1),
    json_each(json_object('name', summary ->> '$.name', 'sha256', summary ->> '$.sha256')) AS kinds
WHERE kinds.value IS NOT NULL;

INSERT INTO job_terms (term, item)
SELECT substr(CAST(kinds.key || ':' || kinds.value AS BLOB), 1, 1024), seq
FROM jobs, json_each(json_object(
    'dataset_id', dataset_id,
    'target', trim(request ->> '$.target'),
    'algorithm', coalesce(request ->> '$.algorithm', iif(request ->> '$.task' = 'regression', 'additive', 'cpnet'))
)) AS kinds
WHERE kinds.value IS NOT NULL;

INSERT INTO model_terms (term, item)
SELECT substr(CAST(kinds.key || ':' || kinds.value AS BLOB), 1, 1024), seq
FROM models, json_each(json_object(
    'dataset_id', origin ->> '$.request.dataset_id',
    'target', definition ->> '$.target',
    'algorithm', coalesce(
        origin ->> '$.request.algorithm', iif(origin ->> '$.request.task' = 'regression', 'additive', 'cpnet')
    )
)) AS kinds
WHERE kinds.value IS NOT NULL;

-- `counts` are in the slots of src/validate/drift/slots.rs, and the bytes of src/store/drift.rs.
CREATE TABLE drift_references (
    model      INTEGER PRIMARY KEY REFERENCES models (seq) ON DELETE CASCADE,
    dataset_id TEXT NOT NULL,
    counts     BLOB NOT NULL
) STRICT;

CREATE TABLE drift_counts (
    model  INTEGER NOT NULL REFERENCES models (seq) ON DELETE CASCADE,
    day    INTEGER NOT NULL, -- since 1970-01-01, in UTC
    counts BLOB NOT NULL,
    PRIMARY KEY (model, day)
) STRICT;
