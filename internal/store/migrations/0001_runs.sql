CREATE TABLE runs (
    id      TEXT PRIMARY KEY,
    suite   TEXT NOT NULL,
    started BIGINT NOT NULL,
    doc     TEXT NOT NULL
);

-- A run's cases, some hundreds to a row. The rubric is empty for the cases as they ran; a regrade adds its own copy.
CREATE TABLE plans (
    run_id TEXT NOT NULL,
    rubric TEXT NOT NULL,
    part   INTEGER NOT NULL,
    doc    TEXT NOT NULL,
    PRIMARY KEY (run_id, rubric, part)
);

CREATE TABLE samples (
    run_id  TEXT NOT NULL,
    case_id TEXT NOT NULL,
    sample  INTEGER NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (run_id, case_id, sample)
);

CREATE TABLE rubrics (
    version TEXT PRIMARY KEY,
    doc     TEXT NOT NULL
);

-- One row for each rubric that a run has been graded under. The summary is null until grading ends.
CREATE TABLE gradings (
    run_id  TEXT NOT NULL,
    rubric  TEXT NOT NULL,
    graded  BIGINT NOT NULL,
    summary TEXT,
    PRIMARY KEY (run_id, rubric)
);

CREATE TABLE grades (
    run_id     TEXT NOT NULL,
    rubric     TEXT NOT NULL,
    case_id    TEXT NOT NULL,
    sample     INTEGER NOT NULL,
    cost       DOUBLE PRECISION,
    latency_ms DOUBLE PRECISION,
    marks      TEXT NOT NULL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (run_id, rubric, case_id, sample)
);

CREATE TABLE blobs (
    hash    TEXT PRIMARY KEY,
    content BYTEA NOT NULL
);

CREATE TABLE cache (
    name    TEXT PRIMARY KEY,
    content BYTEA NOT NULL
);

-- Each accept and each gate, with its result.
CREATE TABLE events (
    id       TEXT PRIMARY KEY,
    suite    TEXT NOT NULL,
    kind     TEXT NOT NULL,
    happened BIGINT NOT NULL,
    run_id   TEXT NOT NULL,
    ok       BOOLEAN NOT NULL,
    doc      TEXT NOT NULL
);
