-- What a job's evaluation predicted for the rows that it held out, a page in each row.
CREATE TABLE job_predictions (
    job     INTEGER NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    first   INTEGER NOT NULL, -- the predictions on earlier pages
    is_last INTEGER NOT NULL,
    classes TEXT NOT NULL,    -- JSON
    numbers BLOB NOT NULL,    -- in the order of src/validate/held_out.rs, and the bytes of src/store/cells.rs
    PRIMARY KEY (job, first)
) STRICT;
