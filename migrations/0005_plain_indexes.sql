-- Lists use plain indexes: the term tables for filters, and `created_at` for periods.

DROP TABLE model_files;
DROP TABLE list_spans;

ALTER TABLE dataset_terms DROP COLUMN signature_0;
ALTER TABLE dataset_terms DROP COLUMN signature_1;
ALTER TABLE job_terms DROP COLUMN signature_0;
ALTER TABLE job_terms DROP COLUMN signature_1;
ALTER TABLE model_terms DROP COLUMN signature_0;
ALTER TABLE model_terms DROP COLUMN signature_1;

-- Each index by time also holds its list's cursor. For jobs and models that is the rowid, which every index holds.
DROP INDEX datasets_by_time;
CREATE INDEX datasets_by_time ON datasets (created_at, listed);
CREATE INDEX models_by_time ON models (created_at);

-- The same names as in PostgreSQL, whose migration gives the reason.
ALTER TABLE jobs RENAME COLUMN lease_until TO lease_expires;
ALTER TABLE jobs RENAME COLUMN cancel_requested TO is_cancelling;
