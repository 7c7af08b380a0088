"""The queue's use cases: keeping its tasks, running them, and reporting on them."""
