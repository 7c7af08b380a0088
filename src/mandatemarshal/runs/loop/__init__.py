"""Takes a run forward by launching its roles: plan, implement, verify, review."""
