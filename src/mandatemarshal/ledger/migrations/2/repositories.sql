-- What each repository that has records looked like, so that it is known again at another path.
CREATE TABLE repositories (
    filed_under  TEXT PRIMARY KEY, -- the `project` of its records: its root, until another repository takes that place
    root         TEXT NOT NULL,    -- as JSON, which can hold any path
    id           TEXT NOT NULL,    -- of the root, as it was then
    marks        TEXT NOT NULL,
    first_commit TEXT
);
-- The same for linked worktrees.
CREATE TABLE linked_worktrees (
    top  TEXT PRIMARY KEY,
    mark TEXT NOT NULL
);
