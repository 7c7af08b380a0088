-- Protected paths that a hook denied, that an agent has asked the Owner about, or that the Owner has waived.
CREATE TABLE path_waivers (
    worktree TEXT NOT NULL,
    rule     TEXT NOT NULL,
    state    TEXT NOT NULL, -- 'denied', 'asked', 'granted', or 'ended' with the worktree's last run
    path     TEXT NOT NULL,
    ends     TEXT NOT NULL, -- 'never' once a run has used the waiver: it then ends with that run
    PRIMARY KEY (worktree, rule, state, path)
) WITHOUT ROWID;

-- The Owner's answers, for the sessions in a worktree. One that names a run ends with that run.
CREATE TABLE notices (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree TEXT NOT NULL,
    rule     TEXT,
    run      TEXT,
    ends     TEXT NOT NULL,
    words    TEXT NOT NULL
);

CREATE TABLE notices_heard (
    notice  INTEGER NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (notice, session)
) WITHOUT ROWID;
