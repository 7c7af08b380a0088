-- Where a run's result goes: 'here' if it works in the worktree itself, else 'checkout', 'branch' or 'ref';
-- or 'nowhere' if it only reviews a commit. A worktree has one live run of the first kind, and any number of others.
ALTER TABLE runs ADD COLUMN place TEXT NOT NULL DEFAULT 'here';
DROP INDEX one_live_run;
CREATE UNIQUE INDEX one_live_run_here ON runs (worktree) WHERE ended IS NULL AND place = 'here';
CREATE INDEX live_runs ON runs (worktree) WHERE ended IS NULL;
