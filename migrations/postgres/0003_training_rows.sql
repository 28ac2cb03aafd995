-- A digest of each model's training rows, by which a test set is checked for them once their dataset is deleted.
CREATE TABLE training_rows (
    model          BIGINT PRIMARY KEY REFERENCES models (seq) ON DELETE CASCADE,
    dataset_sha256 TEXT COLLATE "C" NOT NULL,
    digest         BYTEA NOT NULL
);
CREATE INDEX training_rows_by_file ON training_rows (dataset_sha256);

-- Earlier releases left sampling weights out of a drift reference. One that is deleted here is counted anew from its
-- dataset when it is next needed.
DELETE FROM drift_references
WHERE dataset_id IN (SELECT id FROM datasets) AND EXISTS (
    SELECT 1 FROM models
    WHERE models.seq = drift_references.model
        AND origin LIKE '%"weight_column":"%'
        AND origin LIKE '%"dataset_id":"' || drift_references.dataset_id || '"%'
        AND definition NOT LIKE '%"basis":"repeats"%'
);
