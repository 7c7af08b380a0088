"""Finds and runs a project's checks."""
