"""The queue: a project's tasks, the order in which they run, and the branches on which they land."""
