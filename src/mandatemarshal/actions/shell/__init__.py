"""Reads a shell command line as bash would, and runs nothing."""
