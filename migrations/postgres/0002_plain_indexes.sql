-- Lists use plain indexes: the term tables for filters, and `created_at` for periods.

DROP TABLE model_files;
DROP TABLE list_spans;

-- Each primary key includes the signatures, and so is dropped with them.
ALTER TABLE dataset_terms DROP COLUMN signature_0, DROP COLUMN signature_1, ADD PRIMARY KEY (term, item);
ALTER TABLE job_terms DROP COLUMN signature_0, DROP COLUMN signature_1, ADD PRIMARY KEY (term, item);
ALTER TABLE model_terms DROP COLUMN signature_0, DROP COLUMN signature_1, ADD PRIMARY KEY (term, item);

-- Each index by time also holds its list's cursor.
DROP INDEX datasets_by_time;
DROP INDEX jobs_by_time;
CREATE INDEX datasets_by_time ON datasets (created_at, listed);
CREATE INDEX jobs_by_time ON jobs (created_at, seq);
CREATE INDEX models_by_time ON models (created_at, seq);

-- A worker of 0.2.0 cannot store a model without the tables above, and would mark its job as failed. With these
-- names it can neither claim a job nor end one, so its lease expires and a newer worker runs the job.
ALTER TABLE jobs RENAME COLUMN lease_until TO lease_expires;
ALTER TABLE jobs RENAME COLUMN cancel_requested TO is_cancelling;
