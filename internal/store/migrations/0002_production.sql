-- What the system did in real use. The suite is empty in a store that belongs to one folder.
CREATE TABLE items (
    suite    TEXT NOT NULL,
    id       TEXT NOT NULL,
    happened BIGINT NOT NULL,
    outcome  TEXT NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (suite, id)
);

-- Kept up to date with the items, so that the weekly report reads none of them.
CREATE TABLE item_counts (
    suite   TEXT NOT NULL,
    week    INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    route   TEXT NOT NULL,
    items   BIGINT NOT NULL,
    PRIMARY KEY (suite, week, outcome, route)
);

-- Whoever adds items writes the suite's row first, and so waits for any other writer.
CREATE TABLE item_feeds (
    suite TEXT PRIMARY KEY,
    added BIGINT NOT NULL
);

CREATE TABLE item_grades (
    suite   TEXT NOT NULL,
    item_id TEXT NOT NULL,
    rubric  TEXT NOT NULL,
    graded  BIGINT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (suite, item_id, rubric)
);
