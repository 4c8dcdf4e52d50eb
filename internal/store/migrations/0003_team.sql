-- Who may use the team's server. A token itself is never stored.
CREATE TABLE tokens (
    hash    TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    rights  TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT
);

CREATE UNIQUE INDEX tokens_in_use ON tokens (name) WHERE revoked IS NULL;

-- Each line that the server added to a file under labels/, so that it can be pulled into git.
CREATE TABLE label_lines (
    hash  TEXT PRIMARY KEY,
    added BIGINT NOT NULL,
    path  TEXT NOT NULL,
    line  TEXT NOT NULL
);
