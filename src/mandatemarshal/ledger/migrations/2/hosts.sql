-- The last usage limit that a launch met on each host. Every worker waits until retry_at.
CREATE TABLE host_limits (
    host TEXT PRIMARY KEY,
    retry_at TEXT NOT NULL,
    seen_at TEXT NOT NULL
);
