-- What the system did in real use.
CREATE TABLE items (
    id       TEXT PRIMARY KEY,
    happened BIGINT NOT NULL,
    outcome  TEXT NOT NULL,
    doc      TEXT NOT NULL
);

-- Kept up to date with the items, so that the weekly report reads none of them.
CREATE TABLE item_counts (
    week    INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    route   TEXT NOT NULL,
    items   BIGINT NOT NULL,
    PRIMARY KEY (week, outcome, route)
);

-- Whoever adds items writes the one row here first, and so waits for any other writer.
CREATE TABLE item_intake (
    latest BIGINT NOT NULL
);
INSERT INTO item_intake (latest) VALUES (0);

CREATE TABLE item_grades (
    item_id TEXT NOT NULL,
    rubric  TEXT NOT NULL,
    graded  BIGINT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (item_id, rubric)
);
