CREATE TABLE aliases (
    seq      INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL UNIQUE,
    model_id TEXT NOT NULL REFERENCES models (id)
) STRICT;

CREATE INDEX aliases_by_model ON aliases (model_id);

-- No foreign key on the model: one that an alias has left may be deleted.
CREATE TABLE alias_moves (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    alias       INTEGER NOT NULL REFERENCES aliases (seq) ON DELETE CASCADE,
    model_id    TEXT NOT NULL,
    moved_at    TEXT NOT NULL,
    -- When a rollback undid this move. The latest move that still stands names the alias's model.
    undone_at   TEXT
) STRICT;

CREATE INDEX alias_moves_by_alias ON alias_moves (alias, seq);
