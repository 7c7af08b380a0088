-- Each project's queue: where its tasks start and land.
CREATE TABLE queues (
    project TEXT PRIMARY KEY,
    record  TEXT NOT NULL
);

-- The tasks of every queue. `number` keeps the order in which they were added.
CREATE TABLE queue_tasks (
    number  INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    name    TEXT NOT NULL,
    record  TEXT NOT NULL,
    UNIQUE (project, name)
);
