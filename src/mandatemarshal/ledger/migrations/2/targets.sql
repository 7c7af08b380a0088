-- Each base that a branch was proposed for in a pull request; '' is the default branch. `merging` is 1 once a merge
-- was asked for.
CREATE TABLE gate_proposals (
    project TEXT NOT NULL,
    branch  TEXT NOT NULL,
    base    TEXT NOT NULL,
    merging INTEGER NOT NULL,
    PRIMARY KEY (project, branch, base, merging)
) WITHOUT ROWID;

-- Trees on whose source the gate has seen the tests of `base` pass, for a contract that keeps them.
CREATE TABLE gate_kept_tests (
    project TEXT NOT NULL,
    base    TEXT NOT NULL,
    tree    TEXT NOT NULL,
    PRIMARY KEY (project, base, tree)
) WITHOUT ROWID;
