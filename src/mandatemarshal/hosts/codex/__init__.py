"""Codex CLI: launching it, and installing into it."""
