"""Judges a candidate against its bounds and its checks, before any reviewer sees it. Start at `verifiers`."""
