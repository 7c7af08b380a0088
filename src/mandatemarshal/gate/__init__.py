"""The gate: which commits are covered by review, and so may leave the machine (G1-G5)."""
